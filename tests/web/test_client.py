"""kernova.js as the gateway serves it, in Node."""

import asyncio
import contextlib
import json
import os
import shutil

import pytest

from tests.support.gateway import fetch, gateway_url, new_token
from tests.support.model_server import Chunks, call, then_report

NODE = shutil.which("node")
pytestmark = pytest.mark.skipif(not NODE and not os.environ.get("CI"), reason="needs node")

PREAMBLE = """
import { Kernova } from "./kernova.mjs";
const [url, token] = process.argv.slice(2);
const print = (value) => console.log(JSON.stringify(value));
const status = (client, wanted) => new Promise((resolve) =>
  client.addEventListener("status", () => client.status === wanted && resolve()));
"""


@pytest.fixture
async def node(app, daemon, tmp_path):
    """Runs a script, and gives a function that reads what it prints next. A restart keeps the port."""
    url, token = await gateway_url(app), await new_token(app, "admin")
    daemon.settings["gateway"]["port"] = int(url.rpartition(":")[2])
    (tmp_path / "kernova.mjs").write_text((await fetch("GET", f"{url}/kernova.js"))[1])

    @contextlib.asynccontextmanager
    async def run(source):
        (tmp_path / "main.mjs").write_text(PREAMBLE + source)
        process = await asyncio.create_subprocess_exec(
            NODE, "--experimental-websocket", "main.mjs", url, token, stdout=asyncio.subprocess.PIPE
        )

        async def printed():
            return json.loads(await process.stdout.readline())

        try:
            yield printed
            assert await process.wait() == 0
        finally:
            if process.returncode is None:
                process.kill()

    return run


async def test_a_tool_that_runs_through_a_restart_runs_once_and_the_ask_is_answered(node, daemon, model):
    model.default = then_report(call("add", a=2, b=3))
    source = """
        const client = await Kernova.connect({ url, token, app: "sums" });
        let calls = 0;
        await client.tool({ name: "add" }, async ({ a, b }) => {
          if (++calls === 1) {
            print("running");
            await status(client, "reconnecting");
          }
          return a + b;
        });
        await client.call("agent.define", { name: "adder", tools: ["add"] });
        print([(await client.ask("Add")).answer, calls]);
        print([(await client.ask("Again")).answer, calls]);
        client.close();"""
    async with node(source) as printed:
        assert await printed() == "running"
        await daemon.restart()
        assert [await printed(), await printed()] == [["5", 1], ["5", 2]]


async def test_a_feed_and_a_subscription_resume_with_no_gap_or_repeat(node, daemon, model):
    model.script(Chunks("One, ", asyncio.Event().wait), Chunks("One, ", "two."))
    source = """
        const client = await Kernova.connect({ url, token });
        const types = [];
        const ended = new Promise((resolve) =>
          client.subscribe("intent.*", ({ type }) => types.push(type) === 2 && resolve()));
        const seqs = [];
        let [text, hasBegun] = ["", false];
        const run = await client.follow(await client.submit("Count"), (event) => {
          if (event.type !== "text") return void seqs.push(event.seq);
          if (!hasBegun) print((hasBegun = true));
          text = (event.offset ? text : "") + event.text;
        });
        await ended;
        print([run.status, text, types, new Set(seqs).size === seqs.length]);
        client.close();"""
    async with node(source) as printed:
        await printed()
        await daemon.restart()
        assert await printed() == ["completed", "One, two.", ["intent.created", "intent.completed"], True]


async def test_errors_have_codes_and_a_call_with_no_key_is_not_repeated(node, daemon, model):
    source = """
        const code = (promise) => promise.then(() => "no error", (error) => error.code);
        print(await code(Kernova.connect({ url, token: "knv_0" })));
        const client = await Kernova.connect({ url, token });
        print(await code(client.call("run.get", { runId: "none" })));
        print(await code(client.ask("x".repeat(client.welcome.maxMessageBytes))));
        print(await code(client.call("intent.ask", { goal: "Half a pair: \\ud83d" })));
        client.close();"""
    asked = asyncio.Event()

    async def hang(_request):
        asked.set()
        await asyncio.Event().wait()

    model.script(hang)
    async with node(source) as printed:
        assert [await printed() for _ in range(3)] == ["unauthorized", "not_found", "limit_exceeded"]
        await asked.wait()
        await daemon.restart()
        assert await printed() == "outcome_unknown"
