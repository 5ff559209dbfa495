"""Fills a data folder with every kind of record, and leaves every kind of run unfinished, in every way."""

import asyncio
from unittest import mock

from kernova_client import Attachment, Kernova, WebhookChannelAdapter, workflow
from kernovad.backups.restore import restore
from kernovad.channels import catalog, pairing
from kernovad.channels.moved_rooms import MovedRooms
from kernovad.engine import RunOptions, start
from kernovad.engine.lifecycle import BACKGROUND, FOREGROUND
from kernovad.handlers import Handler
from kernovad.kinds import command
from kernovad.memory import memories
from kernovad.memory.search import entries
from tests.compatibility.office import APP, HOOK_SECRET
from tests.compatibility.reopening import REFUSED_TEXT, ROOT, UNFINISHED_EDIT, write_at_frozen_time
from tests.support.daemons import InProcessDaemon
from tests.support.model_server import call, calls
from tests.support.raw import RawClient
from tests.support.waiting import eventually, run_in_status

PAST = "archive"
"""The owner of what has ended, whose records therefore read the same whenever they are read."""

FILES = {
    "data/kernova.toml": f"""\
project = "{ROOT}/project"

[engine]
client_grace_ms = 100

[models]
default = "openai/scripted"
detect_ollama = false

[memory]
embedder = "mock"
thread_window = 4
budgets.shortterm = 20

[built_in_tools]
enabled = ["create_tool", "http-fetch"]

[gateway]
port = 0
notifications_to = "intercom:desk"
""",
    "data/constitution.md": "Be exact.\n",
    "data/skills/filing.md": "File by date.\n",
    "data/workspace/notes.txt": "Buy stamps.\n",
    "project/agents/stamps.py": """\
from kernova_client import tool


@tool(requires_approval=True)
def stamp(what: str):
    return f"stamped {what}"
""",
}

_HELLO = {"role": "user", "content": "Hello"}
RECORDS = [
    *((f"{kind}.list", {}) for kind in ("agent", "workflow", "trigger", "provider", "token", "skill")),
    *((f"{kind}.list", {"owner": PAST}) for kind in ("memory", "rag", "thread", "spend", "schedule")),
    ("approval.list", {"owner": PAST, "status": "all"}),
    ("event.list", {"runId": "ask-completed"}),
    ("journal.list", {"owner": PAST, "type": "decision"}),
    ("memory.recall", {"owner": PAST, "query": "key", "limit": 1}),
    ("rag.query", {"owner": PAST, "query": "refunds"}),
    ("thread.messages", {"owner": PAST, "threadId": "old"}),
    ("thread.messages", {"owner": PAST, "threadId": "errands"}),
    ("thread.getContext", {"owner": PAST, "threadId": "summarised"}),
    *(("run.get", {"runId": id}) for id in ("ask-completed", "task-failed", "task-cancelled")),
    ("constitution.get", {}),
    # A call that is repeated by its key must be known again.
    ("agent.run", {"owner": PAST, "messages": [_HELLO], "agent": "clerk", "runId": "run-completed"}),
    ("event.publish", {"owner": PAST, "type": "door.opened", "key": "door"}),
    ("intent.submit", {"owner": PAST, "goal": "Hello", "agent": "clerk", "key": "hello"}),
]


def _step(id, type, **config):
    return {"id": id, "type": type, "config": config}


_WAITS = {
    "approval": _step("wait", "approval", message="Go on?"),
    "delay": _step("wait", "delay", delay_ms=30_000),
    "event": _step("wait", "event", event="parcel.arrived", filter={"parcel": 7}),
}
WORKFLOWS = [
    workflow("inner", [_WAITS["approval"]]),
    workflow(
        "outer",
        [
            _step("before", "tool", tool_id="pay", input={"what": "the deposit"}),
            _step(
                "if",
                "condition",
                value=True,
                then=[
                    _step(
                        "all",
                        "parallel",
                        branches=[
                            *({**step, "id": name} for name, step in _WAITS.items()),
                            _step("task", "task", handler="file", input="stuck step"),
                            _step("agent", "agent", goal="sign the deed, please", agent_id="clerk"),
                            _step("tool", "tool", tool_id="sign", input={"what": "the lease"}),
                            _step("inner", "workflow", workflow_id="inner"),
                        ],
                    )
                ],
            ),
            _step("after", "tool", tool_id="pay", input={"what": "the rest"}),
        ],
    ),
]


