"""The messages between a home daemon and a Temporal worker. Both run one version, so the format may change."""

import msgspec
from msgspec import Struct

from kernova_client.protocol.base import Failure
from kernovad.models.request import Completion, ModelRequest
from kernovad.readers import values

PATH = "/worker"
"""A WebSocket that sends `Welcome` and stays open. Each job opens another, below this path."""

MODEL_CALL = "model.request"
EMBED = "memory.embed"
READ = "document.read"

COMPUTE_SLOTS = 2
"""How many batches and documents a worker takes at once, besides its model calls."""


def models_queue(prefix: str) -> str:
    return f"{prefix}-models"


def compute_queue(prefix: str) -> str:
    return f"{prefix}-compute"


class Welcome(Struct):
    namespace: str
    queue_prefix: str


class CallModel(Struct, tag=True):
    request: ModelRequest
    wants_text: bool
    wants_reasoning: bool


class Embed(Struct, tag=True):
    setting: str | None
    """The home daemon's `memory.embedder`."""
    embedder: str
    """The name of one of the embedders that the setting gives."""
    texts: list[str]


class Read(Struct, tag=True):
    job: values.Job


class Text(Struct, tag=True):
    text: str


class Reasoning(Struct, tag=True):
    text: str


class Completed(Struct, tag=True):
    completion: Completion


class Embedded(Struct, tag=True):
    vectors: list[bytes]


class Failed(Struct, tag=True):
    failure: Failure


class Declined(Struct, tag=True):
    """The home daemon is to do the job itself."""


Request = CallModel | Embed | Read
Report = Text | Reasoning | Completed | Embedded | values.Progress | values.Reading | Failed | Declined

decode_request = msgspec.json.Decoder(Request).decode
decode_report = msgspec.json.Decoder(Report).decode
