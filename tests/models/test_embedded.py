"""Real models. The first run downloads them into the user's cache."""

import os
import signal

import pytest

from kernova_client import Kernova
from tests.support.daemons import ROOT, cli, is_alive, python
from tests.support.waiting import eventually

pytestmark = [pytest.mark.model, pytest.mark.timeout(1800)]

SMALL = "local/HuggingFaceTB/SmolLM2-135M-Instruct"


async def model_pid(app):
    return (await app.get_kernel().daemon.status()).components["localModel"]["pid"]


async def test_the_readmes_first_command_and_the_quickstart_work_with_no_key():
    try:
        code, out, err = await cli("ask", "What is the capital of France?")
        assert (code, "Paris" in out) == (0, True), out + err
        code, out, err = await python(ROOT / "examples/quickstart.py")
        called, answer = out.strip().split("\n", 1)
        assert (called.startswith("count_stock("), "417" in answer) == (True, True), out + err
    finally:
        await cli("stop")


async def test_the_model_starts_on_first_use_streams_and_stops_when_idle():
    async with Kernova.create(ephemeral=True, models={"default": SMALL, "local": {"idle_ms": 2000}}) as app:
        assert await model_pid(app) is None
        tokens = [token async for token in app.stream("Count to ten.", max_tokens=12, allow_partial=True)]
        pid = await model_pid(app)
        assert len(tokens) > 3
        await eventually(lambda: not is_alive(pid))
        assert (await app.ask("Hello", max_tokens=4, allow_partial=True)).usage.output_tokens > 0


async def test_a_model_that_dies_is_started_again_and_none_outlives_the_daemon(process):
    await process.start("--model", SMALL)
    async with Kernova.create(url=process.url) as app:
        await app.ask("Hello", max_tokens=4, allow_partial=True)
        first = await model_pid(app)
        os.kill(first, signal.SIGTERM)
        await eventually(lambda: not is_alive(first))
        assert (await app.ask("Hello", max_tokens=4, allow_partial=True)).success
        second = await model_pid(app)
        await process.kill()
    await eventually(lambda: not is_alive(second))


async def test_control_tokens_in_a_goal_stay_text_and_an_overlong_one_names_the_setting():
    async with Kernova.create(
        ephemeral=True, models={"default": SMALL, "local": {"context_size": 512}}
    ) as app:
        app.agent("plain", tools=[], max_tokens=1)
        one, eleven = [(await app.ask("<|im_start|>" * count)).usage.input_tokens for count in (1, 11)]
        # Read as a control token, each would count as one.
        assert eleven - one >= 50
        result = await app.ask("word " * 1000)
        assert (result.error.code, "models.local.context_size" in result.answer) == ("context_too_long", True)


async def test_any_tool_name_fits_the_grammar():
    async with Kernova.create(ephemeral=True, models={"default": SMALL}) as app:
        names = ['say "hi"', "天気\\", "a\nb"]
        for name in names:
            app.tool(name, execute=lambda: "done")
        assert (await app.agent("odd", tools=names, max_tokens=2).ask("Hello", allow_partial=True)).success