async def restored_folder(root):
    """Begin from a restored backup, which is how a run comes to be held."""
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text.replace(ROOT, str(root)))
    async with InProcessDaemon(root / "data", {}) as daemon, RawClient(daemon.data_dir) as raw:
        await raw.call("task.enqueue", handler="file", payload="the backup", runId="task-held")
        await raw.call("daemon.backup", path=str(root / "backup.zip"))
    await asyncio.to_thread(restore, root / "backup.zip", root / "data", replace=True)


async def fill(daemon, app, office, model):
    """Return a token, and the calls that are still open."""
    office.serve(app)
    await eventually(lambda: daemon.core.peers.offering(Handler("project", "tool", "stamp")))
    app.agent("notary", tools=["stamp"])
    app.agent("clerk", tools=["pay", "sign", "look", "count"])
    app.agent("traveller", tools=["visit"]).agent("smith", tools=["create_tool", "http-fetch"])
    app.agent("chief", tools=[], team=["clerk"]).agent("poet", tools=[], reflection=True)
    app.add(*WORKFLOWS).channel("hook", WebhookChannelAdapter(secret=HOOK_SECRET))
    token = await _the_past(app, daemon, model)
    await _past_threads(app, daemon, model)
    await _rare_records(app, daemon)
    await _runs_that_wait(app, daemon, office)
    await _runs_in_doubt(app, daemon, office)
    open_calls = await _runs_in_flight(app, office)
    # The next start has only the data folder's copy of the last version that loaded.
    (daemon.data_dir.parent / "project/agents/stamps.py").write_text(
        f'raise RuntimeError("{UNFINISHED_EDIT}")\n'
    )
    return token, open_calls + await _runs_not_begun(app, daemon)


async def _approve(app, run_id, **decision):
    await run_in_status(app, run_id, "waiting")
    approvals = app.get_kernel().approvals
    await approvals.decide((await approvals.list(run_id=run_id)).items[0].id, "approve", **decision)
    await app.get_kernel().runs.wait(run_id)


async def _the_past(app, daemon, model):
    kernel = app.get_kernel()
    await kernel.journal.start_session(goal="Close the year", owner=PAST)
    await kernel.journal.decision("Keep the receipts", 0.9, owner=PAST)
    for _ in range(2):
        await app.remember("The key is under the mat", tags=["home"], owner=PAST, ttl_ms=10**10)
    await kernel.rag.ingest("# Refunds\n\nThey take five days.", source="policy.md", owner=PAST)
    await app.submit(
        "sign the will",
        agent="clerk",
        owner=PAST,
        thread_id="old",
        run_id="ask-completed",
        attachments=[Attachment("draft.txt", b"All to Bob")],
    )
    await _approve(app, "ask-completed")
    await app.thread("filed", PAST).add_message(
        "user", "Keep this.", attachments=[Attachment("will.txt", b"All to Ann")]
    )

    recipe = {"name": "weather", "description": "Today's.", "kind": "http", "code": "https://example.com/"}
    model.script(call("create_tool", **recipe))
    await app.submit("Make a tool", agent="smith", run_id="ask-that-made-a-tool")
    await _approve(app, "ask-that-made-a-tool")

    await kernel.runs.wait(
        await app.enqueue("file", "flaky", max_retries=0, owner=PAST, run_id="task-failed")
    )
    await kernel.runs.cancel(await app.enqueue("nobody", owner=PAST, run_id="task-cancelled"))
    app.schedule("yearly", "0 9 1 1 *", goal="Wish well", agent="clerk", timezone="Europe/Paris", owner=PAST)
    app.trigger("greet", "door.opened", goal="Greet", agent="clerk", cooldown_ms=10**9)
    app.schedule("paused", "* * * * *", goal="pay the meter", agent="clerk", owner=PAST)
    await app.ready()
    await kernel.schedules.pause(name="paused")
    async with RawClient(daemon.data_dir) as raw:
        await raw.call("provider.define", name="own", extends="openai", apiKey="the provider's key")
        for method, params in RECORDS[-3:]:
            await raw.call(method, **params)
    await eventually(lambda: daemon.core.store.reader.value("SELECT count(*) FROM cooldowns"))
    return (await kernel.gateway.create_token(role="user", owner=PAST)).token


