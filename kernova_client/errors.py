"""Every error has a stable string code, the same on the wire and on its exception class."""

from typing import Any, ClassVar

_CLASSES: dict[str, type["KernovaError"]] = {}


class KernovaError(Exception):
    """The base of every error. `code` is stable; `data` holds whatever else is known."""

    code: str = "error"
    rpc_code: ClassVar[int] = -32000

    def __init__(self, message: str, /, **data: Any) -> None:
        super().__init__(message)
        self.message = message
        self.data = data

    def __init_subclass__(cls) -> None:
        _CLASSES.setdefault(cls.code, cls)


def error_for(code: str, message: str, data: dict[str, Any] | None = None) -> KernovaError:
    """The exception for a code. One that a newer daemon added becomes the base class."""
    error = _CLASSES.get(code, KernovaError)(message, **(data or {}))
    error.code = code
    return error


class ParseError(KernovaError):
    """The message is not JSON."""

    code = "parse_error"
    rpc_code = -32700


class InvalidRequest(KernovaError):
    """The message is not a JSON-RPC 2.0 request."""

    code = "invalid_request"
    rpc_code = -32600


class LimitExceeded(KernovaError):
    """The message is too large, too deeply nested, of too many values, or too long a batch."""

    code = "limit_exceeded"
    rpc_code = -32600


class MethodNotFound(KernovaError):
    """The daemon has no such method."""

    code = "method_not_found"
    rpc_code = -32601


class InvalidParams(KernovaError, ValueError):
    """A parameter is unknown, missing or ill-typed. `data.field` names it."""

    code = "invalid_params"
    rpc_code = -32602


class InternalError(KernovaError):
    """A fault in the daemon. Its log has the details."""

    code = "internal_error"
    rpc_code = -32603


class NotFound(KernovaError):
    """Nothing has that name or id, or the caller may not see it."""

    code = "not_found"


class Ambiguous(KernovaError):
    """Several apps define that name. `data.apps` lists them."""

    code = "ambiguous"


class Conflict(KernovaError):
    """An idempotency key was reused with other parameters, or the object's state does not allow the call."""

    code = "conflict"


class Forbidden(KernovaError):
    """The caller's role does not allow the call."""

    code = "forbidden"


class ConfigError(KernovaError):
    """A setting is unknown, has the wrong type, or differs from that of the running daemon."""

    code = "config_error"


class StorageError(KernovaError):
    """The database cannot be opened or written."""

    code = "storage_error"


class DatabaseCorrupt(StorageError):
    """The database file is damaged."""

    code = "database_corrupt"


class DatabaseChanged(KernovaError):
    """The daemon now serves another database, as after a restore. The call may or may not have taken effect."""

    code = "database_changed"


class ReplicaUnavailable(KernovaError):
    """The replica has been out of reach for 10 seconds, so new work is refused. Nothing was stored."""

    code = "replica_unavailable"


class CursorExpired(KernovaError):
    """Events after that cursor have been pruned."""

    code = "cursor_expired"


class AlreadyRunning(KernovaError):
    """Another daemon holds the data folder."""

    code = "already_running"


class DaemonUnavailable(KernovaError):
    """No daemon answers, or the app is closed."""

    code = "daemon_unavailable"


class EngineUnavailable(KernovaError):
    """The Temporal server cannot be reached. Accepted work waits for it."""

    code = "engine_unavailable"


class RunCancelled(KernovaError):
    """The run was cancelled."""

    code = "cancelled"


class TimedOut(KernovaError):
    """A run or a handler passed its time limit."""

    code = "timeout"


class CrashLoop(KernovaError):
    """The daemon died each time that it resumed this run."""

    code = "crash_loop"


class ReplayMismatch(KernovaError):
    """Code that was replayed made other calls than it had recorded."""

    code = "replay_mismatch"


class ChainLimit(KernovaError):
    """A chain of runs that start other runs became too deep or too large."""

    code = "chain_limit"


class HandlerFailed(KernovaError):
    """A handler raised an exception, or returned something that cannot be used, which sets `data.returned`."""

    code = "handler_failed"


class ToolInputValidationError(KernovaError):
    """A tool's arguments do not fit its schema. `data` holds the `schema`, and `errors` by field."""

    code = "invalid_arguments"

    @property
    def schema(self) -> dict[str, Any] | None:
        return self.data.get("schema")

    @property
    def errors(self) -> list[dict[str, str]]:
        """Each has a `field`, as a dotted path, and a `message`."""
        return list(self.data.get("errors", ()))


class ToolDenied(KernovaError):
    """A policy or an approver refused a tool call."""

    code = "tool_denied"


class OutcomeUnknown(KernovaError):
    """Work with a side effect was started, and nobody knows whether it took effect."""

    code = "outcome_unknown"


class ThreadDeadlock(KernovaError):
    """The ask would wait for a thread's lock that is held by the run that made it."""

    code = "thread_deadlock"


class ModelCallLimit(KernovaError):
    """The run used all its model calls without reaching an answer."""

    code = "model_call_limit"


class ModelError(KernovaError):
    """The model's server refused the request."""

    code = "model_error"


class ModelUnavailable(ModelError):
    """The model's server is down, overloaded, or broke off its reply."""

    code = "model_unavailable"


class ModelAuthError(ModelError):
    """The provider's API key is missing or wrong."""

    code = "model_auth"


class ModelNotConfigured(ModelError):
    """No usable model has been chosen."""

    code = "model_not_configured"


class StreamRestarted(KernovaError):
    """The model call was restarted, so the text already yielded must be discarded. The run continues."""

    code = "stream_restarted"

    @property
    def run_id(self) -> str:
        return str(self.data["runId"])
