"""The messages between the daemon and the embedded model's process."""

from msgspec import Struct


class Launch(Struct):
    model: str
    path: str
    api_key: str
    context_size: int
    threads: int


class Progress(Struct, tag=True):
    stage: str
    done: int
    total: int


class Ready(Struct, tag=True):
    address: str


class Failed(Struct, tag=True):
    message: str
    is_transient: bool


Report = Progress | Ready | Failed
