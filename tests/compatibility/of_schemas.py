"""The surface of the files in `schemas/`."""

import json
from collections import defaultdict

from tests.compatibility.surface import ITSELF, REQUIRED, literal

_ROLES = ["user", "worker", "admin"]
# Any other keyword counts as a restriction, so one that nobody foresaw cannot slip in.
_NO_RESTRICTION = {
    *("type", "enum", "$ref", "anyOf", "items", "additionalProperties", "discriminator"),
    *("default", "title", "description", "writeOnly"),
}


def surface(folder):
    def read(name):
        return json.loads((folder / name).read_text("utf-8"))

    return {
        **_rpc(read("openrpc.json")),
        **_types("event", read("event.schema.json")["$defs"], sent=[], received=["Event"]),
        **_types("settings", read("settings.schema.json")["$defs"], sent=["Settings"], received=[]),
    }


def _rpc(document):
    methods, callbacks = document["methods"], document["x-callbacks"]
    for_caller = [method["result"] for method in methods] + [each["params"] for each in callbacks]
    groups = _types(
        "type",
        document["components"]["schemas"],
        sent=_references([method["params"] for method in methods]),
        received=_references(for_caller),
    )
    for method in methods:
        roles = _ROLES[_ROLES.index(method["x-role"]) :]
        groups[f"method {method['name']}"] = {
            ITSELF: [f"open to {role}" for role in roles],
            "(result)": _member(method["result"]["schema"], True, is_sent=False, is_received=True),
            **_parameters(method, is_sent=True),
        }
    return groups | {f"callback {each['name']}": _parameters(each, is_sent=False) for each in callbacks}


def _parameters(method, *, is_sent):
    return {
        each["name"]: _member(each["schema"], each["required"], is_sent=is_sent, is_received=not is_sent)
        for each in method["params"]
    }


def _types(label, definitions, sent, received):
    """What a program sends may not gain a required field, and what it receives may not lose one."""

    def reachable(names):
        found = set(names)
        while more := set(_references([definitions[name] for name in found])) - found:
            found |= more
        return found

    sent, received = reachable(sent), reachable(received)
    groups = {}
    for name in sent | received:
        schema = definitions[name]
        members = groups[f"{label} {name}"] = {}
        if name in sent and schema.get("additionalProperties") is False:
            members[ITSELF] = ["!closed"]
        elif name in sent:
            members[ITSELF] = []
        for field, each in schema["properties"].items():
            is_required = field in schema["required"]
            members[field] = _member(each, is_required, is_sent=name in sent, is_received=name in received)
    return groups


def _references(value):
    if isinstance(value, dict) and "$ref" in value:
        yield value["$ref"].rpartition("/")[2]
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _references(each)


def _member(schema, is_required, *, is_sent, is_received):
    kinds, restrictions = defaultdict(list), []
    _walk(schema, "", kinds, restrictions)
    facts = [f"{scope}is {' | '.join(names)}" for scope, names in kinds.items()] + restrictions
    # The default of a whole section is that of each of its fields, which have their own lines.
    if "default" in schema and not ("$ref" in schema and isinstance(schema["default"], dict)):
        facts.append(f"default={literal(schema['default'])}")
    if is_sent and is_required:
        facts.append(REQUIRED)
    if is_received and is_required:
        facts.append("present")
    if is_received and not {"null", "any"} & set(kinds[""]):
        facts.append("not null")
    return facts


def _walk(schema, scope, kinds, restrictions):
    for option in schema.get("anyOf", ()):
        _walk(option, scope, kinds, restrictions)
    kind = schema.get("type") or schema.get("$ref", "any").rpartition("/")[2]
    if "anyOf" not in schema:
        kinds[scope] += map(literal, schema["enum"]) if "enum" in schema else [kind]
    for keyword in sorted(schema.keys() - _NO_RESTRICTION):
        restrictions.append(f"!{scope}{kind} {keyword}={literal(schema[keyword])}")
    if kind == "array":
        _walk(schema.get("items") or {}, f"{scope}[]", kinds, restrictions)
    elif kind == "object":
        _walk(schema.get("additionalProperties", {}), f"{scope}{{}}", kinds, restrictions)
