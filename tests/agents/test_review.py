"""Structured output and reflection."""

import json
from dataclasses import dataclass
from datetime import date

import msgspec
import pydantic
import pytest

from kernova_client import InvalidOutput, InvalidParams
from tests.support.model_server import call

SCHEMA = {"type": "object", "properties": {"cents": {"type": "integer"}}, "required": ["cents"]}


@dataclass
class Plain:
    cents: int


class Packed(msgspec.Struct):
    cents: int


class Checked(pydantic.BaseModel):
    cents: int

    @pydantic.field_validator("cents")
    @classmethod
    def even(cls, cents):
        if cents % 2:
            raise ValueError("odd")
        return cents


class Basket(pydantic.BaseModel):
    due: date
    items: list[Checked]


@dataclass
class Tree:
    branches: list["Tree"]


@pytest.mark.parametrize(
    ("output", "text", "wanted"),
    [
        (SCHEMA, '{"cents": 2}', {"cents": 2}),
        (Plain, 'Here:\r\n```json\r\n{"cents": 2}\r\n```', Plain(2)),
        (Packed, '{"cents": 2.0}', Packed(2)),
        (Checked, '{"cents": 2}', Checked(cents=2)),
        (list[Basket], '[{"due": "2030-01-02", "items": []}]', [Basket(due=date(2030, 1, 2), items=[])]),
        (Tree, '{"branches": [{"branches": []}]}', Tree([Tree([])])),
        (bool, "false", False),
    ],
)
async def test_an_answer_comes_back_as_its_type_by_every_way_of_asking(app, model, output, text, wanted):
    model.default = text
    app.agent("plain").agent("typed", output=output)
    assert (await app.ask("Price?", agent="typed")).output == wanted
    assert (await app.ask("Price?", agent="plain", output=output)).output == wanted
    assert (await (await app.submit("Price?", agent="plain", output=output)).result()).output == wanted
    assert (await app.run("Price?", agent="typed")).output == wanted
    assert len(model.requests) == 4


async def test_a_misfit_is_repaired_and_left_out_of_the_thread_and_the_stream(app, model):
    model.script(call("math-eval", expression="1+1"), '{"cents": "two"}', '{"cents": 2}')
    tokens = [token async for token in app.stream("Price?", output=Plain, thread_id="t")]
    assert tokens == ['{"cents": 2}']
    first, _, repair = model.requests
    assert "cents" in first["messages"][1]["content"]
    assert ("response_format" in first, "response_format" in repair, "tools" in repair) == (
        False,
        True,
        False,
    )
    assert 'cents: "two" is not of type "integer"' in repair["messages"][-1]["content"]
    messages = (await app.thread("t").get_context()).messages
    assert [message.role for message in messages] == ["user", "assistant", "tool", "assistant"]
    assert messages[-1].content == '{"cents": 2}'


async def test_repair_is_bounded(app, model):
    model.script("Hm", "Two cents", '{"cents": null}')
    with pytest.raises(InvalidOutput) as raised:
        await app.run("Price?", output=SCHEMA)
    assert (len(model.requests), raised.value.data["errors"][0]["field"]) == (3, "cents")


async def test_an_answer_that_its_type_refuses_is_no_success(app, model):
    model.default = '{"cents": 3}'
    result = await app.ask("Price?", output=Checked)
    assert (result.success, result.error.code, "odd" in result.answer) == (False, "invalid_output", True)


@pytest.mark.parametrize("output", [{"type": "money"}, {"$ref": "#/nowhere"}, object, "Price"])
async def test_a_bad_output_is_refused(app, model, output):
    with pytest.raises(InvalidParams, match="`output`"):
        await app.ask("Price?", output=output)
    assert model.requests == []


def grade(score, feedback="Say why."):
    return json.dumps({"score": score, "feedback": feedback})


async def test_reflection_asks_again_with_the_feedback_until_the_threshold(app, model):
    app.agent("writer", reflection={"threshold": 0.8, "max_attempts": 5})
    model.script("First", grade(0.79), "Second", grade(0.8))
    result = await app.ask("Write")
    assert (result.answer, result.usage.model_calls) == ("Second", 4)
    assert "First" in model.requests[1]["messages"][-1]["content"]
    assert "Say why." in model.requests[2]["messages"][-1]["content"]


@pytest.mark.parametrize("settings", [{"reflection": {"enabled": True, "max_attempts": 3}}])
async def test_the_setting_applies_unless_an_agent_declines_and_the_best_answer_is_kept(app, model):
    app.agent("writer").agent("hasty", reflection=False)
    model.script("First", grade(0.1), "Second", grade(0.6), "Third", grade(0.2))
    assert (await app.ask("Write", agent="writer", thread_id="t")).answer == "Second"
    assert [message.content for message in (await app.thread("t").get_context()).messages] == [
        "Write",
        "Second",
    ]
    assert (await app.ask("Write", agent="hasty")).usage.model_calls == 1


async def test_an_unreadable_grade_is_paid_for_and_loses_no_answer(app, model):
    app.agent("writer", reflection=True)
    model.script("First", "Splendid!")
    result = await app.ask("Write")
    assert (result.answer, result.usage.model_calls) == ("First", 2)
