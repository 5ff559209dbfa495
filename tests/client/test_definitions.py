import asyncio
import dataclasses
import enum
from typing import Annotated

import msgspec
import pytest

from kernova_client import Ambiguous, Context, InvalidParams, Kernova, agent, tool
from tests.support.daemons import python
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually


class Size(enum.Enum):
    SMALL = "small"


@dataclasses.dataclass
class Item:
    size: Size


def offered(request, name):
    return next(each["function"] for each in request["tools"] if each["function"]["name"] == name)


async def test_a_typed_function_gives_the_schema_and_gets_its_types(app, model):
    @app.tool
    def order(
        items: list[Item], ctx: "Context", count: Annotated[int, msgspec.Meta(description="How many")] = 1
    ):
        """Place an order."""
        return [items == [Item(Size.SMALL)], count, ctx.owner]

    model.default = then_report(call("order", items=[{"size": "small"}]))
    assert (await app.ask("go")).answer == '[true,1,"default"]'
    spec = offered(model.requests[0], "order")
    assert (spec["description"], spec["parameters"]["required"]) == ("Place an order.", ["items"])
    assert spec["parameters"]["properties"]["count"] == {
        "description": "How many",
        "type": "integer",
        "default": 1,
    }


async def test_definitions_made_apart_can_be_added(app, model):
    schema = {"type": "object", "properties": {"q": {"type": "string"}}}
    search = tool("search", description="Find", parameters=schema, execute=lambda params: params)
    app.add(agent("finder", tools=[search]))
    model.default = then_report(call("search", q="x"))
    assert (await app.ask("go")).answer == '{"q":"x"}'


async def test_naming_a_decorated_function_keeps_its_options(app, kernel):
    @app.tool("renamed", requires_approval=True)
    def risky() -> None: ...

    app.agent("a", tools=[risky])
    (stored,) = (each for each in (await kernel.tools.list()).items if each.app == "test")
    assert (stored.name, stored.requires_approval) == ("renamed", True)


@pytest.mark.parametrize("options", [{"temperature": "hot"}, {"instrutions": "x"}, {"tools": "search"}])
async def test_a_mistake_that_the_client_can_see_raises_at_once(app, options):
    with pytest.raises(InvalidParams, match=next(iter(options))):
        app.agent("a", **options)


@pytest.mark.parametrize("schema", [{"type": "objet"}, {"type": "string"}, {"$ref": "urn:example:elsewhere"}])
async def test_a_bad_schema_raises_at_the_next_call_and_names_the_tool(app, schema):
    app.tool("broken", parameters=schema, execute=print)
    with pytest.raises(InvalidParams, match="The tool `broken`"):
        await app.ask("go")
    assert (await app.ask("go")).success


async def test_two_apps_with_the_same_names_never_cross(daemon, model):
    def reply(request):
        results = [message["content"] for message in request["messages"] if message["role"] == "tool"]
        mine = "I am red" in request["messages"][0]["content"]
        return f"{'red' if mine else 'blue'} {results[0]}" if results else call("search")

    model.default = reply
    async with (
        Kernova.create(url=daemon.url, name="red") as red,
        Kernova.create(url=daemon.url, name="blue") as blue,
        Kernova.create(url=daemon.url, name="third") as third,
    ):
        for each in (red, blue):
            each.agent("assistant", instructions=f"I am {each.name}").agent("helper")
            each.tool("search", execute=lambda _params, name=each.name: name)
        results = await asyncio.gather(*(each.ask("go") for each in (red, blue) * 20))
        assert [result.answer for result in results] == ["red red", "blue blue"] * 20

        with pytest.raises(Ambiguous, match="blue, red"):
            await third.ask("go", agent="helper")
        assert (await third.ask("go", agent="assistant", app="red")).answer == "red red"


async def test_a_call_goes_to_the_process_that_started_the_run(daemon, app, model):
    model.default = then_report(call("who"))
    async with Kernova.create(url=daemon.url, name="test") as twin:
        await app.tool("who", execute=lambda: "first").ready()
        await twin.tool("who", execute=lambda: "twin").ready()
        assert [(await each.ask("go")).answer for each in (twin, app)] == ["twin", "first"]


async def test_serve_removes_what_the_code_no_longer_defines(daemon, kernel):
    async def serve(names, while_serving=()):
        served = await Kernova.create(url=daemon.url, name="service")
        for name in names:
            served.agent(name)
        serving = asyncio.create_task(served.serve())
        query = "SELECT declared FROM definitions WHERE name = ?"
        await eventually(lambda: daemon.core.store.reader.value(query, (names[-1],)))
        for name in while_serving:
            served.agent(name)
        await served.close()
        await serving

    await serve(["kept", "dropped"], while_serving=["made later"])
    await serve(["kept", "new"])
    assert [each.name for each in (await kernel.agents.list(app="service")).items] == [
        "kept",
        "made later",
        "new",
    ]


async def test_an_identical_definition_changes_nothing(app, kernel):
    app.agent("a", instructions="x").agent("a", instructions="x").agent("a", instructions="y")
    assert [event.type for event in (await kernel.events.list(pattern="agent.*")).items] == [
        "agent.created",
        "agent.updated",
    ]


async def test_importing_the_client_loads_only_the_standard_library_and_msgspec():
    source = """
import sys
before = set(sys.modules)
import kernova_client
print(*sorted({name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))
"""
    _, out, _ = await python("-c", source)
    assert set(out.split()) - {"typing_extensions"} == {"kernova_client", "msgspec"}
