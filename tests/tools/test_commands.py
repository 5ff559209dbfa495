import json

import pytest

from kernova_client.built_ins import AGENT_TOOLS
from tests.support.daemons import cli, terminal
from tests.support.model_server import call, then_report
from tests.support.waiting import pending_approval


@pytest.fixture
async def deploying(app, model):
    await app.tool("deploy", execute=lambda params: f"to {params['to']}", requires_approval=True).ready()
    model.default = then_report(call("deploy", to="live\x1b[2J"))
    await app.agent("ops").ready()


async def test_init_enables_an_agents_own_tools_and_writes_skills(daemon):
    await cli("init", "--data-dir", daemon.data_dir)
    await daemon.restart()
    _, tools, _ = await cli("tools", "list", "--url", daemon.url, "--json")
    assert {tool["name"] for tool in json.loads(tools)["items"]} >= {*AGENT_TOOLS, "math-eval"}
    assert "Running shell commands safely." in (await cli("skills", "list", "--url", daemon.url))[1]
    assert (await cli("skills", "read", "git", "--url", daemon.url))[1].startswith("# Git")


async def test_invoke_prints_the_output_or_fails(daemon):
    invoke = ("tools", "invoke", "--url", daemon.url, "math-eval")
    assert await cli(*invoke, '{"expression": "6*7"}') == (0, "42\n", "")
    assert (await cli(*invoke, '{"expression": "1/0"}'))[0] == 1
    assert (await cli(*invoke, "{"))[0] == 2


async def test_an_approval_is_listed_and_approved_with_other_arguments(app, daemon, deploying, caplog):
    handle = await app.submit("go")
    approval = await pending_approval(app)
    _, listed, _ = await cli("approvals", "--url", daemon.url)
    assert (approval.id in listed, "\x1b" in listed) == (True, False)
    assert f"kernovad approvals approve {approval.id}" in caplog.text
    await cli("approvals", "approve", approval.id, "--arguments", '{"to": "test"}', "--url", daemon.url)
    assert (await handle.result()).answer.endswith("]\nto test")
    code, _, error = await cli("approvals", "deny", approval.id, "--url", daemon.url)
    assert (code, "already approved" in error) == (1, True)


@pytest.mark.parametrize(
    "dialogue",
    [
        [("Approve?", "y\n"), ("to live", "")],
        [("Approve?", "no, not today\n"), ("said: not today", "")],
        [
            ("Approve?", "e\n"),
            ("Arguments", "{\n"),
            ("Approve?", "e\n"),
            ("Arguments", '{"to": "test"}\n'),
            ("to test", ""),
        ],
    ],
)
async def test_ask_prompts_on_a_terminal(daemon, deploying, dialogue):
    async with terminal("ask", "go", "--agent", "ops", "--url", daemon.url) as after:
        for shown, typed in dialogue:
            await after(shown, typed)


async def test_a_prompt_ends_when_someone_else_decides(app, daemon, kernel, deploying):
    async with terminal("ask", "go", "--agent", "ops", "--url", daemon.url) as after:
        await after("Approve?")
        await kernel.approvals.decide((await pending_approval(app)).id, "approve")
        await after("to live")
