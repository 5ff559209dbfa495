"""The kinds of job in the load: how a client asks for each, and what must come of it.

A job's name is its key, so a client can repeat one that a dead client began and never had acknowledged.
"""

import asyncio
import contextlib
import random
from collections.abc import Callable
from typing import NamedTuple

import aiohttp

from kernova_client.errors import DaemonUnavailable
from tests.campaign import files
from tests.campaign.shop import HOOK_SECRET, RETRIES, SIGNALS, answer_to, kind_of

SEND = "channel.send"
_THREADS = 64


class Customer:
    """Each job gives what its caller was told in the end."""

    def __init__(self, app, ledger, http, hook_url):
        self._app = app
        self._kernel = app.get_kernel()
        self._ledger = ledger
        self._http = http
        self._hook_url = hook_url

    async def see_through(self, job):
        try:
            self._ledger.note("answered", job=job, answer=await KINDS[kind_of(job)].do(self, job))
        except DaemonUnavailable:
            # At a deploy, the next process takes the job over.
            if not self._app._client.is_closing:
                raise

    async def ask(self, job):
        result = await self._app.ask(
            job, agent="clerk", key=job, thread_id=f"thread {sum(job.encode()) % _THREADS}"
        )
        self._acknowledged(job, run=result.run_id)
        return result.answer

    async def submit(self, job, agent="clerk"):
        handle = await self._app.submit(job, key=job, agent=agent)
        self._acknowledged(job, run=handle.run_id)
        return (await handle.result()).answer

    async def submit_to_code(self, job):
        return await self.submit(job, agent=kind_of(job))

    async def stream(self, job):
        tokens = [token async for token in self._app.stream(job, agent="clerk", run_id=job)]
        self._acknowledged(job, run=job)
        return "".join(tokens)

    async def send(self, job):
        accepted = await self._app.thread(job).send(job, agent="clerk", key=job)
        return (await self._output_of(job, accepted.run_id))["answer"]

    async def attach(self, job):
        attachments = KINDS[kind_of(job)].files(job)[:-1]
        handle = await self._app.submit(job, key=job, agent="clerk", owner=job, attachments=attachments)
        self._acknowledged(job, run=handle.run_id)
        return (await handle.result()).answer

    async def ingest(self, job):
        table = files.table(job, files.ROWS)
        await self._kernel.rag.ingest(source=table.name, data=table.data, owner=job, key=job)
        self._acknowledged(job)

    async def follow(self, job):
        """Read the feed as a page does that is reloaded every few events, and then once more, whole."""
        handle = await self._app.submit(job, key=job, agent="clerk")
        self._acknowledged(job, run=handle.run_id)
        live, after = [], None
        while True:
            wanted = len(live) + random.randint(1, 12)
            async with contextlib.aclosing(self._app.get_run(handle.run_id).events(after=after)) as events:
                async for event in events:
                    live.append(_described(event))
                    after = event.seq
                    if len(live) == wanted:
                        break
                else:
                    break
        again = [_described(event) async for event in handle.events()]
        answer = (await handle.result()).answer
        self._ledger.note("followed", job=job, run=handle.run_id, live=live, again=again, answer=answer)
        return answer.partition(". ")[2]

    async def start_function(self, job):
        """The signals come before, during or after the function's sleep."""
        handle = await self._app.start_workflow("layaway", {"job": job}, key=job)
        for signal in SIGNALS:
            await asyncio.sleep(random.uniform(0, 0.8))
            await handle.signal("go", signal, key=f"{job} {signal}")
        return await self._output_of(job, handle.run_id)

    async def start_process(self, job):
        started = await self._kernel.tools.invoke(name="pack", arguments={"job": job}, key=job)
        return await self._output_of(job, started.output["processId"])

    async def enqueue(self, job):
        run_id = await self._app.enqueue(kind_of(job), {"job": job}, key=job, max_retries=RETRIES)
        return await self._output_of(job, run_id)

    async def start_workflow(self, job):
        started = await self._kernel.workflows.start(id="order", input={"job": job}, key=job)
        return await self._output_of(job, started.run_id)

    async def publish(self, job):
        event = await self._kernel.events.publish("order.placed", {"job": job}, key=job)
        self._acknowledged(job, event=event.seq)

    async def remember(self, job):
        self._acknowledged(job, memory=(await self._app.remember(job, key=job)).id)

    async def post(self, job):
        """As a service does: again and again under one id, until it is accepted."""
        headers = {"Authorization": f"Bearer {HOOK_SECRET}", "Idempotency-Key": job}
        while True:
            with contextlib.suppress(aiohttp.ClientConnectionError, aiohttp.ClientPayloadError):
                body = {"text": job, "sender": job}
                async with self._http.post(self._hook_url, json=body, headers=headers) as response:
                    response.raise_for_status()
                    self._acknowledged(job, run=(await response.json())["id"])
                    return
            await asyncio.sleep(0.1)

    async def _output_of(self, job, run_id):
        self._acknowledged(job, run=run_id)
        return (await self._kernel.runs.wait(run_id)).output

    def _acknowledged(self, job, *, run=None, event=None, memory=None):
        self._ledger.note("acknowledged", job=job, run=run, event=event, memory=memory)


