"""Removing an owner leaves no trace of it. A marker is planted through every method that stores text or bytes."""

import asyncio
import base64
import json
from fnmatch import fnmatchcase
from pathlib import Path

import apsw

from kernova_client import ChannelAdapter, Complete, Context, Interrupt, Process, workflow
from kernova_client.protocol import method_table
from tests.support.daemons import cli
from tests.support.gateway import settled
from tests.support.model_server import call, calls
from tests.support.raw import RawClient
from tests.support.waiting import eventually, pending_approval

# The word index stores a word after the part that it shares with its neighbour, so only the end is searched for.
MARKER, END = "qqzebrafinch7", "zebrafinch7"
OWNER = f"chat:{MARKER}"
FILE = {"name": f"{MARKER}.txt", "data": base64.b64encode(MARKER.encode()).decode()}
ASK = {
    "goal": MARKER,
    "threadId": MARKER,
    "metadata": {"m": MARKER},
    "instructions": MARKER,
    "attachments": [FILE],
}

PLANTS = {
    "agent.run": {"messages": [{"role": "user", "content": MARKER}]},
    "channel.pair": {"code": f"chat:{MARKER}-phone"},
    "channel.send": {
        "address": f"chat:{MARKER}",
        "content": MARKER,
        "subject": MARKER,
        "attachments": [FILE],
    },
    "event.publish": {"type": "order.placed", "data": {"note": MARKER}},
    "intent.ask": ASK,
    "intent.plan": {"goal": MARKER},
    "intent.stream": ASK,
    "intent.submit": ASK,
    "journal.startSession": {"goal": MARKER},
    "journal.add": {"content": MARKER, "metadata": {"m": MARKER}},
    "journal.reflect": {},
    "memory.import": {"entries": [{"entry": {"content": f"Imported {MARKER}", "owner": OWNER}}]},
    "memory.remember": {"content": f"{MARKER} " * 3000, "tags": [MARKER], "source": MARKER, "shared": True},
    "model.complete": {"prompt": MARKER, "system": MARKER},
    "rag.ingest": {"content": f"# {MARKER}\n\n{MARKER}", "source": f"{MARKER}.md", "metadata": {"m": MARKER}},
    "schedule.define": {"name": MARKER, "cron": "0 9 1 1 *", "goal": MARKER},
    "task.enqueue": {"handler": "chore", "payload": MARKER, "maxRetries": 0},
    "thread.addMessage": {"threadId": MARKER, "role": "user", "content": MARKER, "attachments": [FILE]},
    "thread.send": {"threadId": MARKER, "content": MARKER},
    "token.create": {"role": "user", "name": MARKER},
    "tool.invoke": {"name": "file-write", "arguments": {"path": f"{MARKER}/a.txt", "content": MARKER}},
    "trigger.define": {"name": MARKER, "event": "order.never", "goal": MARKER, "filter": {"m": MARKER}},
    "watcher.define": {
        "name": MARKER,
        "pattern": "*.never",
        "action": "run",
        "goal": MARKER,
    },
    "workflow.run": {"id": "flow", "input": {"note": MARKER}},
    "workflow.start": {"id": "flow", "input": {"note": MARKER}},
}
PLANTED_BY_THE_SCENARIO = [
    *("agent.interrupt", "approval.decide", "shell.confirm.respond", "channel.reply", "handler.step"),
    *("run.progress", "run.signal"),
]
# What these store is an app's; or they take only names, ids and flags; or they store as one of the above does.
STORE_NO_OWNERS_TEXT = [
    *("agent.define", "app.*", "channel.define", "channel.*subscribe", "provider.define", "task.define"),
    *("tool.define", "workflow.define", "*.remove", "*.revoke", "channel.unpair", "journal.endSession"),
    *(
        "memory.c*",
        "memory.decay",
        "memory.forget",
        "memory.pin",
        "memory.promote",
        "memory.restore",
        "process.*",
    ),
    *(
        "run.cancel",
        "run.dismiss",
        "run.release",
        "run.retry",
        "schedule.fire",
        "schedule.pause",
        "schedule.resume",
    ),
    *("approval.decideUnknown", "run.fork", "applet.open", "channel.command"),
]
TABLES_APART_FROM_OWNERS = {
    "channel_positions": "mailbox UIDs",
    "channel_secrets": "an app's",
    "contents": "OwnerRemoval deletes those that nothing names any more",
    "context_sizes": "about models",
    "definition_versions": "an app's",
    "definitions": "a rule's goes with it, by the trigger rule_removed",
    "embedder": "about the embedder",
    "engine": "about the folder",
    "entry_words*": "the trigger entry_deleted deletes, and the scrubber merges",
    "event_cursors": "numbers",
    "event_horizon": "a number",
    "moved_rooms": "the ids of a service's groups",
    "pending_upgrades": "names of upgrade steps",
    "provider_keys": "an app's",
    "tallies": "numbers, by day, run id or hash",
    "unscrubbed": "numbers",
    "unsettled_restore": "a time",
    "unused_contents": "hashes",
}


