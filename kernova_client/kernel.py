"""`app.get_kernel()`: a typed proxy for each group of RPC methods."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kernova_client._attachments import shown
from kernova_client._documents import IngestReport, Skipped, files_in, read_file
from kernova_client._json import to_json
from kernova_client._runtime.client import Client
from kernova_client._runtime.proxy import Proxy, Remote
from kernova_client._runtime.subscriptions import Subscription, Subscriptions
from kernova_client._wire import build
from kernova_client.errors import LimitExceeded
from kernova_client.protocol import (
    agents,
    approvals,
    apps,
    channels,
    daemon,
    durable,
    erasure,
    events,
    gateway,
    journal,
    memory,
    messages,
    models,
    operations,
    owners,
    plugins,
    processes,
    rag,
    runs,
    schedules,
    skills,
    spend,
    tasks,
    threads,
    tools,
    triggers,
    watchers,
    workflows,
)
from kernova_client.protocol.events import Event
from kernova_client.protocol.journal import JournalEntry, JournalType
from kernova_client.protocol.memory import ContextWindow


class Agents(Proxy):
    list = Remote(agents.LIST)
    remove = Remote(agents.REMOVE)


class Approvals(Proxy):
    list = Remote(approvals.LIST)
    decide = Remote(approvals.DECIDE)
    decide_unknown = Remote(approvals.DECIDE_UNKNOWN)


class Grants(Proxy):
    list = Remote(approvals.LIST_GRANTS)
    revoke = Remote(approvals.REVOKE_GRANT)


class Queue(Proxy):
    enqueue = Remote(tasks.ENQUEUE)
    list = Remote(tasks.LIST)
    stats = Remote(tasks.STATS)
    remove = Remote(tasks.REMOVE)
    cancel = Remote(runs.CANCEL)
    retry = Remote(runs.RETRY)
    dismiss = Remote(runs.DISMISS)


class Schedules(Proxy):
    define = Remote(schedules.DEFINE)
    list = Remote(schedules.LIST)
    remove = Remote(schedules.REMOVE)
    pause = Remote(schedules.PAUSE)
    resume = Remote(schedules.RESUME)
    fire = Remote(schedules.FIRE)
    preview = Remote(schedules.PREVIEW)
    history = Remote(schedules.HISTORY)


class Triggers(Proxy):
    define = Remote(triggers.DEFINE)
    list = Remote(triggers.LIST)
    remove = Remote(triggers.REMOVE)
    history = Remote(triggers.HISTORY)


class Watchers(Proxy):
    define = Remote(watchers.DEFINE)
    list = Remote(watchers.LIST)
    remove = Remote(watchers.REMOVE)
    history = Remote(watchers.HISTORY)


class Daemon(Proxy):
    ping = Remote(daemon.PING)
    status = Remote(daemon.STATUS)
    shutdown = Remote(daemon.SHUTDOWN)
    discover = Remote(daemon.DISCOVER)
    backup = Remote(operations.BACKUP)
    check = Remote(operations.CHECK)


class Config(Proxy):
    get = Remote(daemon.CONFIG)
    set = Remote(operations.SET_CONFIG)


class Apps(Proxy):
    list = Remote(apps.LIST)
    remove = Remote(apps.REMOVE)


class Events(Proxy):
    list = Remote(events.LIST)

    def __init__(self, client: Client, subscriptions: Subscriptions) -> None:
        super().__init__(client)
        self._subscriptions = subscriptions

    async def publish(
        self, type: str, data: object = None, *, owner: str | None = None, key: str | None = None
    ) -> Event:
        """Append an event of your own type, such as `deploy.completed`."""
        params = events.Publish(type, {} if data is None else to_json(data), owner=owner, key=key)
        return await self._client.call(events.PUBLISH, params)

    def subscribe(
        self,
        pattern: str,
        handler: Callable[[Event], object],
        *,
        after: int | None = None,
        owner: str | None = None,
    ) -> Subscription:
        """Call a handler with each matching event, from now or from `after`. `*` matches any characters."""
        return self._subscriptions.subscribe(pattern, handler, after, owner)


class Gateway(Proxy):
    status = Remote(gateway.STATUS)
    create_token = Remote(gateway.CREATE_TOKEN)
    list_tokens = Remote(gateway.LIST_TOKENS)
    revoke_token = Remote(gateway.REVOKE_TOKEN)


class Channels(Proxy):
    define = Remote(channels.DEFINE)
    list = Remote(channels.LIST)
    remove = Remote(channels.REMOVE)
    unsubscribe = Remote(channels.UNSUBSCRIBE)
    receive = Remote(channels.RECEIVE)
    send = Remote(channels.SEND)
    reply = Remote(channels.REPLY)
    command = Remote(channels.COMMAND)
    pair = Remote(channels.PAIR)
    unpair = Remote(channels.UNPAIR)
    senders = Remote(channels.SENDERS)


# A file is read whole and sent in one message, so this is far above what any daemon accepts by default.
_MAX_FILE_BYTES = 2**27


class Memory(Proxy):
    remember = Remote(memory.REMEMBER)
    recall = Remote(memory.RECALL)
    list = Remote(memory.LIST)
    get = Remote(memory.GET)
    forget = Remote(memory.FORGET)
    pin = Remote(memory.PIN)
    restore = Remote(memory.RESTORE)
    promote = Remote(memory.PROMOTE)
    stats = Remote(memory.STATS)
    context = Remote(memory.CONTEXT)
    decay = Remote(memory.DECAY)
    cleanup = Remote(memory.CLEANUP)
    consolidate = Remote(memory.CONSOLIDATE)
    constitution = Remote(memory.CONSTITUTION)

    def format_context_for_prompt(self, context: ContextWindow) -> str:
        """The result of `context` as Markdown, as an agent is shown it. This makes no call."""
        return memory.format_context(context)


class Threads(Proxy):
    add_message = Remote(threads.ADD_MESSAGE)
    get_context = Remote(threads.GET_CONTEXT)
    messages = Remote(threads.MESSAGES)
    send = Remote(threads.SEND)
    follow = Remote(threads.FOLLOW)
    list = Remote(threads.LIST)
    remove = Remote(threads.REMOVE)


class Rag(Proxy):
    ingest = Remote(rag.INGEST)
    query = Remote(rag.QUERY)
    list = Remote(rag.LIST)
    remove = Remote(rag.REMOVE)

    async def ingest_files(
        self,
        *paths: str | os.PathLike[str],
        owner: str | None = None,
        shared: bool = False,
        on_progress: Callable[[int, int], object] | None = None,
    ) -> IngestReport:
        """Ingest files and folders, each file under its absolute path, and report those that were refused.

        `on_progress` is told how many files are done, and of how many.
        """
        report = IngestReport()
        roots = [Path(os.path.abspath(Path(path).expanduser())) for path in paths]  # noqa: PTH100
        files = await asyncio.to_thread(files_in, roots, report.skipped)
        for done, file in enumerate(files):
            if on_progress:
                on_progress(done, len(files))
            try:
                data = await asyncio.to_thread(read_file, file, _MAX_FILE_BYTES)
                report.documents.append(
                    await self.ingest(source=str(file), data=data, owner=owner, shared=shared)
                )
            except (rag.UnreadableDocument, LimitExceeded) as error:
                report.skipped.append(Skipped(shown(file), error.message))
        if on_progress:
            on_progress(len(files), len(files))
        return report


class Journal(Proxy):
    add = Remote(journal.ADD)
    list = Remote(journal.LIST)
    search = Remote(journal.SEARCH)
    reflect = Remote(journal.REFLECT)
    start_session = Remote(journal.START_SESSION)
    end_session = Remote(journal.END_SESSION)

    async def thought(self, content: str, **options: Any) -> JournalEntry:
        return await self._add("thought", content, **options)

    async def observation(self, content: str, **options: Any) -> JournalEntry:
        return await self._add("observation", content, **options)

    async def decision(self, content: str, confidence: float | None = None, **options: Any) -> JournalEntry:
        return await self._add("decision", content, confidence=confidence, **options)

    async def action(
        self,
        content: str,
        tool_id: str | None = None,
        input: object = None,
        output: object = None,
        duration_ms: int | None = None,
        **options: Any,
    ) -> JournalEntry:
        """For something done outside Kernova: its own tool calls are in the journal already."""
        details = {"toolId": tool_id, "input": input, "output": output, "durationMs": duration_ms}
        metadata = {name: value for name, value in details.items() if value is not None}
        return await self._add("action", content, metadata=metadata | options.pop("metadata", {}), **options)

    async def error(self, content: str, **options: Any) -> JournalEntry:
        return await self._add("error", content, **options)

    async def milestone(self, content: str, **options: Any) -> JournalEntry:
        return await self._add("milestone", content, **options)

    async def _add(self, kind: JournalType, content: str, **options: Any) -> JournalEntry:
        return await self._client.call(
            journal.ADD, build(journal.AddJournalEntry, content=content, type=kind, **options)
        )


class Owners(Proxy):
    update = Remote(owners.UPDATE)
    list = Remote(erasure.LIST)
    export = Remote(erasure.EXPORT)
    remove = Remote(erasure.REMOVE)


class Providers(Proxy):
    list = Remote(models.LIST)
    remove = Remote(models.REMOVE)


class Spend(Proxy):
    list = Remote(spend.LIST)


class Plugins(Proxy):
    list = Remote(plugins.LIST)


class Processes(Proxy):
    get = Remote(processes.GET)
    list = Remote(processes.LIST)
    suspend = Remote(processes.SUSPEND)
    resume = Remote(processes.RESUME)
    kill = Remote(processes.KILL)


class Runs(Proxy):
    get = Remote(runs.GET)
    list = Remote(runs.LIST)
    prompt = Remote(runs.PROMPT)
    wait = Remote(runs.WAIT)
    cancel = Remote(runs.CANCEL)
    retry = Remote(runs.RETRY)
    dismiss = Remote(runs.DISMISS)
    fork = Remote(runs.FORK)
    signal = Remote(durable.SIGNAL)
    held = Remote(operations.HELD)
    release = Remote(operations.RELEASE)


class Skills(Proxy):
    list = Remote(skills.LIST)
    read = Remote(skills.READ)


class Tools(Proxy):
    list = Remote(tools.LIST)
    invoke = Remote(tools.INVOKE)
    remove = Remote(tools.REMOVE)


class Workflows(Proxy):
    define = Remote(workflows.DEFINE)
    list = Remote(workflows.LIST)
    remove = Remote(workflows.REMOVE)
    run = Remote(workflows.RUN)
    start = Remote(workflows.START)
    get = Remote(workflows.GET)


class Attachments(Proxy):
    get = Remote(messages.GET_ATTACHMENT)


class Kernel:
    """The daemon's whole RPC interface, with snake_case keywords."""

    def __init__(self, client: Client, subscriptions: Subscriptions) -> None:
        self.agents = Agents(client)
        self.approvals = Approvals(client)
        self.apps = Apps(client)
        self.attachments = Attachments(client)
        self.channels = Channels(client)
        self.config = Config(client)
        self.daemon = Daemon(client)
        self.events = Events(client, subscriptions)
        self.gateway = Gateway(client)
        self.grants = Grants(client)
        self.journal = Journal(client)
        self.memory = Memory(client)
        self.owners = Owners(client)
        self.plugins = Plugins(client)
        self.processes = Processes(client)
        self.providers = Providers(client)
        self.queue = Queue(client)
        self.rag = Rag(client)
        self.runs = Runs(client)
        self.schedules = Schedules(client)
        self.skills = Skills(client)
        self.spend = Spend(client)
        self.threads = Threads(client)
        self.tools = Tools(client)
        self.triggers = Triggers(client)
        self.watchers = Watchers(client)
        self.workflows = Workflows(client)
