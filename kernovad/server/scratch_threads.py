"""An OpenAI client sends its whole conversation each time. A thread holds it for just that one run."""

import hashlib

from kernova_client.protocol.messages import Message
from kernovad.engine import Run
from kernovad.kinds.ask import ASK, AskInput
from kernovad.store import Tx, dump, load
from kernovad.threads import threads

_PREFIX = "chat-completion/"


def scratch_thread(request_key: str, history: list[Message]) -> str:
    """A name that a repeated request arrives at again, and a different request does not."""
    return _PREFIX + hashlib.sha256(dump([ascii(request_key), history]).encode()).hexdigest()[:32]


def drop_scratch_thread(tx: Tx, run: Run) -> None:
    """A run that did not complete keeps its thread, for `run.retry`, until retention removes both."""
    if run.kind == ASK.kind and run.status == "completed" and not run.parent_id and _PREFIX in run.input:
        name = load(run.input, AskInput).thread_id or ""
        if name.startswith(_PREFIX):
            threads.remove(tx, run.owner, name)
