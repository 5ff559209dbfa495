"""`notify`."""

from typing import Literal

from kernovad.engine import emit_event
from kernovad.store import Tx
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.source import Call, Commit


class Notify(Arguments):
    """Send the user a notification."""

    message: str
    title: str = ""
    level: Literal["info", "warning", "error"] = "info"


async def _run(call: Call, notification: Notify) -> Commit:
    def publish(tx: Tx) -> str:
        emit_event(tx, call.run, "notification", notification)
        return "Sent."

    return Commit(publish)


NOTIFY = BuiltIn("notify", Notify, _run)
