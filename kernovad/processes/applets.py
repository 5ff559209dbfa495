"""Web Applets: processes whose code is a web page. The browser that shows one hosts it."""

from msgspec import structs

from kernova_client.protocol.processes import APPLET, Snapshot, Window
from kernova_client.protocol.tools import Tool
from kernovad.engine import Run, RunOptions, start
from kernovad.handlers import Handler
from kernovad.kinds.process import PROCESS, ProcessInput
from kernovad.processes import table
from kernovad.store import Tx
from kernovad.threads import threads

OPEN_APPLET = Tool(
    name="open_applet",
    description="Open a Web Applet in a window beside the chat. Once it has loaded, its actions become your tools.",
    parameters={
        "type": "object",
        "properties": {"url": {"type": "string", "pattern": r"^https?://\S+$", "maxLength": 8192}},
        "required": ["url"],
        "additionalProperties": False,
    },
    source="process",
    # The browser fetches the address, so a model could carry data out in it.
    requires_approval=True,
)


def handler_of(process: table.Process) -> Handler:
    """Each applet has a handler of its own, which the one page that shows it offers."""
    return Handler(process.run.app, "applet", process.id)


def start_applet(tx: Tx, url: str, thread_id: str, options: RunOptions, *, ask_id: str | None = None) -> str:
    input = ProcessInput(
        type=APPLET, tool=OPEN_APPLET.name, arguments={"url": url}, call_id="", thread_id=thread_id
    )
    id = start(tx, PROCESS, input, structs.replace(options, name=APPLET))
    snapshot = Snapshot(description=f"The Web Applet at {url} has not loaded yet.", window=Window(url=url))
    thread = threads.ensure(tx, options.owner, thread_id)
    table.insert(tx, id, ask_id, thread, snapshot)
    # Its data and the descriptions of its actions are text from outside, and go into the thread's prompts.
    tx.execute("UPDATE threads SET exposed = 1 WHERE id = ?", (thread,))
    return id


def start_for_agent(tx: Tx, url: str, thread_id: str, ask: Run, call_id: str) -> str:
    """Start the applet of a tool call. If the call is made again, it gets the same one."""
    id = table.id_for_call(ask.owner, call_id)
    options = RunOptions(run_id=id, owner=ask.owner, app=ask.app, parent=ask, follows=ask)
    return id if table.get(tx, id) else start_applet(tx, url, thread_id, options, ask_id=ask.id)


def save_applet(tx: Tx, process: table.Process, snapshot: Snapshot) -> None:
    """Store what a page reports. It may retitle the window, but not send it elsewhere."""
    window = Window(snapshot.window.title if snapshot.window else "", url=process.input.arguments["url"])
    table.save(tx, process.id, structs.replace(snapshot, window=window), None, "")
    tx.notify(table.CHANGED, process.id)
