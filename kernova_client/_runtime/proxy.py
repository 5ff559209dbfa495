"""Typed proxies for RPC methods. Their signatures come from the protocol's definitions, so they always match."""

from collections.abc import Callable, Coroutine
from typing import Any, Generic, ParamSpec, TypeVar

from kernova_client._runtime.client import Client
from kernova_client._wire import build
from kernova_client.protocol.base import Method

P = ParamSpec("P")
R = TypeVar("R")


class Proxy:
    def __init__(self, client: Client) -> None:
        self._client = client


class Remote(Generic[P, R]):
    """An RPC method as a proxy's method, with its parameters as snake_case keywords."""

    def __init__(self, method: Method[P, Any, R]) -> None:
        self._method = method
        self.__doc__ = method.summary

    def __get__(self, proxy: Proxy, _owner: object = None) -> Callable[P, Coroutine[Any, Any, R]]:
        method = self._method

        async def call(*args: P.args, **kwargs: P.kwargs) -> R:
            return await proxy._client.call(method, build(method.params, *args, **kwargs))

        call.__doc__ = method.summary
        return call
