"""The daemon itself, and a client's connection to it."""

from datetime import datetime
from typing import Any

from kernova_client.protocol.base import Callback, Done, Method, Milliseconds, Name, Params, Role, Value


class Pong(Value):
    pong: bool = True


class Hello(Params, kw_only=True):
    instance_id: Name | None = None
    answers_checks: bool = False
    """It answers `handler.invoke` of the kinds `check-arguments` and `check-output`."""
    keeps_results: bool = False
    answers_pings: bool = False
    """It sends something, such as `ping`, in answer to `client.ping`."""
    settings: dict[str, Any] = {}
    variables: dict[str, str] = {}
    """The settings in its environment. One that the daemon does not share is refused, as in `settings`."""


class Welcome(Value):
    version: str
    pid: int
    """0 unless the caller is an admin."""
    auto_started: bool
    max_message_bytes: int
    max_nesting: int
    role: Role = "admin"
    owner: str | None = None
    """The owner that a user's token acts as."""
    max_values: int = 2**53
    database_id: str = ""
    """If this has changed since the last connection, as after a restore, do not send open calls again."""


class Farewell(Value):
    dormant: list[str]
    """Work that stops with an auto-started daemon, if this client was its last."""


class Problem(Value):
    """Something that drops, holds or strands work. It leaves the list by itself once its cause is gone."""

    code: str
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}"


class Status(Value):
    version: str
    pid: int
    data_dir: str
    started_at: datetime
    uptime_ms: int
    auto_started: bool
    healthy: bool
    problems: list[str]
    """Each of `problemDetails` as one line of text."""
    clients: int
    model: str | None
    runs: dict[str, int]
    """Unfinished runs, by status."""
    pending_approvals: int
    components: dict[str, Any] = {}
    problem_details: list[Problem] = []


class Shutdown(Params, kw_only=True):
    shutdown_timeout_ms: Milliseconds | None = None


class Notice(Value):
    topic: str
    message: str
    done: int | None = None
    total: int | None = None


class Stopping(Value):
    on_purpose: bool


class AdvanceClock(Params, kw_only=True):
    ms: Milliseconds


ADVANCE_CLOCK = Method(
    "daemon.advanceClock",
    AdvanceClock,
    Done,
    "admin",
    "For tests: move an ephemeral daemon's clock on, and wait for the work that falls due.",
)
PING = Method("ping", Params, Pong, "user", "Check that the daemon answers.")
DISCOVER = Method("rpc.discover", Params, dict[str, Any], "user", "Describe every method, as OpenRPC.")
HELLO = Method("client.hello", Hello, Welcome, "user", "Name this connection's app and process. Optional.")
GOODBYE = Method("client.goodbye", Params, Farewell, "user", "Say that this process will not come back.")
STATUS = Method("daemon.status", Params, Status, "admin", "Report health and load.")
SHUTDOWN = Method("daemon.shutdown", Shutdown, Done, "admin", "Drain, then exit.")
CONFIG = Method("config.get", Params, dict[str, Any], "admin", "Show the settings in force, without secrets.")

CLIENT_PING = Callback("client.ping", Params, "Sent to a client with open calls, if it has `answersPings`.")
NOTICE = Callback("daemon.notice", Notice, "Something for a person to read. Sent only after `client.hello`.")
STOPPING = Callback(
    "daemon.stopping", Stopping, "The daemon is about to exit. Sent only after `client.hello`."
)
