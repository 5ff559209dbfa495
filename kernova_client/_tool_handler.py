"""Calling a tool's function, and its approval rule, with a call's arguments."""

import inspect
import logging
from collections.abc import Mapping
from typing import Any

from kernova_client._functions import Function, as_handler, call_with_context
from kernova_client._tool_results import reading_its_result
from kernova_client._typed_function import Arguments, TypedFunction
from kernova_client._types import Adapter, Refused, Schema, adapter_for, has_rules
from kernova_client.context import Context
from kernova_client.errors import InvalidParams, ToolInputValidationError
from kernova_client.protocol.handlers import Verdict

log = logging.getLogger("kernova")

_DICTIONARY_PARAMETER_NAMES = ("params", "parameters", "args", "arguments", "input")


class ArgumentsRefused(ToolInputValidationError):
    """Raised before the function is called, unlike an error of the same code from a tool that it used."""


class ToolHandler:
    def __init__(
        self, function: Function, schema: Schema | None, approval_rule: Function | None, *, is_execute: bool
    ) -> None:
        """`schema` is the user's own, if there is one. Otherwise it comes from the function's signature."""
        self.typed = TypedFunction(function, (schema or {}).get("properties", ()))
        self._function = reading_its_result(function)
        by_name = not _takes_dictionary(self.typed, schema, is_execute=is_execute)
        self._arguments = Arguments(self.typed) if by_name else None
        self._with_dictionary = None if by_name else as_handler(self._function)
        self._dictionary_type = None if by_name else _dictionary_type(self.typed)
        self._own_schema = schema
        self.schema = schema or self._derived_schema()
        self._rule = _ApprovalRule(approval_rule, self._names()) if approval_rule else None

    async def __call__(self, input: dict[str, Any], context: Context) -> Any:
        try:
            loaded = self._load(input)
        except Refused as error:
            message = f"Invalid arguments: {error}. The tool did not run."
            raise ArgumentsRefused(message, schema=self.schema, errors=error.errors) from None
        if self._with_dictionary:
            return await self._with_dictionary(loaded, context)
        return await call_with_context(self._function, context, self.typed.context_name, **loaded)

    async def check(self, input: dict[str, Any], context: Context, *, with_rule: bool) -> Verdict:
        """Whether the function's types take these arguments, and whether its rule lets them pass unapproved."""
        try:
            loaded = self._load(input)
        except Refused as error:
            return Verdict(errors=error.errors)
        if self._rule is None or not with_rule:
            return Verdict()
        keywords = loaded if isinstance(loaded, dict) else input
        defaults = {name: p.default for name, p in self.typed.parameters.items() if p.default is not p.empty}
        arguments = defaults | keywords if self._arguments else _schema_defaults(self.schema) | keywords
        return Verdict(waives_approval=await self._rule.waives(arguments, context))

    def _names(self) -> set[str]:
        return set((self.schema or {}).get("properties", ())) | set(
            self.typed.parameters if self._arguments else ()
        )

    def _derived_schema(self) -> Schema | None:
        if self._arguments:
            return self._arguments.schema()
        return self._dictionary_type.schema if self._dictionary_type else None

    def _load(self, input: dict[str, Any]) -> Any:
        """The function's keywords, or the value of its one parameter that takes them all."""
        if self._arguments is None:
            loaded = self._dictionary_type.load(input) if self._dictionary_type else input
            # A `TypedDict` need not declare all that the user's own schema does.
            offered = input.keys() & (self._own_schema or {}).get("properties", {})
            is_short = isinstance(loaded, dict) and not offered <= loaded.keys()
            return {name: input[name] for name in offered} | loaded if is_short else loaded
        if self._own_schema:
            input = self._fit_to_signature(input, self._own_schema)
        return self._arguments.load(input)

    def _fit_to_signature(self, input: dict[str, Any], schema: Schema) -> dict[str, Any]:
        """A parameter that the schema does not name, such as `db=db`, is not the model's to set."""
        parameters, properties = self.typed.parameters, schema.get("properties") or self.typed.parameters
        given = {
            name: value
            for name, value in input.items()
            if (name in properties if name in parameters else self.typed.takes_any)
        }
        defaults = _schema_defaults(schema)
        return {
            name: defaults[name]
            for name, p in parameters.items()
            if p.default is p.empty and name in defaults
        } | given


class _ApprovalRule:
    """A function of some of a tool's arguments, by name, or of the dictionary of them all."""

    def __init__(self, function: Function, names: set[str]) -> None:
        self._function = function
        self._typed = typed = TypedFunction(function)
        unknown = [name for name, p in typed.parameters.items() if name not in names and p.default is p.empty]
        self._takes_dictionary = len(unknown) == 1 and unknown[0] == next(iter(typed.parameters))
        self._takes_dictionary &= not typed.parameters.keys() & names
        if unknown and names and not self._takes_dictionary:
            raise InvalidParams(
                f"`requires_approval` takes `{unknown[0]}`, which is not among the tool's parameters: "
                f"{', '.join(sorted(names))}.",
                field="requires_approval",
            )
        self._names = names

    async def waives(self, arguments: dict[str, Any], context: Context) -> bool:
        """A rule that raises, or that forgets to return, leaves the decision to a person."""
        typed = self._typed
        keywords = {
            name: value
            for name, value in arguments.items()
            if name not in typed.bound
            and (typed.takes_any or (name in typed.parameters and (name in self._names or not self._names)))
        }
        try:
            # With no schema to go by, only the call can show that a lone parameter names an argument.
            if self._takes_dictionary and not keywords:
                required = await as_handler(self._function)(arguments, context)
            else:
                required = await call_with_context(self._function, context, typed.context_name, **keywords)
            return required is not None and not required
        except Exception:
            log.exception("`requires_approval` failed, so the call waits for approval")
            return False


def _takes_dictionary(function: TypedFunction, schema: Schema | None, *, is_execute: bool) -> bool:
    """Whether a function wants all the arguments as one dictionary, and not each by its name."""
    if not function.parameters:
        return is_execute and not function.takes_any
    first, *others = function.parameters.values()
    if any(each.default is each.empty for each in others) or (others and not is_execute):
        return False
    if schema:
        described = schema.get("properties", {}).get(first.name)
        if described is None:
            return not function.parameters.keys() & schema.get("properties", {})
        is_object = not isinstance(described, Mapping) or described.get("type", "object") == "object"
        return not is_object and function.is_mapping(first.name)
    if not is_execute:
        return False
    if first.annotation is inspect.Parameter.empty or function.type_of(first.name) is Any:
        is_alone = not (others or function.bound)
        return is_alone or first.name in _DICTIONARY_PARAMETER_NAMES or first.name.startswith("_")
    return function.is_mapping(first.name)


def _dictionary_type(function: TypedFunction) -> Adapter | None:
    """The type of the parameter that takes all the arguments, if it has anything to enforce."""
    if not function.parameters:
        return None
    try:
        annotation = function.type_of(next(iter(function.parameters)))
        if not has_rules(annotation):
            return None
    except (InvalidParams, NameError):
        # It is imported only for type checkers.
        return None
    return adapter_for(annotation)


def _schema_defaults(schema: Schema | None) -> dict[str, Any]:
    """For each optional property, its default, or None."""
    properties, required = (schema or {}).get("properties", {}), (schema or {}).get("required", ())
    return {
        name: each.get("default") if isinstance(each, Mapping) else None
        for name, each in properties.items()
        if name not in required
    }
