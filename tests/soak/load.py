"""The mixed load. Each job checks its own result, and deletes whatever the daemon would keep for its owner."""

import asyncio
import collections
import contextlib
import json
import os
import signal
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import pytest
from aiohttp import web

from kernova_client import Attachment, Context, Kernova, Process, WebhookChannelAdapter
from kernova_client.protocol.rag import UnreadableDocument
from tests.soak import gauges
from tests.support import samples
from tests.support.gateway import bearer, channel_url, gateway_url, new_token, post
from tests.support.model_server import Chunks, call, goal_of, tool_results
from tests.support.raw import RawClient
from tests.support.waiting import eventually

_MCP_SERVER = Path(__file__).parents[1] / "tools/mcp_fixture.py"
_PADDING = " and so on" * 20
JOBS = {}
"""The seconds between one start of a job and the next."""


def _settings(retention_s, project):
    ms = retention_s * 1000
    return f"""
        project = "{project}"
        retention = {{ runs_ms = {ms}, events_ms = {ms}, keys_ms = {ms} }}
        models = {{ detect_ollama = false, default = "openai/scripted" }}
        memory = {{ embedder = "mock", cleanup_cron = "*/5 * * * * *", thread_window = 10 }}
        rate_limits.requests_per_minute = 100000
        budgets.unattended_day.usd = 1000000
        engine = {{ task_backoff_ms = 50, client_grace_ms = 1000 }}
        gateway.port = 0
        built_in_tools = {{ allow_shell = true, enabled = ["shell-exec", "regex-match", "schedule"] }}
        mcp.servers.fixture = {{ command = "{sys.executable}", args = ["{_MCP_SERVER}"], trusted = true }}
    """


def _write_project(daemon, version):
    source = f"from kernova_client import tool\n\n@tool\ndef version():\n    return {version}\n"
    (daemon.data_dir.with_name("project") / "agents/version.py").write_text(source)


async def start(daemon, model, retention_s, leaks=()):
    project = daemon.data_dir.with_name("project")
    (project / "agents").mkdir(parents=True)
    _write_project(daemon, -1)
    daemon.data_dir.mkdir()
    (daemon.data_dir / "kernova.toml").write_text(_settings(retention_s, project))
    model.default = _reply
    model.sent = model.requests = model.headers = collections.deque(maxlen=0)
    program = ("-m", "tests.soak.probe", gauges.probe_socket(daemon), ",".join(leaks))
    # Each thread's cache of freed blocks would count as in use, and fills slowly.
    with mock.patch.dict(os.environ, GLIBC_TUNABLES="glibc.malloc.tcache_count=0"):
        await daemon.start(program=program, providers__openai__base_url=model.url)
    # It answers before its project has loaded.
    await eventually(lambda: "Serving" in daemon.log)


def every(seconds):
    def enter(job):
        JOBS[job] = seconds
        return job

    return enter


def _reply(request):
    """The model. A goal of `use TOOL JSON` calls that tool, and its result is the answer."""
    if results := tool_results(request):
        return results[0]
    goal = goal_of(request)
    if goal.endswith("[End of the file.]"):
        return request["messages"][-1]["content"]
    if goal.startswith("[The time has come"):
        return call("remind", number=int(goal.split()[-1]))
    if goal.startswith("use "):
        _, tool, arguments = goal.split(" ", 2)
        return call(tool, **json.loads(arguments))
    if goal == "refuse":
        return web.json_response({"error": {"message": "No."}}, status=400)
    return Chunks("Let me", asyncio.Event().wait) if goal == "hang" else f"Noted{_PADDING}."


def _use(tool, **arguments):
    return f"use {tool} {json.dumps(arguments)}"


class Export(Process):
    async def call(self):
        self.state["done"] = True
        await self.save()
        return "exported"


async def layaway(input, ctx):
    number = await ctx.step("count", int, input["number"])
    await ctx.sleep("cool-off", 600)
    return [number, await ctx.receive("go")]


