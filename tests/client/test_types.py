import asyncio
import dataclasses
import enum
import functools
import json
import sqlite3
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

import annotated_types
import msgspec
import numpy
import pytest
from pydantic import AfterValidator, BaseModel, Field, HttpUrl, PositiveInt, create_model, field_validator
from typing_extensions import TypedDict

from kernova_client import (
    Await,
    Complete,
    Context,
    InvalidParams,
    Kernova,
    KernovaError,
    Spawn,
    define_kernel,
    tool,
)
from kernova_client.testing import TestContext
from tests.support.daemons import ROOT, python
from tests.support.model_server import call, then_report


class Money(BaseModel):
    cents: int = Field(gt=0, le=500)


class Refund(BaseModel):
    amount: Money


class Credit(BaseModel):
    credit: int


class Escalate(BaseModel):
    to: str


@dataclasses.dataclass
class Limited:
    cents: int = Field(gt=0, le=500)


@dataclasses.dataclass
class Note:
    text: str


class Holder(msgspec.Struct):
    refunds: list[Refund]


class Quote(BaseModel):
    total: int

    @field_validator("total")
    @classmethod
    def is_even(cls, total):
        if total % 2:
            raise ValueError("must be even")
        return total


def at_most_500(cents):
    assert cents <= 500, "too much"
    return cents


async def invoke(app, name, **arguments):
    return await app.get_kernel().tools.invoke(name=name, arguments=arguments)


def taking(annotation, received):
    def pay(value):
        received.append(value)

    pay.__annotations__ = {"value": annotation}
    return pay


@pytest.mark.parametrize(
    ("annotation", "good", "loaded", "bad"),
    [
        (Annotated[int, Field(gt=0, le=500)], 500, 500, 999999),
        (Annotated[int, annotated_types.Le(500)], 500, 500, 999999),
        (Annotated[int, msgspec.Meta(le=500)], 500, 500, 999999),
        (Annotated[int, AfterValidator(at_most_500)], 500, 500, 999999),
        (list[PositiveInt] | None, [1], [1], [-1]),
        (dict[str, Annotated[int, Field(le=500)]], {"a": 1}, {"a": 1}, {"a": 501}),
        (Limited, {"cents": 5}, Limited(5), {"cents": 999999}),
        (
            list[Refund],
            [{"amount": {"cents": 5}}],
            [Refund(amount=Money(cents=5))],
            [{"amount": {"cents": 0}}],
        ),
        (
            Holder,
            {"refunds": [{"amount": {"cents": 5}}]},
            Holder([Refund(amount=Money(cents=5))]),
            {"refunds": [{"amount": {"cents": 501}}]},
        ),
        (Credit | Escalate, {"to": "Billing"}, Escalate(to="Billing"), {"other": 1}),
        (Note | Limited, {"text": "a"}, Note("a"), {}),
        (HttpUrl, "https://example.com/a", HttpUrl("https://example.com/a"), "ftp://example.com"),
        (Decimal, 12.1, Decimal("12.1"), "NaN"),
        (Annotated[Decimal, Field(le=20)], "12.5", Decimal("12.5"), "20.5"),
        (Path, "a/b", Path("a/b"), 1),
        (Quote, {"total": 2}, Quote(total=2), {"total": 3}),
    ],
)
async def test_a_parameter_keeps_its_type_and_its_limits(app, annotation, good, loaded, bad):
    received = []
    app.tool(taking(annotation, received))
    assert (await invoke(app, "pay", value=good)).error is None
    refused = await invoke(app, "pay", value=bad)
    assert (received, refused.error.code) == ([loaded], "invalid_arguments")
    assert "The tool did not run" in refused.error.message


NO_TAGS = Field(default_factory=list)


async def test_a_field_as_the_default_gives_its_limit_and_its_default(app):
    @app.tool
    def pay(cents: int = Field(gt=0), note: str = Field("none"), tags: list[str] = NO_TAGS):
        return [cents, note, tags]

    assert (await invoke(app, "pay", cents=1)).output == [1, "none", []]
    assert [(await invoke(app, "pay", **each)).success for each in ({}, {"cents": 0})] == [False, False]


class Mixed(msgspec.Struct):
    cents: Annotated[int, Field(le=500)]


