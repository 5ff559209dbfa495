"""`json-parse` and `regex-match`."""

import re
from typing import Any

import msgspec

from kernova_client.protocol.tools import ToolFailed
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.sandbox import Jobs
from kernovad.tools.source import Call

_MAX_NESTING = 100
_KEYS_SHOWN = 50


class JsonParse(Arguments):
    """Parse JSON text, and pick the value at a path such as items[0].name."""

    text: str
    path: str = ""


class RegexMatch(Arguments):
    """Find the matches of a regular expression in a text."""

    pattern: str
    text: str
    flags: str = ""


def text_tools(jobs: Jobs) -> list[BuiltIn[Any]]:
    async def regex_match(_call: Call, arguments: RegexMatch) -> Any:
        return await jobs.run("match", msgspec.structs.asdict(arguments))

    return [BuiltIn("json-parse", JsonParse, _json_parse), BuiltIn("regex-match", RegexMatch, regex_match)]


def parse_json(text: str) -> Any:
    """A value that is shallow enough to be stored and sent on, inside whatever wraps it."""
    try:
        value = msgspec.json.decode(text.removeprefix("\ufeff"))
    except (msgspec.DecodeError, RecursionError) as error:
        raise ToolFailed(f"The text is not valid JSON: {error}.") from None
    level = [value]
    for _ in range(_MAX_NESTING):
        containers = (each for each in level if isinstance(each, dict | list))
        level = [
            inner for each in containers for inner in (each.values() if isinstance(each, dict) else each)
        ]
        if not level:
            return value
    raise ToolFailed(f"The JSON is nested more than {_MAX_NESTING} levels deep.")


async def _json_parse(_call: Call, arguments: JsonParse) -> Any:
    value = parse_json(arguments.text)
    for quoted, bare in re.findall(
        r"""\[["']([^"']*)["']\]|([^.\[\]]+)""", re.sub(r"^\$(?=[.\[]|$)", "", arguments.path)
    ):
        value = _pick(value, quoted or bare)
    return value


def _pick(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        if key in value:
            return value[key]
        raise ToolFailed(f"There is no key `{key}`. The keys there: {', '.join(list(value)[:_KEYS_SHOWN])}.")
    if isinstance(value, list):
        if re.fullmatch(r"-?[0-9]{1,9}", key) and -len(value) <= int(key) < len(value):
            return value[int(key)]
        raise ToolFailed(f"There is no item `{key}` in that list of {len(value)}.")
    raise ToolFailed(f"The path goes on to `{key}` from a value that is neither an object nor a list.")
