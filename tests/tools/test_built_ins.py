import asyncio

import pytest

from kernova_client import ConfigError, Conflict, Context, Kernova, NotFound
from kernova_client.built_ins import DEFAULT_BUILT_IN_TOOLS
from kernova_client.protocol.tools import ToolFailed
from kernovad.config import load_settings
from kernovad.tools.built_ins.arithmetic import calculate
from tests.support.model_server import call, then_report
from tests.support.waiting import pending_approval


def offered(request):
    return {tool["function"]["name"] for tool in request.get("tools", ())}


async def test_an_agent_gets_the_safe_built_ins_and_no_others(app, model):
    await app.agent("a").ask("go")
    assert offered(model.requests[0]) == set(DEFAULT_BUILT_IN_TOOLS) - {"web-search"}


@pytest.mark.parametrize(
    "settings", [{"built_in_tools": {"enabled": ["file-read", "math-eval"], "disabled": ["math-eval"]}}]
)
async def test_disabled_beats_enabled(kernel, use):
    assert [tool.name for tool in (await kernel.tools.list()).items] == ["file-read"]
    with pytest.raises(NotFound, match=r"built_in_tools\.enabled"):
        await use("math-eval", expression="1")
    with pytest.raises(Conflict, match="settings"):
        await kernel.tools.remove("file-read")


def test_a_misspelt_built_in_is_a_config_error():
    with pytest.raises(ConfigError, match=r"`shell` is not a built-in tool.*shell-exec"):
        load_settings([], {}, {"built_in_tools": {"disabled": ["shell"]}})


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2 + 3 * 4", 14),
        ("2^3 + 1", 9),
        ("-7 / 2", -3.5),
        ("sqrt(16)", 4),
        ("round(pi, 2)", 3.14),
        ("2**64", str(2**64)),
    ],
)
def test_arithmetic(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    "expression",
    [
        *("9**9**9", "pow(9, 9**9)", "factorial(10**9)", "round(5, -10**9)", "1e999", "9**3000 * 9**3000"),
        *(
            "1/0",
            "(-1)**0.5",
            "sqrt(-1)",
            "max()",
            "'a' * 9",
            "print(1)",
            "1,000 + 1",
            "",
            "1\0",
            "-" * 999 + "1",
        ),
    ],
    ids=lambda expression: expression[:20].replace("\0", ""),
)
def test_bad_arithmetic_is_a_tool_error(expression):
    with pytest.raises(ToolFailed):
        calculate(expression)


async def test_days_keep_the_wall_time_across_a_change_of_the_clocks_and_hours_do_not(use):
    start = {"date": "2026-03-07T12:00", "timezone": "America/New_York"}
    assert (await use("date-time", **start, add_days=1))["iso"] == "2026-03-08T12:00:00-04:00"
    assert (await use("date-time", **start, add_hours=24))["iso"] == "2026-03-08T13:00:00-04:00"
    assert (await use("date-time"))["weekday"].endswith("day")


@pytest.mark.parametrize(
    ("name", "arguments", "told"),
    [
        ("date-time", {"timezone": "../Mars"}, "not a time zone"),
        ("date-time", {"date": "01/02/2024"}, "not an ISO date"),
        ("date-time", {"add_days": 10**12}, "outside the years"),
        ("json-parse", {"text": "{"}, "not valid JSON"),
        ("json-parse", {"text": "[" * 200 + "]" * 200}, "nested"),
        ("json-parse", {"text": "[" * 100_000}, "not valid JSON"),
        ("json-parse", {"text": '{"a": 1}', "path": "b"}, "The keys there: a"),
        ("regex-match", {"pattern": "(", "text": ""}, "not a Python regular expression"),
        ("math-eval", {"formula": "1"}, "invalid_arguments"),
    ],
)
async def test_bad_input_is_an_error_that_names_the_cause(use, name, arguments, told):
    assert told in await use(name, **arguments)


