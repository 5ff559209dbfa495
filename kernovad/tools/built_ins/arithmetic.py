"""`math-eval`. No number grows past a few thousand digits, so no expression takes long."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from kernova_client.protocol.tools import ToolFailed
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.source import Call

Number = int | float

_MAX_CHARS = 1000
_MAX_BITS = 10_000
_MAX_FACTORS = 1000


class MathEval(Arguments):
    """Calculate an arithmetic expression, such as sqrt(2) * (3 + 4)."""

    expression: str


def _power(base: Number, exponent: Number) -> Number:
    if abs(base) > 1 and exponent * math.log2(abs(base)) > _MAX_BITS:
        raise OverflowError
    result: Number | complex = base**exponent
    if isinstance(result, complex):
        raise ValueError("the result is not a real number")
    return result


def _with_small_arguments(function: Callable[..., int]) -> Callable[..., int]:
    def bounded(*numbers: int) -> int:
        if max(numbers) > _MAX_FACTORS:
            raise OverflowError
        return function(*numbers)

    return bounded


def _round(number: Number, digits: int = 0) -> Number:
    if abs(digits) > _MAX_FACTORS:
        raise OverflowError
    return round(number, digits)


_OPERATORS: dict[type[ast.AST], Callable[..., Number]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FROM_MATH = (
    *("sqrt", "cbrt", "exp", "log", "log2", "log10", "hypot", "floor", "ceil", "trunc", "gcd"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "degrees", "radians"),
)
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _FROM_MATH},
    **{name: _with_small_arguments(getattr(math, name)) for name in ("factorial", "comb", "perm")},
    "abs": abs,
    "ln": math.log,
    "max": max,
    "min": min,
    "pow": _power,
    "round": _round,
}
_CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
# `^` is replaced before parsing, because as Python's own operator it would bind less tightly than `+`.
_SYMBOLS = str.maketrans({"^": "**", "\u00d7": "*", "\u00f7": "/", "\u2212": "-", "\u03c0": "pi", "\n": " "})


def calculate(expression: str) -> Number | str:
    """The value. A whole number that JSON readers would round is given as its digits."""
    if len(expression) > _MAX_CHARS:
        raise ToolFailed(f"The expression is longer than {_MAX_CHARS} characters. Calculate it in parts.")
    try:
        value = _evaluate(ast.parse(expression.translate(_SYMBOLS).strip(), mode="eval").body)
    except OverflowError:
        raise ToolFailed("A number in that calculation is too large.") from None
    except (RecursionError, MemoryError):
        raise ToolFailed("The expression is nested too deeply. Calculate it in parts.") from None
    except SyntaxError as error:
        raise ToolFailed(f"That is not an arithmetic expression: {error.msg}.") from None
    except (ArithmeticError, TypeError, ValueError) as error:
        raise ToolFailed(f"That cannot be calculated: {error}.") from None
    if abs(value) <= 2**53:
        return int(value) if value == int(value) else value
    return str(value) if isinstance(value, int) else value


def _evaluate(node: ast.expr) -> Number:
    value: Number
    match node:
        case ast.Constant(value=int() | float() as number):
            value = number
        case ast.Name(id=name) if name.lower() in _CONSTANTS:
            value = _CONSTANTS[name.lower()]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_evaluate(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if name in _FUNCTIONS:
            value = _FUNCTIONS[name](*map(_evaluate, args))
        case _:
            raise ToolFailed(
                f"`{ast.unparse(node)}` is not arithmetic. Use numbers with no commas, + - * / // % **, "
                f"pi, e, and the functions {', '.join(sorted(_FUNCTIONS))}."
            )
    too_large = value.bit_length() > _MAX_BITS if isinstance(value, int) else not math.isfinite(value)
    if too_large:
        raise OverflowError
    return value


async def _run(_call: Call, arguments: MathEval) -> Number | str:
    return calculate(arguments.expression)


MATH_EVAL = BuiltIn("math-eval", MathEval, _run)