async def _past_threads(app, daemon, model):
    """One has two rounds of tool calls, whose ids repeat as some servers' do. The other has a summary."""
    first = calls(("look", {"what": "left"}), ("look", {"what": "right"}), text="Looking.")
    second = calls(("pay", {"what": "the toll"}), text=" \n")
    second["tool_calls"][0] |= {"id": first["tool_calls"][0]["id"], "extra_content": {"signature": "abc"}}
    await settle(daemon)
    model.script(first, second, "Crossed.")
    await app.thread("errands", PAST).ask("Cross the road", agent="clerk")
    await daemon.core.models.learn_context_size("openai/small", 8192)
    for number in range(5):
        await app.thread("summarised", PAST).ask(f"Point {number}", agent="clerk")
    summaries = "SELECT count(*) FROM past_summaries"
    await eventually(lambda: daemon.core.store.reader.value(summaries))
    await settle(daemon)


async def _rare_records(app, daemon):
    kernel, store = app.get_kernel(), daemon.core.store

    await app.submit("sign https://example.com/lease", agent="clerk", run_id="ask-with-grant")
    await _approve(app, "ask-with-grant", always=True)
    await kernel.runs.wait((await app.submit("look https://example.com/", agent="clerk")).run_id)

    @app.task
    async def arrange():
        await kernel.triggers.define(name="lock up", event="door.closed", goal="Lock", agent="clerk")

    await kernel.runs.wait(await app.enqueue("arrange"))
    await kernel.queue.remove("arrange")

    # These come of other companies' servers: a mailbox, a chat service and an embedder that refuses a text.
    await store.write(lambda tx: catalog.first_position(tx, "hook", "INBOX", 7))
    await store.write(lambda tx: pairing.issue_code(tx, "intercom", "stranger"))
    await MovedRooms(store).record("intercom", "-200", "-100200")
    refused = memories.number((await app.remember("Unreadable scrawl", owner="scribe")).id)
    spaces = entries.visible(store.reader, "scribe", "memory")
    await store.write(lambda tx: entries.store_vectors(tx, {refused: REFUSED_TEXT}, spaces))


async def _runs_in_doubt(app, daemon, office):
    passing = await Kernova.create(url=daemon.url, name=APP)
    office.serve_rarely(passing)
    task = await passing.enqueue("wire", "stuck", run_id="task-with-unknown-outcome")
    send = await passing.send("pager:auditor", "stuck", wait_ms=0)
    await eventually(lambda: {"wired stuck", "paged auditor stuck"} <= set(office.stuck))
    await passing.close(drain_ms=0)
    for run_id in (task, send.run_id):
        await run_in_status(app, run_id, "waiting")

    # A result seldom comes between the failure of its call and the question, so the question is kept waiting.
    bodies, db = daemon.core.engine._bodies, daemon.core.store.reader
    question = bodies["tool.question"]

    async def after_the_result(step, unknown):
        await eventually(lambda: db.value("SELECT count(late) FROM steps WHERE run_id = ?", (step.run.id,)))
        return await question(step, unknown)

    app.agent("buyer", tools=["haggle", "sign"])
    with mock.patch.dict(bodies, {"tool.question": after_the_result}):
        await app.run("haggle the price, sign the deal", agent="buyer", run_id="run-after-late-result")


async def _runs_that_wait(app, daemon, office):
    kernel = app.get_kernel()
    async with RawClient(daemon.data_dir) as raw:
        await raw.call("tool.define", name="visit", app=APP)
        await app.submit("visit the bank", agent="traveller", run_id="ask-with-unknown-outcome")
        await raw.incoming()
    await run_in_status(app, "ask-with-unknown-outcome", "waiting")
    async with Kernova.create(url=daemon.url, name=APP) as passing:
        office.serve_rarely(passing)
    asks = {
        "ask-for-absent-handler": ("visit the mint", "traveller"),
        "ask-at-approval": ("pay the fee, sign the form", "clerk"),
        "ask-of-project": ("stamp the copy", "notary"),
        "ask-before-retry": ("flaky", "clerk"),
        "ask-of-team": ("delegate_to_clerk sign the minutes", "chief"),
    }
    for run_id, (goal, agent) in asks.items():
        await app.submit(goal, agent=agent, run_id=run_id)
    await app.enqueue("file", "flaky", run_id="task-before-retry")
    for run_id in (*asks, "task-before-retry"):
        await run_in_status(app, run_id, "waiting")
    await app.submit("An ode", agent="editor", run_id="ask-of-kernel")
    await kernel.runs.signal("ask-of-kernel", "note", "Kept until it is received.")
    await app.enqueue("file", "later", delay_ms=30_000, run_id="task-delayed")
    await kernel.channels.pair("intercom:visitor")
    await kernel.channels.receive(channel="intercom", id="1", sender="porter", content="sign the parcel")
    await app.thread("sent").send("pay the courier, sign the slip", agent="clerk", run_id="ask-sent")


