"""An outgoing message."""

from kernova_client.protocol.base import Value
from kernova_client.protocol.messages import Attachment
from kernovad.kinds import Program, preview

LANE = "sends"

SILENT = "[SILENT]"
"""The answer with which unattended work says that it has nothing to report."""


def is_silent(answer: str) -> bool:
    return answer.strip(" \n.*`'\"").upper() in (SILENT, "NO_REPLY")


class Outgoing(Value, omit_defaults=True):
    address: str
    """`channel:recipient`. The channel is looked up when the message is sent."""
    content: str
    subject: str | None = None
    in_reply_to: str | None = None
    """The id of the message that this answers."""
    route: dict[str, str] = {}
    """What the adapter noted of that message, to place the answer beside it."""
    approval_id: str | None = None
    """The approval that this asks a person to decide."""
    attachments: list[Attachment] = []
    markdown: bool = False
    """Whether it is put in the service's own formatting, or sent as it is written."""
    thread_id: str | None = None
    """The thread that it joins once it is sent. By default, that of the latest conversation at its address."""
    is_aside: bool = False
    """It is not added to a thread, because the thread has it already or the model does not need it."""


class Sent(Value):
    message_ids: list[str]
    """The service's id for each part of the message."""


SEND = Program(
    "send",
    Outgoing,
    Sent,
    event="channel.send",
    lane=lambda _: LANE,
    describe_input=lambda outgoing: {"address": outgoing.address, "content": preview(outgoing.content)},
    describe_output=lambda sent: {"messageIds": sent.message_ids},
)
