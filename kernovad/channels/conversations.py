"""The `conversations` table: the threads that are chats, and the way back to each."""

from typing import NamedTuple

from msgspec import structs

from kernova_client.protocol.base import DEFAULT
from kernova_client.protocol.messages import Message
from kernovad.channels import pairing, programs
from kernovad.channels.adapter import Destination
from kernovad.channels.programs import MESSAGE, Received
from kernovad.engine import Run, RunOptions, runs, start, steps
from kernovad.events.log import between
from kernovad.kinds.ask import ASK, AskInput
from kernovad.kinds.send import SEND, Outgoing
from kernovad.store import Reader, Row, Tx, dump, load
from kernovad.threads import threads
from kernovad.threads.history import History

_SELECT = "SELECT owner, thread_id, address, route, sender FROM conversations"
_RECENT_MESSAGES = 20
_OPENING = "[You began this conversation, with the message that follows.]"


class Conversation(NamedTuple):
    owner: str
    thread_id: str | None
    address: str
    route: dict[str, str]
    sender: str | None
    """The one person in it. None in a room."""

    @property
    def channel(self) -> str:
        return self.address.partition(":")[0]

    def message(self, content: str, *, is_aside: bool = False) -> Outgoing:
        return Outgoing(
            self.address,
            content,
            route=self.route,
            markdown=True,
            thread_id=self.thread_id,
            is_aside=is_aside,
        )


def of_message(received: Received) -> Conversation:
    message = received.message
    sender = None if received.in_room else message.sender
    return Conversation(
        message.owner, message.thread_id, f"{message.channel}:{message.reply_to}", received.route, sender
    )


def save(tx: Tx, conversation: Conversation) -> None:
    row = (*conversation._replace(route=dump(conversation.route)), tx.now)  # type: ignore[arg-type]
    tx.execute("REPLACE INTO conversations VALUES (?, ?, ?, ?, ?, ?)", row)


def find(db: Reader, owner: str, thread_id: str | None) -> Conversation | None:
    return _latest(db, "owner = ? AND thread_id = ?", (owner, thread_id))


def of_operator(db: Reader) -> Conversation | None:
    """The direct chat in which someone who is paired as `default` last wrote."""
    rows = db.all(f"{_SELECT} WHERE owner = ? AND sender IS NOT NULL ORDER BY updated_at DESC", (DEFAULT,))
    chats = map(_conversation, rows)
    return next((each for each in chats if pairing.is_operator(db, each.channel, each.sender)), None)


def with_sender(db: Reader, channel: str, sender: str) -> Conversation:
    """A sender's direct chat, whether or not they have written in it yet."""
    owner = pairing.owner_of(db, channel, sender)
    found = _latest(db, "owner = ? AND sender = ? AND address LIKE ? || ':%'", (owner, sender, channel))
    return found or Conversation(owner, None, f"{channel}:{sender}", {}, sender)


def thread_of(db: Reader, run: Run) -> str | None:
    """The thread that a run works for: that of its outermost ask, or the one in which it was scheduled."""
    asks = (load(each.input, AskInput) for each in reversed(runs.lineage(db, run)) if each.kind == ASK.kind)
    named = (ask.thread_id or ask.metadata.get("scheduledIn") for ask in asks)
    return next((each for each in named if isinstance(each, str)), None)


def of_run(db: Reader, run: Run) -> Conversation | None:
    """The chat that asked for a run's work. What a trigger merely does about a message belongs to no chat."""
    if found := message_behind(db, run):
        handling, received = found
        if received.two_way and run.root_id in (handling.id, started_by(db, handling)):
            return of_message(received)
    return find(db, run.owner, thread_of(db, run))


def message_behind(db: Reader, run: Run) -> tuple[Run, Received] | None:
    """The message whose event led to a run, with the run that handles it."""
    seq = run.caused_by
    causes = between(db, seq - 1, seq, "channel.*", None) if seq else []
    found = [each for each in causes if each.type.startswith(("channel.message.", programs.DEFERRED_EVENT))]
    handling = runs.get(db, found[0].run_id or "") if found else None
    return (handling, load(handling.input, Received)) if handling and handling.kind == MESSAGE.kind else None


def started_by(db: Reader, handling: Run) -> str | None:
    """The id of the ask that answers a message."""
    started = steps.get(db, handling.id, programs.START_KEY)
    return load(started.result) if started else None


def send(tx: Tx, outgoing: Outgoing, options: RunOptions) -> str:
    channel = outgoing.address.partition(":")[0]
    return start(tx, SEND, outgoing, structs.replace(options, name=channel, background=True))


def record_sent(tx: Tx, history: History, run: Run, destination: Destination | None) -> None:
    """Add a message that has gone out to its conversation's thread, so that the model knows what was said."""
    outgoing = load(run.input, Outgoing)
    conversation = _recipient_of(tx, outgoing, destination)
    if conversation is None or conversation.thread_id is None:
        return
    thread = threads.find(tx, conversation.owner, conversation.thread_id)
    recent = tx.all(
        "SELECT body ->> 'content' FROM messages WHERE thread = ? ORDER BY id DESC LIMIT ?",
        (thread, _RECENT_MESSAGES),
    )
    # A handler may have passed on the answer of an ask on this very thread.
    if outgoing.in_reply_to and (outgoing.content,) in recent:
        return
    content = "\n".join([outgoing.content, *(f"[Attached: {each.name}]" for each in outgoing.attachments)])
    opening = [] if recent else [Message("user", _OPENING)]
    thread = history.add(
        tx, conversation.owner, conversation.thread_id, [*opening, Message("assistant", content)]
    )
    if run.exposed:
        tx.execute("UPDATE threads SET exposed = 1 WHERE id = ?", (thread,))


def _recipient_of(db: Reader, outgoing: Outgoing, destination: Destination | None) -> Conversation | None:
    channel = outgoing.address.partition(":")[0]
    if outgoing.thread_id:
        return _latest(db, "address = ? AND thread_id = ?", (outgoing.address, outgoing.thread_id))
    if destination is None:
        return _latest(db, "address = ?", (outgoing.address,))
    thread_id = f"{channel}:{destination.conversation}"
    if destination.room:
        owner = pairing.room_owner(channel, destination.room)
    elif sender := destination.sender:
        owner = pairing.owner_of(db, channel, sender)
    else:
        return _latest(db, "address = ? AND thread_id = ?", (outgoing.address, thread_id))
    return Conversation(owner, thread_id, outgoing.address, {}, destination.sender)


def _latest(db: Reader, condition: str, bindings: Row) -> Conversation | None:
    row = db.one(f"{_SELECT} WHERE {condition} ORDER BY updated_at DESC LIMIT 1", bindings)
    return _conversation(row) if row else None


def _conversation(row: Row) -> Conversation:
    owner, thread_id, address, route, sender = row
    return Conversation(owner, thread_id, address, load(route, dict[str, str]), sender)
