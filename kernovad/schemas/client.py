"""The Python reference. It is read from the client's source, so that types stand as they were written."""

import ast
import functools
import inspect
import itertools
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, is_typeddict

import kernova_client
from kernova_client._runtime.proxy import Remote
from kernova_client.errors import KernovaError
from kernova_client.kernel import Kernel
from kernovad.schemas.reference import GENERATED

Function = ast.FunctionDef | ast.AsyncFunctionDef

_SHOWN_SPECIAL = ("__init__", "__call__", "__await__", "__aiter__")
_WIDTH = 100


class Definition(NamedTuple):
    """A statement that binds a name, with the docstring that is in it or follows it."""

    module: str
    name: str
    node: ast.stmt
    doc: str


def python_page() -> str:
    exports = {name: getattr(kernova_client, name) for name in kernova_client.__all__}
    errors = [
        name for name, each in exports.items() if inspect.isclass(each) and issubclass(each, KernovaError)
    ]
    page = _Page(exports)
    functions = [name for name, each in exports.items() if inspect.isfunction(each)]
    options = [name for name, each in exports.items() if is_typeddict(each)]
    others = [name for name in exports if name not in ("Kernova", *errors, *functions, *options)]
    sections = {
        "The app": list(page.entries(["Kernova"])),
        "Functions": list(page.entries(functions)),
        "Options": [
            "A function that takes `**options: Unpack[X]` takes each field of `X` as a keyword.",
            *page.entries(options),
        ],
        "Classes and constants": list(page.entries(others)),
        "Kernel": list(page.proxies()),
        "Exceptions": [
            "Each extends `KernovaError`. [Errors](errors.md) gives their codes and meanings.",
            ", ".join(f"`{name}`" for name in errors if name != "KernovaError"),
            *page.entries(["KernovaError"]),
        ],
        "Other types": [
            "The signatures above name these. The package does not export them.",
            *page.mentioned(),
        ],
    }
    contents = " · ".join(f"[{title}](#{title.lower().replace(' ', '-')})" for title in sections)
    blocks = [GENERATED + "# Python", "All that `kernova_client` exports.", contents]
    for title, section in sections.items():
        blocks += [f"## {title}", *section]
    return "\n\n".join(filter(None, blocks)) + "\n"