class Ignoring(BaseModel):
    cents: Annotated[int, msgspec.Meta(le=500)]


@pytest.mark.parametrize(
    "annotation", [Mixed, Ignoring, Annotated[int, object()], Annotated[int, Field(gt=0), msgspec.Meta(le=5)]]
)
def test_a_limit_that_could_not_be_enforced_is_refused(annotation):
    with pytest.raises(InvalidParams, match="`value`"):
        tool(taking(annotation, []))


async def test_two_types_of_one_name_keep_their_own_schemas(app):
    first = dataclasses.make_dataclass("Line", [("a", int)])
    second = dataclasses.make_dataclass("Line", [("b", str)])

    @app.tool
    def both(one: list[first], other: list[second]):
        return [one[0].a, other[0].b]

    assert (await invoke(app, "both", one=[{"a": 1}], other=[{"b": "x"}])).output == [1, "x"]


def test_a_docstring_describes_the_parameters():
    @tool
    def refund(order: str, cents: Annotated[int, Field(gt=0)], why: Annotated[str, "The cause."] = ""):
        """Refund an order.

        Args:
            order: Its id,
                such as A-1.
            cents (int): How much.

        Returns:
            A receipt.
        """

    described = {name: each["description"] for name, each in refund._params.parameters["properties"].items()}
    assert described == {"order": "Its id, such as A-1.", "cents": "How much.", "why": "The cause."}
    assert refund._params.description == "Refund an order.\n\nReturns:\n    A receipt."


