"""The wire format: one module for each group of RPC methods, holding its structs and its `Method`s.

The table that they add up to drives dispatch, roles, the client's types, `rpc.discover`, `schemas/`
and the RPC reference.
"""

import importlib
import pkgutil
from typing import Any

from kernova_client.protocol.base import AnyMethod, Callback, Method


def method_table() -> dict[str, AnyMethod]:
    """Every method that the daemon serves, by name."""
    return _collect(Method)


def callback_table() -> dict[str, Callback[Any]]:
    """Everything that the daemon sends unasked, by name."""
    return _collect(Callback)


def _collect(row_type: type[Any]) -> dict[str, Any]:
    modules = [importlib.import_module(info.name) for info in pkgutil.iter_modules(__path__, f"{__name__}.")]
    rows = (value for module in modules for value in vars(module).values() if isinstance(value, row_type))
    return {row.name: row for row in sorted(rows, key=lambda row: row.name)}