def among(patterns, name):
    return any(fnmatchcase(name, each) for each in patterns)


def tables_left_out(connection):
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}
    cascades = connection.execute(
        """SELECT child.name, key."table" FROM sqlite_schema AS child, pragma_foreign_key_list(child.name) AS key
        WHERE child.type = 'table' AND key.on_delete = 'CASCADE'"""
    ).fetchall()
    reached = {"owners"}
    while more := {child for child, parent in cascades if parent in reached} - reached:
        reached |= more
    return sorted(
        name for name in tables - reached if not among(["sqlite_*", *TABLES_APART_FROM_OWNERS], name)
    )


async def test_every_table_goes_with_its_owner_or_says_why_not(daemon):
    assert tables_left_out(daemon.core.store.reader.connection) == [], (
        "Removing an owner does not reach these tables. If one can hold an owner's text or bytes, give it a column "
        "that REFERENCES owners, runs (id), threads or another owned table ON DELETE CASCADE; or delete its rows "
        "in kernovad/erasure/owners.py. In the second case, or if it holds none, add it to TABLES_APART_FROM_OWNERS."
    )


def test_a_table_that_is_left_out_is_noticed():
    connection = apsw.Connection(":memory:")
    connection.execute(
        """CREATE TABLE owners (id PRIMARY KEY); CREATE TABLE kept (owner REFERENCES owners ON DELETE CASCADE);
        CREATE TABLE notes (owner, text); CREATE TABLE unlinked (owner REFERENCES owners ON DELETE SET NULL)"""
    )
    assert tables_left_out(connection) == ["notes", "unlinked"]


def test_every_method_that_stores_is_planted_through():
    storing = [name for name, method in method_table().items() if "key" in method.params.__struct_fields__]
    known = [*PLANTS, *PLANTED_BY_THE_SCENARIO, *STORE_NO_OWNERS_TEXT]
    assert [name for name in storing if not among(known, name)] == [], (
        "If one of these stores an owner's text or bytes, add to PLANTS its parameters, with MARKER in each text. "
        "Otherwise add it to STORE_NO_OWNERS_TEXT."
    )


class Chat(ChannelAdapter):
    async def send(self, _message):
        return MARKER


async def plant(app, kernel, daemon, model):
    async def chore(payload, ctx: Context):
        await ctx.progress(payload)
        await ctx.step("copy", lambda: payload)
        raise RuntimeError(payload)

    async def answer(message):
        await message.reply(message.content)

    async def questioner(_input):
        yield Interrupt(MARKER)
        yield Complete(MARKER)

    chat = Chat()
    app.agent("helper", tools=["*"]).agent("questioner", kernel=questioner).task("chore", chore)
    app.tool("open", execute=lambda arguments: Process(**arguments)).tool("echo", execute=lambda each: each)
    app.workflow(workflow("flow", [{"id": "one", "action": "echo", "input": {"note": "{{input.note}}"}}]))
    await app.channel("chat", chat).on_message(answer).ready()
    await chat.receive(MARKER, sender=MARKER, metadata={"m": MARKER})

    recipe = {"name": "made", "description": MARKER, "kind": "http", "code": f"{model.url}/{MARKER}"}
    own = [
        ("remember", {"content": MARKER}),
        ("journal", {"content": MARKER}),
        ("notify", {"message": MARKER}),
    ]
    later = ("create_task", {"goal": MARKER, "delay_ms": 86_400_000})
    model.script(calls(*own, later, ("open", {"note": MARKER})), call("create_tool", **recipe))
    model.default = MARKER
    for agent in ("helper", "questioner"):
        handle = await app.submit(MARKER, agent=agent, owner=OWNER, thread_id="first")
        await kernel.approvals.decide((await pending_approval(app)).id, "approve", reason=MARKER, always=True)
        await handle.result()

    async with RawClient(daemon.data_dir) as raw:
        await raw.call("client.hello", app="test")
        for method, params in PLANTS.items():
            params = params | {"cwd": str(Path.cwd())} if method == "watcher.define" else params
            await raw.call(method, owner=OWNER, key=f"{MARKER} {method}", **params)
        await raw.call(
            "schedule.define", owner=OWNER, **PLANTS["schedule.define"] | {"goal": f"Now {MARKER}"}
        )
        await raw.call("schedule.fire", name=MARKER)
        await raw.call("channel.define", name="chat", type="custom", allowFrom=[])
    await chat.receive(MARKER, sender=MARKER)
    await eventually(
        lambda: (
            not daemon.core.store.reader.value(
                "SELECT count(*) FROM runs WHERE status = 'running' AND kind != 'process'"
            )
        )
    )


