"""The frames between a home daemon and a Temporal worker. Both run one version, so the format may change."""

import msgspec
from msgspec import Struct

from kernova_client.protocol.base import Failure
from kernovad.models.request import Completion, ModelRequest

PATH = "/worker"
"""A WebSocket that sends `Welcome` and stays open. Each model call opens another, below this path."""


class Welcome(Struct):
    namespace: str
    queue: str


class ModelCallRequest(Struct):
    request: ModelRequest
    wants_text: bool
    wants_reasoning: bool


class Text(Struct, tag=True):
    text: str


class Reasoning(Struct, tag=True):
    text: str


class Completed(Struct, tag=True):
    completion: Completion


class Failed(Struct, tag=True):
    failure: Failure


Report = Text | Reasoning | Completed | Failed

decode_report = msgspec.json.Decoder(Report).decode
