"""The method table as an OpenRPC document."""

import functools
from typing import Any

import msgspec

from kernova_client.protocol import callback_table, method_table
from kernovad import __version__

Json = dict[str, Any]

_PREFIX = "#/components/schemas/"


@functools.cache
def openrpc_document() -> Json:
    methods, callbacks = method_table().values(), callback_table().values()
    types = [*(m.params for m in methods), *(m.result for m in methods), *(c.params for c in callbacks)]
    found, components = msgspec.json.schema_components(types, ref_template=_PREFIX + "{name}")
    schemas = dict(zip(types, found, strict=True))

    def by_name(params: Any) -> list[Json]:
        struct = components[schemas[params]["$ref"].removeprefix(_PREFIX)]
        return [
            {"name": name, "required": name in struct["required"], "schema": schema}
            for name, schema in struct["properties"].items()
        ]

    return {
        "openrpc": "1.3.2",
        "info": {"title": "Kernova", "version": __version__},
        "methods": [
            {
                "name": method.name,
                "summary": method.summary,
                "paramStructure": "by-name",
                "params": by_name(method.params),
                "result": {"name": "result", "schema": schemas[method.result]},
                "x-role": method.role,
            }
            for method in methods
        ],
        "x-callbacks": [
            {"name": callback.name, "summary": callback.summary, "params": by_name(callback.params)}
            for callback in callbacks
        ],
        "components": {"schemas": dict(sorted(components.items()))},
    }