async def test_a_removed_owner_is_in_no_file_and_no_later_backup(
    app, kernel, daemon, model, holders, tmp_path
):
    await kernel.memory.remember(content="Bob keeps bees", owner="bob")
    before_it_came = await kernel.daemon.backup()
    await plant(app, kernel, daemon, model)
    earlier = [
        (await kernel.daemon.backup(path=path)).path for path in (None, str(tmp_path / "elsewhere.zip"))
    ]
    assert {"kernova.db-wal", f"backups/{Path(earlier[0]).name}/kernova.db"} <= set(holders(END))

    _, listed, _ = await cli("owners", "--data-dir", daemon.data_dir)
    _, exported, _ = await cli("owners", "export", OWNER, "--data-dir", daemon.data_dir)
    records = [json.loads(line) for line in exported.splitlines()]
    assert OWNER in listed and "bees" not in exported
    assert {each["type"] for each in records if MARKER in json.dumps(each)} >= {
        *("memory", "passage", "journal", "session", "thread", "message", "run", "step"),
        *("approval", "grant", "event", "rule", "tool", "file"),
    }
    assert [each["fields"]["base64"] for each in records if each["type"] in ("attachment", "file")] == [
        FILE["data"]
    ] * 2

    _, said, _ = await cli("owners", "remove", OWNER, "--data-dir", daemon.data_dir)
    assert [line.strip() for line in said.splitlines()[2:]] == sorted(earlier)
    assert before_it_came.path not in said
    Path(earlier[0]).unlink()
    await kernel.daemon.backup()
    db = daemon.core.store.reader
    tables = db.all("SELECT name FROM pragma_table_list WHERE type = 'table'")
    assert [
        (name, row) for (name,) in tables for row in db.all(f"SELECT * FROM {name}") if END in str(row)
    ] == []
    assert holders(END) == []
    await settled(app)
    assert [each.content for each in await kernel.memory.recall("bees", owner="bob")] == ["Bob keeps bees"]


async def test_removing_default_spares_other_owners_files_and_unknown_names_are_told(kernel, daemon):
    for owner in ("default", "bob"):
        await kernel.tools.invoke(
            name="file-write", arguments={"path": "a/b.txt", "content": "Hi"}, owner=owner
        )
    await kernel.owners.remove(owner="default")
    workspace = daemon.data_dir / "workspace"
    assert [str(path.relative_to(workspace)) for path in workspace.rglob("*.txt")] == ["owners/bob/a/b.txt"]
    code, _, error = await cli("owners", "remove", "bbo", "--data-dir", daemon.data_dir)
    assert code == 1 and "no owner `bbo`" in error


async def test_one_command_removes_many_owners_and_a_misspelt_name_stops_none(kernel, daemon):
    names = [f"user{number}" for number in range(300)]
    await asyncio.gather(*(kernel.owners.update(owner=name, timezone="UTC") for name in (*names, "bob")))
    code, said, error = await cli("owners", "remove", "bbo", *names, names[0], "--data-dir", daemon.data_dir)
    assert (code, said.count("Removed"), "no owner `bbo`." in error) == (1, 300, True)
    assert {each.owner for each in (await kernel.owners.list()).items} - {"default"} == {"bob"}
