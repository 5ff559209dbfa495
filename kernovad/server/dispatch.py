"""From one decoded request to its reply, through jsonrpcserver."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, cast

from jsonrpcserver import JsonRpcError, Success
from jsonrpcserver.async_dispatcher import call
from jsonrpcserver.dispatcher import create_request, to_response
from jsonrpcserver.response import to_serializable

from kernova_client._wire import checked, error_object
from kernova_client.errors import InternalError, InvalidParams, InvalidRequest, KernovaError, MethodNotFound
from kernova_client.protocol.base import AnyMethod, Params
from kernovad.api.caller import Caller, Function, Origin, routes
from kernovad.api.replication import with_replica
from kernovad.auth import authorize
from kernovad.engine import Engine
from kernovad.handlers import Peer
from kernovad.store import Store
from kernovad.store.integrity import CORRUPTION

Json = dict[str, Any]
Gate = Callable[[Peer, AnyMethod, Params], Awaitable[None]]
_Endpoint = Callable[[Origin, object], Awaitable[Any]]

log = logging.getLogger(__name__)


def error_reply(error: KernovaError, id: object = None) -> Json:
    return {"jsonrpc": "2.0", "error": error_object(error), "id": id}


def invalid_request(detail: str) -> Json:
    return error_reply(InvalidRequest("Invalid Request", detail=detail))


def _request_error(request: object) -> str | None:
    if not isinstance(request, dict):
        return "A request must be an object."
    if request.get("jsonrpc") != "2.0":
        return '`jsonrpc` must be "2.0".'
    if not isinstance(request.get("method"), str):
        return "`method` must be a string."
    if not isinstance(request.get("params", {}), dict | list | None):
        return "`params` must be an object."
    if isinstance(request.get("id"), bool | dict | list):
        return "`id` must be a string, a number or null."
    return None


class _Table(dict[str, _Endpoint]):
    """jsonrpcserver's own reply to an unknown method lacks the code that all our errors carry."""

    def __missing__(self, name: str) -> _Endpoint:
        async def missing(_origin: Origin, _params: object) -> Any:
            detail = f"There is no method `{name}`. rpc.discover lists them all."
            raise JsonRpcError(**error_object(MethodNotFound("Method not found", detail=detail)))

        return missing


class Dispatcher:
    def __init__(
        self, store: Store, engine: Engine, apis: Iterable[object], gates: Sequence[Gate] = ()
    ) -> None:
        self._gates = gates
        self._store = store
        self._engine = engine
        self._table = _Table(
            (method.name, self._endpoint(method, with_replica(store, method, function)))
            for api in apis
            for method, function in routes(api)
        )

    async def dispatch(self, origin: Origin, request: Any) -> Json | None:
        """Answer one request, or return None for a notification.

        jsonrpcserver's entry points take batches. They reject a whole one for one bad member, and give even
        a lone request a task of its own, which delays its reply by three turns of the loop. They also check each
        call against its function's signature, which here is always the same.
        """
        if fault := _request_error(request):
            return invalid_request(fault)
        # Passed whole, since as keywords a caller's names could collide with the endpoint's own.
        request["params"] = [request.get("params")]
        parsed = create_request(request)
        result = await call(parsed, origin, self._table[parsed.method])
        return cast(Json, to_serializable(to_response(parsed, result))) if "id" in request else None

    async def catch_up(self) -> None:
        """Let the requests that have been received queue their writes, and wait for those if they are many."""
        await asyncio.sleep(0)
        await self._store.catch_up()

    def _endpoint(self, method: AnyMethod, function: Function) -> _Endpoint:
        async def endpoint(origin: Origin, given: object) -> Any:
            try:
                # First, so that a caller is not told how to correct a call that it may not make.
                authorize(origin.peer.identity, method, None)
                if given and isinstance(given, list):
                    raise InvalidParams("Invalid params: pass them by name, in an object.")
                params = checked(given or {}, method.params)
                for gate in self._gates:
                    await gate(origin.peer, method, params)
                caller = Caller(self._store, self._engine, origin, method, params)
                if params.parent:
                    origin.peer.note_call_within(params.parent.call_id)
                return Success(caller.shown(await function(caller, params)))
            except KernovaError as error:
                raise JsonRpcError(**error_object(error)) from None
            except CORRUPTION as error:
                raise JsonRpcError(**error_object(self._store.note_corruption(error))) from None
            except Exception:
                # jsonrpcserver would send the exception's text to the caller.
                log.exception("%s failed", method.name)
                fault = InternalError("The daemon met an unexpected error. Its log has the details.")
                raise JsonRpcError(**error_object(fault)) from None

        return endpoint