async def test_json_paths_and_patterns(use):
    assert await use("json-parse", text='{"a": [{"b.c": 5}]}', path='$.a[-1]["b.c"]') == 5
    found = await use("regex-match", pattern=r"(?P<n>é\d)", text="É1 é2", flags="gi")
    assert [(match["index"], match["named"]) for match in found["matches"]] == [
        (0, {"n": "É1"}),
        (3, {"n": "é2"}),
    ]


async def test_a_catastrophic_pattern_is_stopped_and_holds_nothing_up(use):
    matching = asyncio.create_task(use("regex-match", pattern="(a+)+$", text="a" * 60 + "!"))
    assert await use("math-eval", expression="1 + 1") == 2
    assert not matching.done()
    assert "was stopped" in await matching


async def test_every_call_has_its_events(kernel):
    for name, arguments in (
        ("math-eval", {"expression": "1"}),
        ("regex-match", {"pattern": "(", "text": ""}),
    ):
        await kernel.tools.invoke(name=name, arguments=arguments)
    events = (await kernel.events.list(pattern="tool.*")).items
    assert [event.type for event in events] == ["tool.called", "tool.completed", "tool.called", "tool.failed"]


async def test_invoke_gives_the_whole_result_and_runs_once_for_a_key(app, kernel):
    ran = []
    app.tool("long", execute=lambda: ran.append(1) or "x" * 100_000)
    first, second = [await kernel.tools.invoke(name="long", key="k") for _ in range(2)]
    assert (len(first.output), second, ran) == (100_000, first, [1])


@pytest.mark.parametrize(
    "settings", [{"tool_policy": {"deny": ["json-*"]}, "approvals": {"required": ["math-*"]}}]
)
async def test_invoke_passes_policy_and_approval(app, kernel, use):
    assert (await use("json-parse", text="1")).startswith("tool_denied")
    invoking = asyncio.create_task(use("math-eval", expression="1"))
    await kernel.approvals.decide((await pending_approval(app)).id, "approve", {"expression": "6 * 7"})
    assert await invoking == 42


async def test_a_tool_used_inside_a_handler_is_a_child_under_the_agents_policy(app, kernel, model):
    @app.tool
    async def both(ctx: Context) -> list:
        denied = await kernel.tools.invoke(name="date-time")
        return [await ctx.use_tool("math-eval", {"expression": "2 + 2"}), denied.error.code]

    app.agent("a", tool_policy={"deny": ["date-*"]})
    model.default = then_report(call("both"))
    result = await app.ask("go")
    assert result.answer == '[4,"tool_denied"]'
    assert [run.kind for run in (await kernel.runs.list(parent_id=result.run_id)).items] == ["tool", "tool"]


async def test_a_dry_run_logs_calls_and_neither_asks_nor_executes(app, kernel, model):
    ran = []
    app.tool("deploy", execute=ran.append, requires_approval=True)
    model.default = then_report(call("deploy", to="live"))
    assert "was not executed" in (await app.ask("go", dry_run=True)).answer
    (called,) = (await kernel.events.list(pattern="tool.called")).items
    assert (called.data["arguments"], called.data["dryRun"], ran) == ({"to": "live"}, True, [])


async def test_an_app_may_replace_a_built_in_for_itself_alone(daemon, use):
    async with Kernova.create(url=daemon.url, name="other") as other:
        other.tool("math-eval", execute=lambda: "mine")
        assert (await other.get_kernel().tools.invoke(name="math-eval")).output == "mine"
        assert await use("math-eval", expression="1") == 1


async def test_a_function_serves_as_the_search_provider(daemon, model):
    model.default = then_report(call("web-search", query="owls"))
    config = {"web_search_provider": lambda query: [{"title": query}]}
    async with Kernova.create(url=daemon.url, built_in_tools=config) as app:
        assert (await app.ask("go")).answer == '[{"title":"owls"}]'
