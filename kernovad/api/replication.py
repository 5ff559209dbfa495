"""Which calls wait for the replica, and which are refused without it."""

from typing import Any

from kernova_client._app_names import scoped_key
from kernova_client.errors import ReplicaUnavailable
from kernova_client.protocol.base import AnyMethod, Keyed, Params, Starting
from kernovad.api.caller import Caller, Function
from kernovad.engine import runs
from kernovad.store import Reader, Store

# A call that stores or starts something takes a key. These take none, but store something or give a run's end.
_UNKEYED = {"applet.save", "handler.poll", "handler.replayed", "process.save", "process.start"}
_UNKEYED |= {"owner.remove", "owner.update", "intent.result", "run.wait"}
# Nobody is asked about an approval that could be lost with the machine, and then be asked for again.
_UNKEYED |= {"approval.claim"}
_NEVER_WAITING = {"run.progress"}
# By the last word of a method's name. An outage must not keep anyone from stopping work, taking access away, erasing
# or reading, nor keep a program from connecting.
_ALWAYS_ALLOWED = {
    *("cancel", "kill", "pause", "suspend", "dismiss"),
    *("revoke", "unpair", "unsubscribe", "remove", "forget"),
    *("result", "wait", "claim", "define", "declare", "subscribe"),
}


def with_replica(store: Store, method: AnyMethod, function: Function) -> Function:
    """The function that answers a method, made to reply only once the replica has what the call stored."""
    replica = store.replica
    is_keyed = isinstance(method.params, type) and issubclass(method.params, Keyed)
    if replica is None or method.name in _NEVER_WAITING or not (is_keyed or method.name in _UNKEYED):
        return function
    is_always_allowed = method.name.rpartition(".")[2] in _ALWAYS_ALLOWED

    async def replicated(caller: Caller, params: Params) -> Any:
        # A call from inside a handler is part of work that was accepted, so it waits, and is never refused.
        if not (is_always_allowed or params.parent):
            try:
                await replica.admit()
            except ReplicaUnavailable:
                # The error says that nothing was stored, which of a call that is sent again may be untrue.
                if not _is_repeat(store.reader, caller, method, params):
                    raise
        result = await function(caller, params)
        await replica.confirm(only_if_available=is_always_allowed and not params.parent)
        return result

    return replicated


def _is_repeat(db: Reader, caller: Caller, method: AnyMethod, params: Params) -> bool:
    run_id, owner, key = getattr(params, "run_id", None), caller.owner, caller.key
    if isinstance(params, Starting) and run_id and runs.get(db, run_id):
        return True
    if key is None:
        return False
    has_run = any(runs.by_key(db, owner, each) for each in (key, scoped_key(method.name, caller.app, key)))
    return has_run or bool(db.one("SELECT 1 FROM calls WHERE owner = ? AND key = ?", (owner, key)))
