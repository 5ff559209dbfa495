import pytest

from kernova_client._wire import exception_of
from tests.support.providers.anthropic import Anthropic
from tests.support.providers.gemini import Gemini
from tests.support.providers.ollama import Ollama
from tests.support.providers.openai import OpenAI
from tests.support.providers.responses import Responses

SERVERS = {
    "direct": OpenAI,
    "openai": OpenAI,
    "responses": Responses,
    "anthropic": Anthropic,
    "gemini": Gemini,
    "ollama": Ollama,
}


@pytest.fixture(params=SERVERS)
async def server(request):
    """Each wire format, by its default transport; and as `openai`, Chat Completions through litellm."""
    async with SERVERS[request.param](transport="litellm" if request.param == "openai" else None) as running:
        yield running
    assert running.violations == []


@pytest.fixture
async def added(app):
    """The arguments of each call that the tool `add` got."""
    calls = []

    def add(params):
        calls.append(params)
        return f"sum {params.get('a', 0) + params.get('b', 0)}"

    numbers = {"a": {"type": "integer"}, "b": {"type": "integer"}}
    app.tool("add", description="Add.", parameters={"properties": numbers}, execute=add)
    app.agent("adder", instructions="Be brief.", tools=["add"])
    return calls


@pytest.fixture(params=["whole", "streamed"])
def answer(request, app):
    """Asks, and gives the answer or raises the run's error."""

    async def whole(goal="go", **options):
        result = await app.ask(goal, **options)
        if result.error:
            raise exception_of(result.error)
        return result.answer

    async def streamed(goal="go", **options):
        return "".join([token async for token in app.stream(goal, **options)])

    return whole if request.param == "whole" else streamed