def _described(event):
    if event.type == "text":
        return {
            "seq": event.seq,
            "type": "text",
            "step": event.step,
            "offset": event.offset,
            "text": event.text,
        }
    return {"seq": event.seq, "type": event.type}


class Kind(NamedTuple):
    do: Callable
    effects: tuple[str, ...] = ()
    answer: Callable = lambda job: None
    memories: int = 0
    files: Callable = lambda job: []
    """Those that its caller attaches, and lastly the one that a tool returns."""
    weight: float = 1


def _reports(action):
    return lambda job: answer_to(job, f"{action} {job}")


def _with_files(*makers, weight=1):
    def all_of(job):
        return [*(make(job) for make in makers), files.note(job, "scan")]

    def answer(job):
        return answer_to(job, " ".join(sorted(map(files.as_shown, all_of(job)))))

    return Kind(Customer.attach, answer=answer, files=all_of, weight=weight)


# Each daemon that reads such a file first starts a process, which costs as much as a dozen other jobs.
_READ_IN_A_CHILD = 0.15
_DENIAL = "Error: The call was denied, so the tool did not run."

KINDS = {
    "ask": Kind(Customer.ask, ("charge",), _reports("charge"), memories=1),
    "stream": Kind(Customer.stream, ("charge",), _reports("charge")),
    "sent": Kind(Customer.send, ("charge",), _reports("charge")),
    "process": Kind(Customer.start_process, ("seal", "charge"), lambda job: f"charge {job}"),
    "coded": Kind(Customer.submit_to_code, ("label", "charge", "stamp"), lambda job: f"stamp {job}"),
    "kernel": Kind(Customer.submit_to_code, ("wrap",), lambda job: f"wrap {job}"),
    "approved": Kind(Customer.submit, ("refund",), _reports("refund")),
    "denied": Kind(Customer.submit, (), lambda job: answer_to(job, _DENIAL)),
    "bill": Kind(Customer.enqueue, ("charge",), lambda job: f"charge {job}"),
    "ship": Kind(Customer.enqueue, ("ship",), lambda job: f"ship {job}"),
    "workflow": Kind(Customer.start_workflow, ("charge", "ship"), lambda job: job),
    "event": Kind(Customer.publish, ("charge",)),
    "webhook": Kind(Customer.post, ("orders", "charge", SEND)),
    "memory": Kind(Customer.remember, memories=1),
    "attached": _with_files(files.note, files.picture),
    "scanned": _with_files(files.table, weight=_READ_IN_A_CHILD),
    "document": Kind(Customer.ingest, weight=_READ_IN_A_CHILD),
    "durable": Kind(Customer.start_function, ("reserve", "release"), lambda job: [*SIGNALS, None]),
    "quoted": Kind(Customer.submit, ("quote",), _reports("quote")),
    "reminder": Kind(Customer.post, ("orders", "promise", "charge", SEND)),
    "followed": Kind(Customer.follow, ("charge",), _reports("charge")),
}