class _Page:
    """Renders definitions, and notes the types that they name, so that those can be rendered too."""

    def __init__(self, exports: dict[str, Any]) -> None:
        self._exports = {name: _find(name, value) for name, value in exports.items()}
        self._mentioned: dict[Definition, None] = {}

    def entries(self, names: list[str]) -> Iterator[str]:
        for name in names:
            definition = self._exports[name]
            assert definition, name
            yield from self._entry(name, definition)

    def mentioned(self) -> Iterator[str]:
        done = {*self._exports.values(), _find("Kernel", Kernel)}
        entries: dict[tuple[str, str], list[str]] = {}
        while unread := [each for each in self._mentioned if each not in done]:
            done.update(unread)
            entries |= {(each.name, each.module): list(self._entry(each.name, each)) for each in unread}
        return itertools.chain.from_iterable(entries[key] for key in sorted(entries))

    def proxies(self) -> Iterator[str]:
        yield (
            "`app.get_kernel()` has a proxy for each group of [RPC methods](rpc.md). "
            "[`schemas/openrpc.json`](../../schemas/openrpc.json) has the types of their parameters."
        )
        unconnected: Any = None
        for name, proxy in vars(Kernel(unconnected, unconnected)).items():
            remotes = {key: each for key, each in vars(type(proxy)).items() if isinstance(each, Remote)}
            rows = [self._remote(key, each) for key, each in remotes.items()]
            yield f"### kernel.{name}"
            yield _table(("Awaited method", "Gives", "What it does"), rows)
            yield from self._methods(f"kernel.{name}", type(proxy))

    def _remote(self, name: str, remote: Remote[Any, Any]) -> tuple[str, ...]:
        method = remote._method
        parameters = [
            each.replace(annotation=each.empty, default=_default(each.default))
            for each in inspect.signature(method.params).parameters.values()
        ]
        signature = str(inspect.Signature(parameters)).replace("=Ellipsis", "=...")
        return f"`{name}{signature}`", f"`{self._hint(method.result)}`", method.summary

    def _hint(self, hint: Any) -> str:
        origin = get_origin(hint) or hint
        if inspect.isclass(origin):
            self._mention(origin.__name__, origin)
        for argument in get_args(hint):
            self._hint(argument)
        return re.sub(r"(\w+\.)+", "", inspect.formatannotation(hint))

    def _entry(self, name: str, definition: Definition) -> Iterator[str]:
        node, value = definition.node, getattr(sys.modules[definition.module], definition.name)
        yield f"### {name}"
        if isinstance(node, Function):
            yield self._signature(definition)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            is_data = isinstance(value, tuple | frozenset)
            text = repr(tuple(sorted(value))) if is_data else self._source(definition, node.value)
            yield f"`{text}`"
        yield definition.doc
        if isinstance(node, ast.ClassDef):
            yield _table(("Field", "Type", "Default", "Meaning"), self._fields(value))
            yield from self._methods(name, value)

    def _fields(self, cls: type) -> list[tuple[str, ...]]:
        rows: list[tuple[str, ...]] = []
        for member in _members(cls):
            node = member.node
            if isinstance(node, ast.AnnAssign):
                type, default = self._source(member, node.annotation), node.value and ast.unparse(node.value)
                rows.append(
                    (f"`{member.name}`", type and f"`{type}`", f"`{default}`" if default else "", member.doc)
                )
            elif isinstance(node, Function) and _is_property(node) and node.returns:
                rows.append((f"`{member.name}`", f"`{self._source(member, node.returns)}`", "", member.doc))
        return rows

    def _methods(self, owner: str, cls: type) -> Iterator[str]:
        for member in _members(cls):
            if isinstance(member.node, Function) and not _is_property(member.node):
                is_constructor = member.name == "__init__"
                if not (is_constructor and _takes_internals(member)):
                    yield f"#### {owner}()" if is_constructor else f"#### {owner}.{_escaped(member.name)}"
                    yield self._signature(member)
                    yield member.doc

    def _signature(self, function: Definition) -> str:
        node = function.node
        assert isinstance(node, Function)
        self._source(function, node.args)
        start = f"{'async ' * isinstance(node, ast.AsyncFunctionDef)}def {node.name}("
        end = f") -> {self._source(function, node.returns)}: ..." if node.returns else "): ..."
        parameters = [each for each in _parameters(node.args) if each not in ("self", "cls")]
        parameters = parameters[1:] if parameters[:1] == ["/"] else parameters
        text = start + ", ".join(parameters) + end
        if len(text) > _WIDTH:
            text = start + "\n" + "".join(f"    {each},\n" for each in parameters) + end
        return f"```python\n{text}\n```"

    def _source(self, definition: Definition, node: ast.AST) -> str:
        for name in _names(node):
            self._mention(name, getattr(sys.modules[definition.module], name, None))
        return ast.unparse(node)

    def _mention(self, name: str, value: object) -> None:
        if not isinstance(value, TypeVar) and not inspect.isfunction(value) and (found := _find(name, value)):
            self._mentioned[found] = None


def _definitions(module: str, body: list[ast.stmt]) -> dict[str, Definition]:
    """Of a function's overloads, the last is its implementation, which takes all that they do."""
    found = {}
    for node, following in itertools.zip_longest(body, body[1:]):
        if isinstance(node, Function | ast.ClassDef):
            found[node.name] = Definition(module, node.name, node, ast.get_docstring(node) or "")
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            doc = ast.get_docstring(ast.Module([following], [])) if following else None
            found[name] = Definition(module, name, node, doc or "")
    return found


@functools.cache
def _module(name: str) -> dict[str, Definition]:
    return _definitions(name, ast.parse(inspect.getsource(sys.modules[name])).body)


