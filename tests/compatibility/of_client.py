"""The surface of `kernova_client`: the names in its `__all__`, and the kernel's proxies."""

import ast
import dataclasses
import inspect
import sys
import textwrap
import types
import typing
from typing import Annotated, Any, Literal, Union, Unpack, get_args, get_origin

import msgspec

import kernova_client
from kernova_client._runtime.proxy import Remote
from kernova_client.kernel import Kernel
from kernova_client.protocol import method_table
from kernova_client.protocol.base import UserType
from tests.compatibility.surface import ITSELF, REQUIRED, literal

_PROTOCOLS = ("__aenter__", "__aexit__", "__aiter__", "__await__", "__call__", "__iter__")
_Parameter = inspect.Parameter


def surface():
    method_table()
    reader = Reader()
    exported = {name: getattr(kernova_client, name) for name in kernova_client.__all__}
    names = {name: reader.value(f"python {name}", value) for name, value in sorted(exported.items())}
    for name, proxy in vars(Kernel(None, None)).items():
        reader.value(f"python kernel.{name}", type(proxy))
    names = {name: facts for name, facts in names.items() if f"python {name}" not in reader.groups}
    return reader.groups | {"python exports": names}


def _is_ours(value):
    return getattr(value, "__module__", "").startswith("kernova_client")


def _is_private(hint):
    if any(map(_is_private, get_args(hint))):
        return True
    is_exported = hint in vars(kernova_client).values()
    return (
        inspect.isclass(hint)
        and _is_ours(hint)
        and "._" in f"{hint.__module__}.{hint.__name__}"
        and not is_exported
    )


