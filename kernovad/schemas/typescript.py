"""The protocol as TypeScript declarations, for the JavaScript client and the browser app."""

import json
from typing import Any

Schema = dict[str, Any]

_PRIMITIVES = {
    "string": "string",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "null": "null",
}


def declarations(document: Schema) -> str:
    """One type for each schema of an OpenRPC document, and a table each of its methods and its callbacks."""
    lines = ["// Generated from schemas/openrpc.json by `python -m kernovad.schemas`.", ""]
    for name, schema in sorted(document["components"]["schemas"].items()):
        lines += [*_comment(schema.get("description")), f"export type {name} = {_type(schema)};"]
    for table, methods in (("Methods", document["methods"]), ("Callbacks", document["x-callbacks"])):
        lines += ["", f"export interface {table} {{"]
        for method in methods:
            params = ", ".join(_field(p["name"], p["schema"], p["required"]) for p in method["params"])
            result = _type(method["result"]["schema"]) if "result" in method else "void"
            lines += [
                *(f"  {line}" for line in _comment(method["summary"])),
                f"  {json.dumps(method['name'])}: {{ params: {{ {params} }}, result: {result} }};",
            ]
        lines.append("}")
    return "\n".join(lines) + "\n"


def _comment(text: str | None) -> list[str]:
    return [f"/** {' '.join(text.split()).replace('*/', '* /')} */"] if text else []


def _field(name: str, schema: Schema, is_required: bool) -> str:
    return f"{name if name.isidentifier() else json.dumps(name)}{'' if is_required else '?'}: {_type(schema)}"


def _type(schema: Schema) -> str:
    match schema:
        case {"$ref": reference}:
            return str(reference).rpartition("/")[2]
        case {"anyOf": choices}:
            return " | ".join(dict.fromkeys(map(_type, choices)))
        case {"enum": values}:
            return " | ".join(map(json.dumps, values))
        case {"type": "array"}:
            return f"Array<{_type(schema.get('items') or {})}>"
        case {"properties": properties} if properties:
            required = schema.get("required", ())
            return f"{{ {', '.join(_field(name, each, name in required) for name, each in properties.items())} }}"
        case {"type": "object"}:
            return f"Record<string, {_type(schema.get('additionalProperties') or {})}>"
        case {"type": name}:
            return _PRIMITIVES[name]
    return "any"
