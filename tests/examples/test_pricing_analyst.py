"""A pricing analyst, built up piece by piece as a newcomer would, against a server that speaks as Gemini does."""

from dataclasses import dataclass

import pytest

from kernova_client import Context, ToolInputValidationError, agent, format_event, google, mock_model, tool
from tests.support.providers.base import KEY, Say
from tests.support.providers.gemini import Gemini

QUESTION = [{"role": "user", "content": "How much is article 77?"}]
INSTRUCTIONS = "Quote prices, and look each one up first."


@tool
async def find_price(article: str) -> dict:
    """Find what an article costs today."""
    return {"cents": {"77": 1250}[article]}


@dataclass
class Quote:
    cents: int


@pytest.fixture
async def gemini(daemon, monkeypatch):
    async with Gemini(model="gemini-3-flash-preview") as server:
        monkeypatch.setenv("GEMINI_BASE_URL", server.url)
        monkeypatch.setenv("GOOGLE_API_KEY", KEY)
        yield server
    assert server.violations == []


async def test_an_agent_with_a_model_named_by_a_string(app, gemini):
    app.add(agent("analyst", model=f"google/{gemini.model}", instructions=INSTRUCTIONS))
    gemini.script = [Say("12.50")]
    result = await app.run(QUESTION, thinking_level="low")
    assert (result.status, result.output) == ("complete", "12.50")
    assert "thinkingConfig" in gemini.heard[0].body["generationConfig"]


async def test_a_run_that_needs_approval_is_resumed(app):
    reprice = tool("reprice", execute=lambda params: "changed", requires_approval=True)
    app.agent(
        "analyst", tools=[reprice], model=mock_model([{"tool_calls": [{"name": "reprice"}]}, "Changed."])
    )
    result = await app.run(QUESTION)
    assert result.status == "interrupted"
    assert (await result.resume("approve")).output == "Changed."


async def test_a_typed_tool_refuses_bad_arguments_field_by_field(app):
    async def execute(intent, ctx: Context):
        try:
            return await ctx.use_tool("find_price", intent.metadata)
        except ToolInputValidationError as error:
            return {
                "expected": error.schema["properties"],
                "fields": [each["field"] for each in error.errors],
            }

    app.agent("analyst", tools=[find_price], execute=execute)
    assert (await app.run(QUESTION, metadata={"article": "77"})).output == {"cents": 1250}
    refusal = (await app.run(QUESTION, metadata={"article": 77})).output
    assert refusal == {"expected": {"article": {"type": "string"}}, "fields": ["article"]}


async def test_a_mock_replies_and_keeps_its_calls(app):
    model = mock_model(response={"text": "Cheap.", "usage": {"input_tokens": 3, "output_tokens": 2}})
    result = await app.run(QUESTION, model=model)
    assert (result.output, result.usage.total_tokens) == ("Cheap.", 5)
    assert [call.messages[-1].content for call in model.calls] == [QUESTION[0]["content"]]


async def test_everything_together_with_each_event_printed(app, gemini, capsys):
    app.agent("analyst", model=google(gemini.model), instructions=INSTRUCTIONS, tools=[find_price])
    gemini.script = [
        Say(calls=[("find_price", {"article": "77"})], thinks=True),
        Say("12.50"),
        Say('{"cents": 1250}'),
    ]
    result = await app.run(QUESTION, output=Quote, on_event=lambda event: print(format_event(event)))

    assert (result.status, result.output) == ("complete", Quote(1250))
    printed = [line.partition("[analyst] ")[2] for line in capsys.readouterr().out.splitlines()]
    assert 'tool_result find_price gave {"cents":1250}' in printed
    assert printed[-2:] == ['structured_output {"cents": 1250}', "lifecycle completed"]