async def _runs_in_flight(app, office):
    kernel, open_calls = app.get_kernel(), []

    async def until_stuck(work):
        before = len(office.stuck)
        open_calls.append(asyncio.ensure_future(work))
        await eventually(lambda: len(office.stuck) > before)

    await until_stuck(app.submit("stuck model", agent="clerk", thread_id="busy", run_id="ask-in-model"))
    await app.submit("pay the next", agent="clerk", thread_id="busy", run_id="ask-for-turn")
    await until_stuck(app.submit("pay stuck bill", agent="clerk", run_id="ask-in-tool"))
    await until_stuck(app.submit("look stuck", agent="clerk", run_id="ask-in-idempotent-tool"))
    await until_stuck(app.submit("A verse", agent="poet", run_id="ask-in-reflection"))
    await until_stuck(app.submit("stuck novel", agent="author", run_id="ask-in-code"))
    await until_stuck(office.run_with_middleware(app))
    await until_stuck(app.enqueue("file", "stuck", run_id="task-in-handler"))
    await until_stuck(app.enqueue("post", "stuck", run_id="task-not-idempotent"))
    await until_stuck(app.enqueue("bind", "stuck", run_id="task-in-step"))
    await until_stuck(kernel.schedules.fire(name="sweep"))
    await until_stuck(kernel.workflows.start(id="outer", run_id="workflow-at-every-wait"))
    await until_stuck(app.plan("stuck plan", agent="clerk", run_id="plan-at-step"))
    await until_stuck(kernel.channels.receive(channel="intercom", id="2", sender="stuck", content="Hello"))
    await until_stuck(app.send("intercom:desk", "stuck"))
    await until_stuck(kernel.tools.invoke(name="count", arguments={"what": "stuck twos"}))
    await until_stuck(kernel.tools.invoke(name="count", arguments={"what": "stuck threes"}))
    await kernel.processes.suspend((await open_calls[-1]).output["processId"])
    return open_calls


async def _runs_not_begun(app, daemon):
    """These would end at once, so they are kept from starting."""
    kernel, inbox = app.get_kernel(), daemon.data_dir.with_name("inbox")
    await settle(daemon)
    for lane in (FOREGROUND, BACKGROUND, command.LANE):
        daemon.core.engine.set_capacity(lane, 0)
    options = RunOptions(run_id="command-pending", app=APP)
    await daemon.core.store.write(
        lambda tx: start(tx, command.COMMAND, command.CommandInput("true", 0), options)
    )
    for number in range(5):
        await app.thread("long").add_message("user", f"Line {number}")
    for number in range(2):
        await app.remember(f"A passing thought that is long enough to fill a layer, {number}", "shortterm")
    inbox.mkdir()
    for action in ("memory", "ingest"):
        app.watch(action, inbox, action, debounce_ms=0)
    await app.ready()
    write_at_frozen_time(inbox.with_name("letter.md"), "Dear all.\n")
    inbox.with_name("letter.md").rename(inbox / "letter.md")
    calls = [
        kernel.memory.decay(),
        kernel.memory.cleanup(),
        kernel.memory.consolidate(),
        kernel.journal.reflect(),
        kernel.daemon.check(),
        kernel.tools.invoke(name="pay", arguments={"what": "directly"}, run_id="tool-pending"),
    ]
    return [asyncio.create_task(each) for each in calls]


async def settle(daemon):
    """Wait until nothing has been written for a while."""
    seen = []

    async def is_still():
        await asyncio.sleep(0.1)
        seen.append(daemon.core.store.reader.connection.pragma("data_version"))
        return len(seen) > 4 and len(set(seen[-5:])) == 1

    await eventually(is_still)
