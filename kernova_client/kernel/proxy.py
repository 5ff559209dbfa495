"""A proxy's methods take their signatures from the method table, so the two cannot drift."""

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from kernova_client._wire import build
from kernova_client.protocol.base import Method

if TYPE_CHECKING:
    from kernova_client.app import Kernova

P = ParamSpec("P")
R = TypeVar("R")


class Proxy:
    def __init__(self, app: "Kernova") -> None:
        self._app = app


class Remote(Generic[P, R]):
    """An RPC method as a proxy's method, with its parameters as snake_case keywords."""

    def __init__(self, method: Method[P, Any, R]) -> None:
        self._method = method
        self.__doc__ = method.summary

    def __get__(self, proxy: Proxy, _owner: object = None) -> Callable[P, Coroutine[Any, Any, R]]:
        method = self._method

        async def call(*args: P.args, **kwargs: P.kwargs) -> R:
            return await proxy._app._call(method, build(method.params, *args, **kwargs))

        call.__doc__ = method.summary
        return call