def _find(name: str, value: object) -> Definition | None:
    """Where the client defines a value. An alias or a constant does not know its module, so that is searched for."""
    name = value.__name__ if inspect.isclass(value) and not get_origin(value) else name
    for module in sorted(each for each in sys.modules if each.startswith("kernova_client.")):
        if vars(sys.modules[module]).get(name, ...) is value and name in _module(module):
            return _module(module)[name]
    return None


def _members(cls: type) -> list[Definition]:
    """Public fields and methods, inherited ones included. A TypedDict forgets its bases, so they are read too."""
    definition = _find(cls.__name__, cls)
    if not (definition and isinstance(definition.node, ast.ClassDef)):
        return []
    scope = vars(sys.modules[definition.module])
    members: dict[str, Definition] = {}
    for node in reversed(definition.node.bases):
        base = scope.get(next(_names(node), ""))
        members |= {each.name: each for each in _members(base)} if inspect.isclass(base) else {}
    own = _definitions(definition.module, definition.node.body)
    members |= (_attributes(own["__init__"]) if "__init__" in own else {}) | own
    return [each for name, each in members.items() if not name.startswith("_") or name in _SHOWN_SPECIAL]


def _attributes(constructor: Definition) -> dict[str, Definition]:
    """What a constructor sets on `self`. One that is a parameter's value has that parameter's type."""
    assert isinstance(constructor.node, Function)
    arguments, found = constructor.node.args, {}
    types = {each.arg: each.annotation for each in (*arguments.args, *arguments.kwonlyargs)}
    for target, each in _definitions(constructor.module, constructor.node.body).items():
        if target.startswith("self.") and isinstance(node := each.node, ast.Assign | ast.AnnAssign):
            name = target.removeprefix("self.")
            type = node.annotation if isinstance(node, ast.AnnAssign) else types.get(ast.unparse(node.value))
            found[name] = each._replace(
                name=name, node=ast.AnnAssign(ast.Name(name), type or ast.Name(""), None, 1)
            )
    return found


def _takes_internals(constructor: Definition) -> bool:
    """Such an object is handed to a program, which cannot make one."""
    assert isinstance(constructor.node, Function)
    scope = vars(sys.modules[constructor.module])
    modules = (getattr(scope.get(name), "__module__", "") for name in _names(constructor.node.args))
    return any(module.startswith("kernova_client._runtime") for module in modules)


def _is_property(node: Function) -> bool:
    return any(ast.unparse(each).endswith(("property", ".setter")) for each in node.decorator_list)


def _names(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        if isinstance(each, ast.Name):
            yield each.id


def _parameters(arguments: ast.arguments) -> list[str]:
    def text(argument: ast.arg, default: ast.expr | None) -> str:
        return ast.unparse(argument) + (f" = {ast.unparse(default)}" if default else "")

    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + [*arguments.defaults]
    parameters = list(map(text, positional, defaults))
    if arguments.posonlyargs:
        parameters.insert(len(arguments.posonlyargs), "/")
    if arguments.vararg or arguments.kwonlyargs:
        parameters.append("*" + (ast.unparse(arguments.vararg) if arguments.vararg else ""))
    parameters += map(text, arguments.kwonlyargs, arguments.kw_defaults)
    return parameters + ([f"**{ast.unparse(arguments.kwarg)}"] if arguments.kwarg else [])


def _default(value: object) -> object:
    return value if value is inspect.Parameter.empty or isinstance(value, str | int | float | None) else ...


def _escaped(name: str) -> str:
    return name.replace("__", r"\_\_")


def _table(heads: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    """A column that would be empty is left out."""
    columns = [place for place in range(len(heads)) if any(row[place] for row in rows)]
    lines = [
        "| " + " | ".join(" ".join(row[place].split()).replace("|", r"\|") for place in columns) + " |"
        for row in (heads, *rows)
    ]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:]]) if rows else ""