class Reader:
    def __init__(self):
        self.groups = {}
        # For the names that a module imports only for type checkers.
        modules = [
            module for name, module in sorted(sys.modules.items()) if name.startswith("kernova_client")
        ]
        self._names = {name: value for module in modules for name, value in vars(module).items()}

    def value(self, group, value):
        """Enter a class or a function as a group, and return the facts of the name that is bound to it."""
        if inspect.isfunction(value):
            self.groups[group] = self._function(value)
        elif inspect.isclass(value) and not get_origin(value):
            self.groups[group] = self._class(group, value)
        elif get_origin(value):
            return [self._is(value)]
        elif isinstance(value, tuple | list | frozenset):
            return ["is " + " | ".join(map(literal, sorted(value)))]
        elif isinstance(value, str | int):
            return [f"equals {literal(value)}"]
        return []

    def _class(self, group, cls):
        if typing.is_typeddict(cls):
            return self._keys(cls)
        bases = [base for base in cls.__mro__[1:] if base in vars(kernova_client).values()]
        bases += [base for base in cls.__mro__ if base.__module__ == "builtins" and base is not object]
        hints = {name: hint for name, hint in self._hints(cls).items() if not name.startswith("_")}
        attributes = {*hints, *(name for base in cls.__mro__ for name in _assigned(base))}
        members = {ITSELF: [f"extends {base.__name__}" for base in bases], "(attributes)": sorted(attributes)}
        for name in dir(cls):
            owner = next(base for base in cls.__mro__ if name in vars(base))
            if _is_ours(owner) and (name in _PROTOCOLS or not name.startswith("_")):
                members[name] = self._attribute(f"{group}.{name}", vars(owner)[name])
        # What a program may build keeps its constructor. What it can only receive need not.
        if cls in vars(kernova_client).values():
            self._constructor(group, cls)
        return {name: facts for name, facts in members.items() if facts}

    def _constructor(self, group, cls):
        if issubclass(cls, msgspec.Struct) or dataclasses.is_dataclass(cls):
            hints = self._hints(cls)
        elif inspect.isfunction(cls.__init__) and _is_ours(cls.__init__):
            hints = self._hints(cls.__init__)
        else:
            return
        if not any(map(_is_private, hints.values())):
            self.groups[f"{group}()"] = self._parameters(inspect.signature(cls).parameters.values(), hints)

    def _attribute(self, group, value):
        if isinstance(value, Remote):
            # The method's own group has its parameters, which are this one's keywords.
            method = value._method
            positional = [
                each.name
                for each in inspect.signature(method.params).parameters.values()
                if each.kind is _Parameter.POSITIONAL_OR_KEYWORD
            ]
            facts = [f"{name} at {place}" for place, name in enumerate(positional)]
            return [f"calls {method.name}", f"gives {self._text(method.result)}", *facts]
        if isinstance(value, property):
            return [f"gives {self._text(self._hints(value.fget).get('return', Any))}"]
        return self.value(group, getattr(value, "__func__", value))

    def _function(self, function):
        hints = self._hints(function)
        parameters = inspect.signature(function).parameters.values()
        style = "async" if inspect.iscoroutinefunction(function) else "plain"
        return {
            ITSELF: [style, f"gives {self._text(hints.get('return', Any))}"],
            **self._parameters([each for each in parameters if each.name not in ("self", "cls")], hints),
        }

    def _parameters(self, parameters, hints):
        members = {}
        for place, each in enumerate(parameters):
            hint = hints.get(each.name, Any)
            if get_origin(hint) is Unpack:
                members = self._keys(get_args(hint)[0]) | members
            elif each.kind in (_Parameter.VAR_POSITIONAL, _Parameter.VAR_KEYWORD):
                members["*" if each.kind is _Parameter.VAR_POSITIONAL else "**"] = [self._is(hint)]
            else:
                facts = members[each.name] = [self._is(hint)]
                facts += [f"at {place}"] * (each.kind is not _Parameter.KEYWORD_ONLY)
                facts += ["!positional"] * (each.kind is _Parameter.POSITIONAL_ONLY)
                if each.default is each.empty:
                    facts.append(REQUIRED)
                elif isinstance(each.default, str | int | float | None):
                    facts.append(f"default={literal(each.default)}")
        return members

    def _keys(self, typed_dict):
        typed_dict = get_origin(typed_dict) or typed_dict
        return {
            name: [self._is(hint), *[REQUIRED] * (name in typed_dict.__required_keys__)]
            for name, hint in self._hints(typed_dict).items()
        }

    def _hints(self, value):
        return typing.get_type_hints(value, localns=self._names | vars(sys.modules[value.__module__]))

    def _is(self, hint):
        return "is " + " | ".join(self._alternatives(hint))

    def _text(self, hint):
        return "|".join(self._alternatives(hint))

    def _alternatives(self, hint):
        """Our own spelling of a type, since Python's differs between its versions."""
        origin, arguments = get_origin(hint), get_args(hint)
        if origin in (Union, types.UnionType):
            return sorted({kind for each in arguments for kind in self._alternatives(each)})
        if origin is Literal:
            return sorted(map(literal, arguments))
        if origin is Annotated:
            return self._alternatives(arguments[0])
        if hint is UserType:
            return ["any"]
        if origin and arguments == (UserType,):
            return self._alternatives(Any if origin is type else origin)
        if origin:
            return [f"{self._text(origin)}[{', '.join(map(self._text, arguments))}]"]
        if isinstance(hint, list):
            return [f"[{', '.join(map(self._text, hint))}]"]
        spellings = {Any: "any", object: "any", None: "None", type(None): "None", ...: "..."}
        return [spellings.get(hint) or getattr(hint, "__name__", None) or hint.__forward_arg__]


def _assigned(cls):
    """The public attributes that a class's constructor sets."""
    constructor = vars(cls).get("__init__")
    if not inspect.isfunction(constructor) or dataclasses.is_dataclass(cls) or not _is_ours(constructor):
        return []
    return [
        node.attr
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(constructor))))
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and ast.unparse(node.value) == "self"
        and not node.attr.startswith("_")
    ]
