"""The `prompts` table: how each model call's request was put together."""

from kernova_client.protocol.base import Value
from kernova_client.protocol.runs import BreakReason
from kernovad.store import Reader, Tx, dump, load


class Layout(Value, kw_only=True, omit_defaults=True):
    """Positions count the request's messages from 0, without its system message and before any are joined."""

    model: str
    system: str
    tools: str
    """These two are content hashes."""
    summary_through: int = 0
    """Which of the thread's summaries is shown."""
    after: int = 0
    through: int = 0
    """The ids between which the thread's messages are shown."""
    retry_prompts: dict[int, str] = {}
    """Why each earlier answer of the run was sent back, by the number of its model call."""
    cuts: dict[int, int] = {}
    """The most tokens for the message at each of these positions."""
    reasoning_from: int = 0
    """Messages before this position go without their reasoning and signatures."""
    is_held_to_schema: bool = False
    """No tools are offered, so calls and results are shown as text."""
    is_joined: bool = False
    """Consecutive messages of one role are sent as one."""
    length: int = 0
    checksum: int = 0
    """Of the messages, so that the next call can tell whether it begins with them."""
    break_reason: BreakReason | None = None


_LATEST = "SELECT layout FROM prompts WHERE run_id = {} ORDER BY number DESC, step DESC LIMIT 1"
_OF_RUN = _LATEST.format("?")
_OF_THREAD = _LATEST.format(
    "(SELECT run_id FROM messages WHERE thread = ? AND id <= ? AND run_id IS NOT NULL ORDER BY id DESC LIMIT 1)"
)


def save(tx: Tx, run_id: str, number: int, step: str, layout: Layout) -> None:
    """A step's last attempt replaces its earlier ones."""
    tx.execute("INSERT OR REPLACE INTO prompts VALUES (?, ?, ?, ?)", (run_id, number, step, dump(layout)))


def steps_of(db: Reader, run_id: str) -> list[tuple[int, str, Layout]]:
    rows = db.all("SELECT number, step, layout FROM prompts WHERE run_id = ? ORDER BY 1, 2", (run_id,))
    return [(number, step, load(layout, Layout)) for number, step, layout in rows]


def latest_of_run(db: Reader, run_id: str) -> Layout | None:
    layout: str | None = db.value(_OF_RUN, (run_id,))
    return load(layout, Layout)


def latest_of_thread(db: Reader, thread: int, through: int) -> Layout | None:
    """That of the last turn in the thread's history, unless its run is no longer kept."""
    layout: str | None = db.value(_OF_THREAD, (thread, through))
    return load(layout, Layout)