async def track(ctx: Context):
    await ctx.progress("On its way")
    return f"Delivered{_PADDING}."


class Load:
    def __init__(self, daemon, app):
        self.daemon, self.app, self.kernel = daemon, app, app.get_kernel()
        self.seen = collections.Counter()
        """How often each type of event has reached a subscriber."""
        self.reminded = set()
        self.inbox = daemon.data_dir.with_name("inbox")

    async def define(self):
        app = self.app
        self.inbox.mkdir()
        app._client.notices.muted.add("ingest")
        app.tool("echo", execute=lambda params: params["text"])
        app.tool("deploy", execute=lambda _params: "deployed", requires_approval=True)
        app.tool("export", execute=lambda _params: Export(done=False))
        app.tool("scan", execute=lambda params: Attachment("scan.txt", f"Page {params['page']}".encode()))
        app.tool("remind", execute=lambda params: self.reminded.add(params["number"]))
        app.tool(track)
        app.workflow(layaway)
        own = ["echo", "deploy", "export", "scan", "remind", "track"]
        app.agent("worker", tools=[*own, "schedule", "shell-exec", "fixture__pid"])
        app.on_approval(lambda _approval: "approve")
        app.task("double", lambda number: number * 2).task("broken", lambda: 1 / 0).task("file", lambda: None)
        app.schedule("handler", "*/2 * * * * *", lambda: None).schedule(
            "goal", "*/4 * * * * *", goal="Report."
        )
        app.trigger("alerts", "alert", goal="Look.", cooldown_ms=1000, cooldown_key="host")
        app.watch("inbox", f"{self.inbox}/*", "queue", handler="file", debounce_ms=50)
        app.channel("hook", WebhookChannelAdapter(agent="worker"))
        steps = [
            {"id": "tool", "type": "tool", "config": {"tool_id": "echo", "input": {"text": "x"}}},
            {"id": "pause", "type": "delay", "config": {"delay_ms": 20}},
            {"id": "sign-off", "type": "approval"},
            {"id": "agent", "type": "agent", "config": {"goal": "Sum up."}},
            {"id": "task", "type": "task", "config": {"handler": "double", "input": 21}},
        ]
        app.workflow({"id": "release", "steps": steps})
        await self.kernel.events.subscribe("*", lambda event: self.seen.update([event.type]))
        self.hook, self.gateway = await channel_url(app, "hook"), await gateway_url(app)
        self.token = await new_token(app, "admin")

    async def is_at_rest(self):
        return not any((await self.kernel.daemon.status()).runs.values())

    async def answer(self, goal, **options):
        result = await self.app.ask(goal, agent="worker", **options)
        assert result.success, result.error
        return result.answer

    @every(0.2)
    async def ask_with_tool(self, n):
        assert await self.answer(_use("echo", text=f"{n}{_PADDING}")) == f"{n}{_PADDING}"

    @every(0.6)
    async def stream(self, n):
        assert "".join([token async for token in self.app.stream(f"Item {n}")]) == f"Noted{_PADDING}."

    @every(2)
    async def abandoned_stream(self, _n):
        async with contextlib.aclosing(self.app.stream("hang")) as tokens:
            assert await anext(tokens) == "Let me"

    @every(2)
    async def failing_ask(self, _n):
        assert (await self.app.ask("refuse")).error.code == "model_error"

    @every(4)
    async def thread(self, n):
        """Long enough to be summarised."""
        for turn in range(8):
            await self.answer(f"Turn {turn}", thread_id=f"chat-{n}")
        await self.kernel.threads.remove(thread_id=f"chat-{n}")

    @every(3)
    async def process(self, n):
        """Its result wakes the agent."""
        thread = self.app.thread(f"export-{n}")
        await thread.send(_use("export"), agent="worker")
        async for message in thread.messages():
            assert message.type != "error", message.error
            if message.type == "reply" and message.text.startswith("Noted"):
                break
        await self.kernel.threads.remove(thread_id=f"export-{n}")

    @every(30)
    async def project_reload(self, n):
        _write_project(self.daemon, n)
        self.daemon.process.send_signal(signal.SIGHUP)
        while (await self.kernel.tools.invoke(name="version", arguments={})).output != n:
            await asyncio.sleep(0.5)

    @every(0.2)
    async def task(self, n):
        assert (await self.kernel.runs.wait(await self.app.enqueue("double", n))).output == n * 2

    @every(4)
    async def failing_task(self, _n):
        assert (
            await self.kernel.runs.wait(await self.app.enqueue("broken", max_retries=1))
        ).status == "failed"
        await self.kernel.queue.dismiss(name="broken")

    @every(1)
    async def trigger(self, n):
        await self.kernel.events.publish("alert", {"host": f"host-{n}"})

    @every(2)
    async def watched_file(self, n):
        (self.inbox / f"{n}.txt").write_text("new")
        (self.inbox / f"{n - 3}.txt").unlink(missing_ok=True)

    @every(1)
    async def webhook(self, n):
        status, body = await post(self.hook, json={"message": f"Alarm {n}"})
        assert status == 200, body

    @every(2)
    async def chat_completion(self, n):
        line, expected = ("refuse", 502) if n % 4 == 2 else (f"Line {n}", 200)
        said = [{"role": role, "content": line} for role in ("user", "assistant", "user")]
        request = {"model": "worker", "messages": said, "stream": n % 2 == 1}
        status, body = await post(
            f"{self.gateway}/v1/chat/completions", json=request, headers=bearer(self.token)
        )
        assert status == expected, body

    @every(2)
    async def workflow(self, _n):
        assert (await self.app.run_workflow("release")).steps[-1].output == 42

    @every(2)
    async def approval(self, _n):
        assert await self.answer(_use("deploy")) == "deployed"

    @every(1)
    async def memory(self, n):
        entry = await self.app.remember(f"Ticket T{n} is open.", ttl_ms=20_000)
        assert entry.id in [found.id for found in await self.app.recall(f"T{n}")]

    @every(4)
    async def passing_owner(self, n):
        owner = f"guest-{n}"
        await self.kernel.rag.ingest(
            source="notes.md", content=f"# Notes\n\nRoom {n}{_PADDING}.", owner=owner
        )
        await self.kernel.journal.thought(f"TokenPeer {n} came.", owner=owner)
        await self.answer("Hello", owner=owner, thread_id="welcome")
        await self.kernel.owners.remove(owner=owner)

    @every(1)
    async def attachment(self, n):
        """From a caller and from a tool. Each is new, so only retention keeps them from piling up."""
        table = Attachment("lunch.csv", f"dish,price\nsoup {n},7\n".encode())
        assert f"soup {n}" in await self.answer("Add it up.", attachments=[table])
        assert f"Page {n}" in await self.answer(_use("scan", page=n))

    @every(2)
    async def document(self, n):
        """Its reader's process never idles long enough to be ended."""
        rag, text = self.kernel.rag, f"Claim C{n} was paid"
        source, data = [
            ("claim.pdf", samples.pdf(text)),
            ("claim.html", f"<h1>Claims</h1><p>{text}</p>".encode()),
            ("claim.csv", f"what,when\n{text},today\n".encode()),
        ][n % 3]
        await rag.ingest(source=source, data=data, owner="archive")
        assert any(text in passage.content for passage in await rag.query(f"C{n}", owner="archive"))
        with pytest.raises(UnreadableDocument):
            await rag.ingest(source="damaged.pdf", data=samples.pdf(text)[:40], owner="archive")

    @every(1)
    async def durable_function(self, n):
        """It leaves memory while it sleeps. Its signal comes early or late."""
        handle = await self.app.start_workflow("layaway", {"number": str(n)})
        await asyncio.sleep(n % 2 * 0.8)
        await handle.signal("go", -n)
        assert (await handle.result()).output == [n, -n]

    @every(1)
    async def follower(self, _n):
        """It leaves after the tool's progress, and resumes."""
        handle, seen = await self.app.submit(_use("track"), agent="worker"), []
        async with contextlib.aclosing(handle.events()) as events:
            while not seen or seen[-1].type != "progress":
                seen.append(await anext(events))
        seen += [event async for event in handle.events(after=seen[-1].seq)]
        whole = [event async for event in handle.events()]
        for events in (seen, whole):
            assert "".join(each.text for each in events if each.type == "text") == f"Delivered{_PADDING}."
        assert [each for each in seen if each.type != "text"] == [
            each for each in whole if each.type != "text"
        ]

    @every(4)
    async def reminder(self, n):
        """One comes due, and a recurring one is cancelled."""
        answer = "already passed"
        while "already passed" in answer:
            at = (datetime.now(UTC) + timedelta(seconds=1)).isoformat()
            answer = await self.answer(_use("schedule", action="create", goal=f"Number {n}", at=at))
        daily = json.loads(
            await self.answer(_use("schedule", action="create", goal="Tea", cron="0 0 29 2 *"))
        )
        assert "Cancelled" in await self.answer(_use("schedule", action="cancel", id=daily["id"]))
        while n not in self.reminded:
            await asyncio.sleep(0.1)
        self.reminded.remove(n)

    @every(2)
    async def deploy(self, n):
        """A worker with a version that was never seen takes over from the last, which then leaves."""
        async with contextlib.AsyncExitStack() as workers:
            for version in (2 * n, 2 * n + 1):
                worker = await workers.enter_async_context(
                    Kernova.create(url=self.daemon.url, name="rolling")
                )
                worker.tool("release", description=f"Release {version}.", execute=lambda _, v=version: v)
                worker.agent("greeter", instructions=f"You are release {version}{_PADDING}.")
                assert (await worker.ask(_use("release"), agent="greeter")).answer == str(version)

    @every(6)
    async def sandbox(self, n):
        assert f"shell-{n}" in await self.answer(_use("shell-exec", command=f"sleep 600 & echo shell-{n}"))

    @every(2)
    async def mcp(self, n):
        """Now and then the server dies, and the daemon starts another."""

        async def server():
            return (await self.kernel.tools.invoke(name="fixture__pid", arguments={})).output

        pid = await eventually(server)
        if n % 30 == 29:
            os.kill(int(pid["result"] if isinstance(pid, dict) else pid), signal.SIGKILL)

    @every(2)
    async def passing_client(self, n):
        """An app that defines what nobody has defined before, over the socket or the gateway, and goes."""
        remote = {"url": self.gateway.replace("http", "ws") + "/rpc", "token": self.token}
        async with Kernova.create(
            name=f"visitor-{n}", **(remote if n % 2 else {"url": self.daemon.url})
        ) as app:
            app.tool(f"own_{n}", execute=lambda _params: "mine").agent(
                "own", instructions=f"Be {n}{_PADDING}."
            )
            app.task(f"own-{n}", lambda: None)
            await app.get_kernel().events.subscribe(f"visit.{n}.*", lambda _event: None)
            assert (await app.ask(_use(f"own_{n}"))).answer == "mine"
            await self.kernel.runs.wait(await app.enqueue(f"own-{n}"))
        await self.kernel.apps.remove(name=f"visitor-{n}")

    @every(2)
    async def vanishing_client(self, n):
        """It hangs up with a subscription, a stream and half a message open."""
        async with RawClient(self.daemon.data_dir) as client:
            await client.call("event.subscribe", pattern="*")
            params = {"goal": "hang", "agent": "worker", "runId": f"left-{n}"}
            client.send({"jsonrpc": "2.0", "id": "open", "method": "intent.stream", "params": params})
            while (await client.incoming()).get("method") != "run.token":
                pass
            client.writer.write(b'{"jsonrpc": "2.0", "meth')
            client.writer.transport.abort()
        await self.kernel.runs.cancel(f"left-{n}")