SEARCH = {"type": "object", "properties": {"query": {"type": "string"}, "limit": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("execute", "parameters", "expected"),
    [
        (lambda query, limit=5: [query, limit], SEARCH, ["tea", 5]),
        (lambda query, limit=5: [query, limit], None, ["tea", 5]),
        (lambda query, limit: [query, limit], SEARCH, ["tea", None]),
        (lambda query: query, SEARCH, "tea"),
        (lambda **given: given, SEARCH, {"query": "tea"}),
        (lambda params: params, SEARCH, {"query": "tea"}),
        (lambda params: params, None, {"query": "tea"}),
        (lambda params, db="db": [params, db], SEARCH, [{"query": "tea"}, "db"]),
        (lambda: "none", SEARCH, "none"),
    ],
)
async def test_execute_is_bound_by_name_or_gets_the_dictionary(app, execute, parameters, expected):
    app.tool("search", parameters=parameters, execute=execute)
    assert (await invoke(app, "search", query="tea")).output == expected


async def test_a_parameter_that_the_schema_does_not_name_is_not_the_models_to_set(app):
    app.tool("search", parameters=SEARCH, execute=lambda query, tenant="acme": tenant)
    assert (await invoke(app, "search", query="tea", tenant="globex")).output == "acme"


class Size(enum.StrEnum):
    SMALL = "small"


async def test_ordinary_values_reach_the_model(app, model):
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    row = database.execute("SELECT 1 AS id").fetchone()
    database.close()
    values = [
        (Path("/a/b"), "/a/b"),
        (
            [{"x": 1.5}, {"x": float("nan")}, {"x": -float("inf")}],
            [{"x": 1.5}, {"x": "NaN"}, {"x": "-Infinity"}],
        ),
        (numpy.array([1, 2]), [1, 2]),
        (numpy.float64(0.5), 0.5),
        (row, {"id": 1}),
        ((n for n in range(2)), [0, 1]),
        ({(1, 2): Size.SMALL}, {"[1,2]": "small"}),
        ([b"text", b"\xff\x00"], ["text", "<2 bytes of binary data>"]),
        (Note(Path("c")), {"text": "c"}),
        (Holder([Refund(amount=Money(cents=1))]), {"refunds": [{"amount": {"cents": 1}}]}),
        (HttpUrl("https://example.com/"), "https://example.com/"),
        (Decimal("12.50"), "12.50"),
    ]
    app.tool("rows", execute=lambda: [value for value, _ in values])
    model.default = then_report(call("rows"))
    assert json.loads((await app.ask("go")).answer) == [shown for _, shown in values]


@pytest.mark.parametrize(
    ("output", "answer", "expected"),
    [
        (Credit | Escalate, {"to": "Billing"}, Escalate(to="Billing")),
        (list[Refund], [{"amount": {"cents": 5}}], [Refund(amount=Money(cents=5))]),
        (Decimal, 12.5, Decimal("12.5")),
        (Literal["a", "b"], "a", "a"),
    ],
)
async def test_an_output_comes_in_its_type(app, model, output, answer, expected):
    model.default = json.dumps(answer)
    assert (await app.ask("go", output=output)).output == expected


@pytest.mark.parametrize("entry", ["ask", "submit", "run", "another process", "complete"])
async def test_a_failed_validator_gets_a_repair(app, daemon, model, entry):
    model.script('{"total": 3}', '{"total": 4}')
    if entry == "another process":
        await app.agent("quoter", output=Quote).ready()
        async with Kernova.create(url=daemon.url, name="other") as other:
            assert (await other.ask("go", agent="quoter")).output == {"total": 4}
    elif entry == "submit":
        assert (await (await app.submit("go", output=Quote)).result()).output == Quote(total=4)
    elif entry == "complete":
        app.agent("own", execute=lambda intent, ctx: ctx.complete("go", output=Quote))
        assert (await app.ask("go")).output == {"total": 4}
    else:
        assert (await getattr(app, entry)("go", output=Quote)).output == Quote(total=4)
    assert "total: Value error, must be even" in model.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize("execute", [None, lambda: {"total": 3}])
async def test_a_validator_that_keeps_failing_fails_the_run(app, kernel, model, execute):
    model.default = '{"total": 3}'
    result = await app.agent("quoter", execute=execute).ask("go", output=Quote)
    assert (result.error.code, (await kernel.runs.get(result.run_id)).status) == ("invalid_output", "failed")


async def test_concurrent_requests_are_held_to_their_own_validators(app, model):
    model.default = "600"
    strict = Annotated[int, AfterValidator(at_most_500)]
    results = await asyncio.gather(app.ask("go", output=strict), app.ask("go", output=int))
    assert [each.success for each in results] == [False, True]


async def test_awaiting_a_child_that_failed_raises(app):
    @define_kernel
    async def editor():
        try:
            yield Complete((yield Await((yield Spawn("writer", "Write.")))).answer)
        except KernovaError as error:
            yield Complete(f"No draft: {error.code}")

    app.agent("writer", execute=lambda: 1 / 0).agent("editor", kernel=editor)
    assert (await app.ask("go", agent="editor")).answer == "No draft: handler_failed"


TYPED = """
from dataclasses import dataclass
from typing import Any, assert_type
from kernova_client import AskResult, Context, Kernova, sync, tool

@dataclass
class Quote:
    total: int

@tool(requires_approval=True)
def pay(cents: int) -> str:
    return "paid"

async def main(app: Kernova, blocking: sync.Kernova, ctx: Context[Quote], plain: Context) -> None:
    assert_type((await app.ask("go", output=Quote)).output, Quote)
    assert_type((await app.ask("go", output=list[Quote])).output, list[Quote])
    either: AskResult[Quote | int] = await app.ask("go", output=Quote | int)
    assert_type((await app.ask("go", output={"type": "object"})).output, Any)
    assert_type((await app.ask("go")).output, Any)
    assert_type((await (await app.submit("go", output=Quote)).result()).output, Quote)
    assert_type((await app.thread("t").ask("go", output=Quote)).output, Quote)
    assert_type(await plain.complete("go", output=Quote), Quote)
    assert_type(blocking.ask("go", output=Quote).output, Quote)
    assert_type(ctx.deps, Quote)
    assert_type(pay(1), str)
    pay("one")  # type: ignore[arg-type]
    if (result := await app.run("go", output=Quote)).status == "complete":
        assert_type(result.output, Quote)
"""


async def test_results_and_tools_are_typed_for_mypy(monkeypatch):
    monkeypatch.setenv("MYPYPATH", str(ROOT))
    cache = ROOT / ".mypy_cache"
    code, out, _ = await python(
        "-m", "mypy", "--strict", f"--cache-dir={cache}", "--follow-imports=silent", "-c", TYPED
    )
    assert code == 0, out


Capped = Annotated[int, msgspec.Meta(le=500)]


@pytest.mark.parametrize(
    "inner",
    [
        list[Capped],
        Capped | None,
        dataclasses.make_dataclass("Inner", [("cents", Capped)]),
        create_model("Inner", cents=(Capped, ...)),
    ],
)
def test_a_msgspec_constraint_is_refused_at_any_depth_of_a_pydantic_model(inner):
    with pytest.raises(InvalidParams, match="Pydantic ignores"):
        tool(taking(create_model("Outer", inner=(inner, ...)), []))


async def test_a_validator_refuses_a_value_whatever_it_raises(app, model):
    sku = Annotated[str, AfterValidator(lambda name: {"anvil": "A-1"}[name])]
    app.tool(taking(sku, []), requires_approval=True)
    refused = await asyncio.wait_for(invoke(app, "pay", value="laser"), 20)
    assert "Invalid arguments: KeyError: 'laser'" in refused.error.message

    model.script('"laser"', '"anvil"')
    assert (await app.ask("go", output=sku)).output == "A-1"


async def test_a_model_with_aliases_starts_a_workflow_that_takes_it(app):
    class Order(BaseModel):
        order_id: int = Field(alias="orderId")

    @app.workflow
    async def ship(order: Order):
        return order.order_id

    for given in (Order(orderId=7), {"orderId": 7}):
        assert (await app.run_workflow("ship", given)).output == 7


async def test_what_a_partial_has_bound_is_not_the_models_to_set(app):
    def pay(cents: "PositiveInt", tenant: str):
        return [cents, tenant]

    class Pay:
        def __call__(self, cents: "PositiveInt", tenant: str, **_more):
            return [cents, tenant]

    app.tool("strict", execute=functools.partial(pay, tenant="acme"))
    app.tool("open", execute=functools.partial(Pay(), tenant="acme"))
    assert (await invoke(app, "strict", cents=5)).output == [5, "acme"]
    assert not (await invoke(app, "strict", cents=5, tenant="globex")).success
    assert (await invoke(app, "open", cents=5, tenant="globex")).output == [5, "acme"]


async def test_a_parameter_that_takes_all_the_arguments_keeps_its_constraints(app):
    class Payment(TypedDict):
        cents: Annotated[int, Field(le=500)]

    schema, received = {"type": "object", "properties": {"cents": {"type": "integer"}}}, []
    for name, annotation, parameters in [
        ("typed", Payment, None),
        ("values", dict[str, Capped], None),
        ("model", Money, schema),
    ]:
        app.tool(name, execute=taking(annotation, received), parameters=parameters)
        assert [(await invoke(app, name, cents=cents)).success for cents in (5, 900)] == [True, False]
    assert received == [{"cents": 5}, {"cents": 5}, Money(cents=5)]

    wider = {"type": "object", "properties": {"cents": {}, "note": {}}}
    app.tool("wider", execute=taking(Payment, received), parameters=wider)
    await invoke(app, "wider", cents=5, note="dented")
    assert received[-1] == {"cents": 5, "note": "dented"}


async def test_a_lazy_result_is_read_before_its_deps_are_closed(app):
    ended = []

    @app.deps
    def database():
        db = sqlite3.connect(":memory:", check_same_thread=False)
        try:
            yield db
        except ValueError:
            ended.append("rolled back")
            raise
        finally:
            db.close()

    @app.tool
    def cursor(ctx: Context):
        return {"rows": ctx.deps.execute("SELECT 1")}

    @app.tool
    async def rows(ctx: Context):
        yield ctx.deps.execute("SELECT 2").fetchone()

    @app.tool
    def failing(ctx: Context):
        yield 1
        raise ValueError

    results = [(await invoke(app, name)).output for name in ("cursor", "rows", "failing")]
    assert (results, ended) == ([{"rows": [[1]]}, [[2]], None], ["rolled back"])


@pytest.mark.parametrize("define", [tool, lambda function: function])
async def test_a_test_context_gives_a_tool_its_arguments_in_their_types(define):
    received = []
    ctx = TestContext(tools={"pay": define(taking(Money, received))})
    await ctx.use_tool("pay", {"value": {"cents": 5}})
    with pytest.raises(KernovaError, match="Invalid arguments"):
        await ctx.use_tool("pay", {"value": {"cents": 900}})
    assert received == [Money(cents=5)]
