"""What a made tool consists of, and how arguments get into it as data."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal
from urllib.parse import quote

import msgspec

from kernova_client.errors import ToolInputValidationError
from kernovad.store import dump
from kernovad.tools.arguments import check_schema
from kernovad.tools.built_ins import Arguments
from kernovad.tools.built_ins.web import HttpFetch, HttpMethod

BUILT_IN_FOR = {"shell": "shell-exec", "http": "http-fetch", "python": "code-eval", "javascript": "code-eval"}

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_SHELL_TOKEN = re.compile(rf"""\\.|['"]|{_PLACEHOLDER.pattern}""", re.DOTALL)
_FIXED_ORIGIN = re.compile(r"https?://[^/?#{}]+([/?]|$)")

# Each reads {code, params}, and prints the result as JSON. What the code itself prints goes to standard error.
PYTHON = """
import ast, json, sys
job, out = json.load(sys.stdin), sys.stdout
sys.stdout = sys.stderr
tree, scope = ast.parse("def tool(params): pass"), {}
tree.body[0].body = ast.parse(job["code"], "<tool>").body or tree.body[0].body
exec(compile(tree, "<tool>", "exec"), scope)
json.dump(scope["tool"](job["params"]), out, allow_nan=False)
"""
JAVASCRIPT = """
const job = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log = console.info = console.error;
const tool = new (async () => {}).constructor("params", "require", job.code);
tool(job.params, require).then(result => process.stdout.write(JSON.stringify(result ?? null)));
"""


class Recipe(Arguments, omit_defaults=True):
    """Make a reusable tool. `code` is a shell command or a URL with {{parameter}} placeholders, or a
    function body that reads `params` and returns JSON. `parameters` is a JSON Schema."""

    name: Annotated[str, msgspec.Meta(pattern="^[A-Za-z][A-Za-z0-9_-]{0,63}$")]
    description: str
    kind: Literal["shell", "http", "python", "javascript"]
    code: str
    parameters: dict[str, Any] = {}
    method: HttpMethod = "GET"
    headers: dict[str, str] = {}


def schema_of(recipe: Recipe) -> dict[str, Any]:
    """With no schema given, each placeholder is a required string."""
    if recipe.parameters:
        return {"type": "object", "properties": {}} | recipe.parameters
    names = _placeholders(recipe)
    return {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": names}


def check(recipe: Recipe) -> None:
    schema = schema_of(recipe)
    check_schema(recipe.name, schema)
    for name in _placeholders(recipe):
        if name not in schema["properties"]:
            raise ToolInputValidationError(f"The placeholder `{name}` is not among `parameters.properties`.")
    if recipe.kind == "http" and not _FIXED_ORIGIN.match(recipe.code):
        raise ToolInputValidationError(
            "`code` must be an http or https URL, with no placeholder in its host."
        )


def shell_command(template: str, arguments: Mapping[str, Any]) -> list[str]:
    """Each placeholder becomes a positional parameter, so no argument is ever part of the script's text."""
    values: list[str] = []
    quoting = ""

    def replace(token: re.Match[str]) -> str:
        nonlocal quoting
        if token[1]:
            values.append(_text(arguments, token[1]))
            return f'{quoting}"${{{len(values)}}}"{quoting}'
        # Between single quotes, a backslash escapes nothing.
        mark = token[0][-1] if quoting == "'" else token[0]
        if mark in ("'", '"') and quoting in ("", mark):
            quoting = "" if quoting else mark
        return token[0]

    script = _SHELL_TOKEN.sub(replace, template)
    return ["sh", "-c", script, "sh", *values]


def http_request(recipe: Recipe, arguments: Mapping[str, Any]) -> HttpFetch:
    """A method that takes a body sends, as JSON, the arguments that no placeholder took."""

    def fill(template: str, escape: Callable[[str], str]) -> str:
        return _PLACEHOLDER.sub(lambda found: escape(_text(arguments, found[1])), template)

    url = fill(recipe.code, lambda text: quote(text, safe=""))
    if {".", ".."} & set(url.partition("?")[0].split("/")):
        raise ToolInputValidationError("An argument in a URL's path cannot be `.` or `..`.")
    headers = {name: fill(value, str) for name, value in recipe.headers.items()}
    if recipe.method not in ("POST", "PUT", "PATCH"):
        return HttpFetch(url, recipe.method, headers)
    body = {name: value for name, value in arguments.items() if name not in _placeholders(recipe)}
    if "content-type" not in map(str.lower, headers):
        headers["Content-Type"] = "application/json"
    return HttpFetch(url, recipe.method, headers, dump(body))


def _placeholders(recipe: Recipe) -> list[str]:
    templates = (recipe.code, *recipe.headers.values()) if recipe.kind in ("shell", "http") else ()
    return list(dict.fromkeys(name for template in templates for name in _PLACEHOLDER.findall(template)))


def _text(arguments: Mapping[str, Any], name: str) -> str:
    value = arguments.get(name, "")
    return value if isinstance(value, str) else dump(value)
