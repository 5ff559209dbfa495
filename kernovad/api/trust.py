"""The limits on `user` and `worker` tokens, beyond the minimum role that each method requires."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from kernova_client.errors import Forbidden, NotFound
from kernova_client.protocol import agent_runs, channels, daemon, events, handlers
from kernova_client.protocol.agents import ToolPolicy
from kernova_client.protocol.base import AnyMethod, Callback, Listing, Params, Starting, run_id_for
from kernovad.agents.catalog import AGENTS, ancestor_asks, built_in_assistant
from kernovad.api.user_view import started_by
from kernovad.auth import Identity
from kernovad.engine import Run, runs, steps
from kernovad.handlers import Peer
from kernovad.kinds.ask import ASK
from kernovad.kinds.workflow import PLAN
from kernovad.store import Reader, load

T = TypeVar("T")

_ADMIN_ONLY_OPTIONS = ("model", "instructions", "model_settings", "middleware")

# These compute, or act on the owner's own memory, so they give a user nothing that its token lacks.
_COMPUTING_TOOLS = ["date-time", "json-parse", "math-eval", "regex-match"]
_MEMORY_TOOLS = ["remember", "recall", "forget", "search_documents", "search_threads"]

# What a worker may call from outside any handler. Those that concern a handler check its token themselves.
_ALLOWED_OUTSIDE_HANDLERS = {
    method.name
    for method in (
        *(daemon.PING, daemon.DISCOVER, daemon.HELLO, daemon.GOODBYE),
        *(handlers.OFFER, handlers.WITHDRAW, handlers.REPORT, channels.RECEIVE, agent_runs.HOLD_MIDDLEWARE),
    )
}


class TokenPeer(Peer):
    """A client whose token is a user's or a worker's."""

    def __init__(self, identity: Identity, send: Callable[[bytes], None]) -> None:
        super().__init__(identity, send)
        self.open_calls: set[str] = set()

    def notify(self, callback: Callback[T], params: T) -> None:
        # Only admins get notices, which name the daemon's folders and models.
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
        for option in _ADMIN_ONLY_OPTIONS:
            if getattr(params, option, None) not in (None, False):
                raise Forbidden(f"A user's asks go to each agent as it was defined. Leave `{option}` out.")
        return None
    if method.name in _ALLOWED_OUTSIDE_HANDLERS:
        params.parent = None
        return None
    if method is events.SUBSCRIBE:
        raise Forbidden("A worker cannot subscribe, since the subscription would outlast its handler.")

    target_call_id = getattr(params, "call_id", "")
    call_id = params.parent.call_id if params.parent else target_call_id
    run_id = call_id.partition("#")[0]
    is_consistent = target_call_id in ("", call_id) and (
        params.parent is None or params.parent.run_id == run_id
    )
    if not (is_consistent and _is_serving(db, peer, call_id)):
        raise Forbidden(f"A worker may call {method.name} only from inside a handler that it is running.")
    return runs.require(db, run_id)


def resolve_run_id(db: Reader, identity: Identity, owner: str, params: Params) -> None:
    """Keep the run ids that a token chooses apart from everyone else's, so it can neither probe nor take them."""

    def is_own(run_id: str) -> bool:
        run = runs.get(db, run_id)
        return (
            started_by(identity, run) if identity.role == "user" else run is not None and run.owner == owner
        )

    chosen = getattr(params, "run_id", None)
    if chosen is None or is_own(chosen):
        return
    if isinstance(params, Starting):
        params.run_id = run_id_for(owner, params.key or chosen)
    elif is_own(run_id_for(owner, chosen)):
        setattr(params, "run_id", run_id_for(owner, chosen))  # noqa: B010
    elif identity.role == "user" and not isinstance(params, Listing):
        raise NotFound(f"There is no run `{chosen}`. See run.list.")


def require_defined_agent(db: Reader, identity: Identity, run: Run) -> None:
    """A user's token that is for one app reaches only the agents which that app has defined."""
    if identity.app and run.kind in (ASK.kind, PLAN.kind) and not AGENTS.get(db, identity.app, run.name):
        raise NotFound(
            f"The app `{identity.app}` has no agent named `{run.name}`, and its users reach no other. "
            "Name one of its agents."
        )


def user_policies(db: Reader, run: Run) -> Iterator[ToolPolicy]:
    """The built-in assistant has every tool. When a user's token asks it, it keeps only the harmless ones."""
    if run.guest and runs.require(db, run.root_id).user_app is not None:
        asks = list(ancestor_asks(db, run))
        if asks and asks[-1][1] == built_in_assistant(asks[-1][1].app):
            yield ToolPolicy(allow=_COMPUTING_TOOLS + _MEMORY_TOOLS)


def not_public(kind: str, name: str) -> Forbidden:
    """The same refusal whether or not it exists, so that a user cannot learn the names of the others."""
    return Forbidden(
        f"A user may start only a {kind} that is defined with `public=True`, and `{name}` is not."
    )


def was_asked(db: Reader, peer: Peer, call_id: str) -> steps.Record | None:
    """The step for which this client's process was invoked, on this connection or an earlier one."""
    run_id, _, key = call_id.partition("#")
    record = steps.get(db, run_id, key)
    note = load(record.note) if record else None
    is_keeper = peer.instance_id and isinstance(note, dict) and note.get("keeper") == peer.instance_id
    return record if is_keeper else None


def _is_serving(db: Reader, peer: Peer, call_id: str) -> bool:
    if not isinstance(peer, TokenPeer):
        return False
    record = was_asked(db, peer, call_id)
    if call_id not in peer.open_calls and not (record and record.status == "started"):
        return False
    run = runs.get(db, call_id.partition("#")[0])
    return run is not None and run.ended_at is None
