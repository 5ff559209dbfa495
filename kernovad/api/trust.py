"""What a token's role rules out, beyond the least role of each method."""

from collections.abc import Callable
from typing import Any, TypeVar

from kernova_client.errors import Forbidden
from kernova_client.protocol import channels, daemon, events, handlers
from kernova_client.protocol.base import AnyMethod, Callback, Params, Starting, run_id_for
from kernovad.auth import Identity
from kernovad.engine import Run, runs, steps
from kernovad.handlers import Peer
from kernovad.store import Reader, load

T = TypeVar("T")

_OPERATORS_OPTIONS = ("model", "instructions", "middleware")

# What a worker may call from outside any handler. Those that concern a handler check its token themselves.
_HOUSEKEEPING = {
    method.name
    for method in (
        *(daemon.PING, daemon.DISCOVER, daemon.HELLO, daemon.GOODBYE),
        *(handlers.OFFER, handlers.WITHDRAW, handlers.REPORT, channels.RECEIVE),
    )
}


class Guest(Peer):
    """A client that is no admin."""

    def __init__(self, identity: Identity, send: Callable[[bytes], None]) -> None:
        super().__init__(identity, send)
        self.open_calls: set[str] = set()

    def notify(self, callback: Callback[T], params: T) -> None:
        # Notices are for whoever runs the daemon: they name its folders and its models.
        if callback.name != daemon.NOTICE.name:
            super().notify(callback, params)

    def request(self, callback: Callback[T], params: T) -> Any:
        reply = super().request(callback, params)
        if isinstance(params, handlers.Invoke):
            self.open_calls.add(params.call_id)
            reply.add_done_callback(lambda _: self.open_calls.discard(params.call_id))
        return reply


def confine(db: Reader, peer: Peer, method: AnyMethod, params: Params) -> Run | None:
    """Refuse what a user or a worker may not do. Return the run from inside which a worker calls."""
    identity = peer.identity
    if identity.app is not None:
        # A client names itself before it can know its token's app.
        if params.app not in (None, identity.app) and method is not daemon.HELLO:
            raise Forbidden(f"This token is for the app `{identity.app}`. Leave `app` out.")
        params.app = identity.app
    if identity.role == "user":
        if params.parent:
            raise Forbidden(
                "A user serves no handlers, so it makes no calls from inside one. Leave `parent` out."
            )
        for option in _OPERATORS_OPTIONS:
            if getattr(params, option, None) not in (None, False):
                raise Forbidden(f"A user's asks go to each agent as it was defined. Leave `{option}` out.")
        return None
    if method.name in _HOUSEKEEPING:
        params.parent = None
        return None
    if method is events.SUBSCRIBE:
        raise Forbidden("A worker cannot subscribe, since the subscription would outlast its handler.")

    about = getattr(params, "call_id", "")
    call_id = params.parent.call_id if params.parent else about
    run_id = call_id.partition("#")[0]
    is_consistent = about in ("", call_id) and (params.parent is None or params.parent.run_id == run_id)
    if not (is_consistent and _is_serving(db, peer, call_id)):
        raise Forbidden(f"A worker may call {method.name} only from inside a handler that it is running.")
    return runs.require(db, run_id)


def own_run_id(db: Reader, owner: str, params: Params) -> None:
    """Keep the run ids that a guest chooses apart from everyone else's, so it can neither probe nor take them."""

    def is_own(run_id: str) -> bool:
        run = runs.get(db, run_id)
        return run is not None and run.owner == owner

    chosen = getattr(params, "run_id", None)
    if chosen is None or is_own(chosen):
        return
    if isinstance(params, Starting):
        params.run_id = run_id_for(owner, params.key or chosen)
    elif is_own(run_id_for(owner, chosen)):
        setattr(params, "run_id", run_id_for(owner, chosen))  # noqa: B010


def was_asked(db: Reader, peer: Peer, call_id: str) -> steps.Record | None:
    """The step for which this client's process was invoked, on this connection or an earlier one."""
    run_id, _, key = call_id.partition("#")
    record = steps.get(db, run_id, key)
    note = load(record.note) if record else None
    is_keeper = peer.instance_id and isinstance(note, dict) and note.get("keeper") == peer.instance_id
    return record if is_keeper else None


def _is_serving(db: Reader, peer: Peer, call_id: str) -> bool:
    if not isinstance(peer, Guest):
        return False
    record = was_asked(db, peer, call_id)
    if call_id not in peer.open_calls and not (record and record.status == "started"):
        return False
    run = runs.get(db, call_id.partition("#")[0])
    return run is not None and run.ended_at is None
