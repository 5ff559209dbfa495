"""What new users get wrong, and what they are told."""

import asyncio
import datetime
import math

import click
import pytest

from kernova_client import ConfigError, InvalidParams, Kernova, Process, tool
from kernovad.cli.root import COMMAND_FOR_METHOD, root
from kernovad.config import load_settings
from tests.support.daemons import cli
from tests.support.model_server import call
from tests.support.waiting import eventually, pending_approval


def test_an_app_that_was_never_opened_says_how_to_open_one():
    opening = Kernova.create()
    with pytest.raises(AttributeError, match=r"no `agent`. Write `app = await Kernova.create"):
        opening.agent("clerk")
    with pytest.raises(TypeError, match="async with"), opening:
        pass
    with pytest.raises(TypeError, match=r"await Kernova.create"):
        Kernova(data_dir="data")


async def test_a_definition_without_its_handler_is_warned_of_once(app, caplog):
    app.schedule("report", "0 9 * * *")
    app.task("resize")
    app.tool("search", description="Search.")
    app.task("applied")(print)
    await app.ready()
    await app.ready()
    assert sorted(record.getMessage() for record in caplog.records if record.name == "kernova") == [
        "The schedule `report` is not defined. Give it a handler, a `goal` or a `workflow`.",
        "The task `resize` is not served. Give it a handler.",
        "The tool `search` is not defined. Give it `execute`.",
    ]


async def test_an_argument_of_the_wrong_shape_is_named(app, kernel):
    with pytest.raises(InvalidParams, match="`tools` must be a list"):
        app.agent("clerk", tools=tool("one", execute=lambda: 1))
    with pytest.raises(InvalidParams, match="a cron line, or a delay in milliseconds"):
        app.schedule("soon", datetime.timedelta(seconds=5), print)
    with pytest.raises(InvalidParams, match=r"Give them by name: .*name, arguments"):
        await kernel.tools.invoke("one", {})
    with pytest.raises(TypeError, match="describe must be a plain"):

        class Job(Process):
            async def describe(self):
                return "Working."


async def test_an_approval_handler_that_returns_true_is_told_the_words(app, model, caplog):
    app.tool("pay", execute=lambda: 1, requires_approval=True).on_approval(lambda _: True)
    model.script(call("pay"))
    await app.submit("go")
    await eventually(lambda: 'It returned True. Return "approve", "deny" or None.' in caplog.text)


@pytest.mark.parametrize(("key", "meant"), [("model", "models.default"), ("api_key", "providers.<provider>")])
def test_a_guessed_setting_points_to_the_real_one(key, meant):
    with pytest.raises(ConfigError, match=f"Did you mean `{meant}"):
        load_settings([], {}, {key: "x"})


@pytest.mark.parametrize(
    ("wrong", "choices"),
    [
        ({"env": "prod"}, "development, production, staging"),
        ({"engine": {"backend": "postgres"}}, "sqlite, temporal"),
        ({"providers": {"mine": {"transport": "http"}}}, "direct, litellm"),
    ],
)
def test_a_setting_that_is_one_of_a_few_words_lists_them(wrong, choices):
    with pytest.raises(ConfigError, match=f"Choose from: {choices}"):
        load_settings([], {}, wrong)


async def test_the_command_line_points_to_commands_that_exist(daemon):
    _, _, said = await cli("approvals", "approve", "ID", "--url", daemon.url)
    assert said == "Error: There is no approval `ID`. See `kernovad approvals list`.\n"
    for group, name in map(str.split, COMMAND_FOR_METHOD.values()):
        assert group == "call" or name in root.get_command(click.Context(root), group).commands


async def test_a_handler_that_would_hang_its_call_fails_it(app, kernel):
    async def awaits_what_was_cancelled():
        future = asyncio.Future()
        future.cancel()
        await future

    causes = {
        "raised StopIteration": lambda: next(iter([])),
        "awaited was cancelled": awaits_what_was_cancelled,
        "Make this handler `async def`": lambda: asyncio.run(app.ask("go")),
        "only on the event loop that opened it": lambda: app.agent("clerk"),
    }
    for cause, handler in causes.items():
        app.tool("find", execute=handler)
        assert cause in (await kernel.tools.invoke(name="find")).error.message


@pytest.mark.parametrize("number", [math.nan, math.inf])
async def test_a_number_that_json_lacks_is_refused_and_never_becomes_null(app, kernel, model, number):
    @app.tool(requires_approval=True)
    def refund(amount: float | None = None):
        """With no amount, refund everything."""

    model.script(call("refund", amount=5))
    await app.submit("Refund")
    approval = await pending_approval(app)
    for field, mistake in {
        "arguments": lambda: kernel.approvals.decide(approval.id, "approve", arguments={"amount": number}),
        "payload": lambda: kernel.queue.enqueue(handler="later", payload=[{"amount": number}]),
        "metadata": lambda: kernel.memory.remember(content="Hello", metadata={"score": number}),
        "temperature": lambda: app.ask("Hello", temperature=number),
    }.items():
        with pytest.raises(InvalidParams, match=f"`{field}` is not JSON"):
            await mistake()
    assert (await pending_approval(app)).id == approval.id


async def test_a_duration_may_be_a_timedelta(app, model):
    app.tool("pay", execute=print, requires_approval=True, approval_timeout_ms=datetime.timedelta(hours=2))
    model.script(call("pay"))
    await app.submit("Pay")
    approval = await pending_approval(app)
    assert approval.expires_at - approval.created_at == datetime.timedelta(hours=2)
