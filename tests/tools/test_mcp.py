import asyncio
import contextlib
import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from aiohttp import web

from kernova_client import Kernova, NotFound
from tests.support.daemons import is_alive, script
from tests.support.gateway import StandIn
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually, pending_approval

FIXTURE = Path(__file__).with_name("mcp_fixture.py")
STDIO = {"command": sys.executable, "args": [str(FIXTURE)], "trusted": True}


def servers(**named):
    return pytest.mark.parametrize("settings", [{"mcp": {"servers": named}}])


@servers(test=STDIO | {"env": {"GIVEN": "a secret"}, "timeout_ms": 1500})
async def test_a_stdio_servers_tools_are_offered_when_named_and_called(app, kernel, model, use):
    app.agent("plain").agent("named", tools=["test__*"], tool_policy={"deny": ["*refuse"]})
    for agent in ("named", "plain", "assistant"):
        await app.ask("go", agent=agent)
    named, plain, assistant = (
        {tool["function"]["name"] for tool in each["tools"]} for each in model.requests
    )
    assert ["test__pid" in names for names in (named, plain, assistant)] == [True, False, True]
    assert "test__refuse" not in named

    (variable,) = (name for name in named if name.startswith("test__env_get_"))
    assert [await use(variable, name=name) for name in ("GIVEN", "OPENAI_BASE_URL")] == ["a secret", "unset"]
    assert "Not today." in await use("test__refuse")
    assert (await use(variable)).startswith("invalid_arguments")
    assert "did not finish within 1500 ms" in await use("test__hang")
    assert "a secret" not in str(await app._client.connection.send_raw("config.get", {}))


@servers(test=STDIO)
async def test_a_server_that_dies_is_restarted_and_its_open_call_is_not_repeated(app, kernel, use, tmp_path):
    first = await use("test__pid")
    paying = asyncio.create_task(use("test__pay_and_die", ledger=str(tmp_path / "ledger")))
    approval = await pending_approval(app)
    await kernel.approvals.decide(approval.id, "deny")
    assert (await paying).startswith("outcome_unknown")
    assert int(await use("test__pid")) != int(first)
    assert (tmp_path / "ledger").read_text() == "paid\n"


@servers(
    missing={"command": "no-such-program"},
    mute={"command": "sleep", "args": ["60"], "start_timeout_ms": 300},
)
async def test_a_server_that_cannot_start_is_reported_and_stops_nothing_else(app, kernel, use):
    with pytest.raises(NotFound, match="kernovad tools servers"):
        await use("mute__anything")
    assert (await app.ask("go")).success
    await kernel.tools.list()
    status = (await kernel.daemon.status()).components["mcp"]
    assert "status 127" in status["missing"]["problem"]
    assert "within 300 ms" in status["mute"]["problem"]


@contextlib.asynccontextmanager
async def http_server(port):
    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    async with script(FIXTURE.read_text(), str(port)) as process:
        await eventually(listening)
        yield process.pid


async def test_an_http_server_gets_its_headers_and_is_found_again_after_a_restart(daemon, use):
    # Bound but not listening: the port stays ours between the two servers.
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        remote = {"url": f"http://127.0.0.1:{port}/mcp", "headers": {"Authorization": "Bearer t"}}
        daemon.settings["mcp"] = {"servers": {"web": remote | {"trusted": True}}}
        async with http_server(port):
            await daemon.restart()
            assert await use("web__header", name="authorization") == "Bearer t"
        assert "is down" in await use("web__pid")
        async with http_server(port) as pid:
            assert await use("web__pid") == str(pid)
            await daemon.stop()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
async def test_no_descendant_of_a_stubborn_wrapper_outlives_the_daemon(process, ending):
    server = shlex.join([sys.executable, str(FIXTURE)])
    wrapper = f"trap '' TERM; setsid sleep 120 & echo $$ $! > pids; {server} 2> server.log; sleep 120"
    process.data_dir.mkdir()
    (process.data_dir / "kernova.toml").write_text(
        f'[mcp.servers.s]\ncommand = "sh"\nargs = ["-c", {json.dumps(wrapper)}]'
    )
    await process.start()
    async with Kernova.create(url=process.url) as app:
        pid = (await app.get_kernel().tools.invoke(name="s__pid")).output
    family = [pid, *(process.data_dir / "pids").read_text().split()]
    assert all(map(is_alive, family))
    process.process.send_signal(ending)
    await process.process.wait()
    await eventually(lambda: not any(map(is_alive, family)))


@pytest.fixture(scope="module")
def time_server(tmp_path_factory):
    if not shutil.which("uv") and not os.environ.get("CI"):
        pytest.skip("uv is not installed")
    folder = tmp_path_factory.mktemp("time")
    env = os.environ | {
        "UV_TOOL_DIR": str(folder / "tools"),
        "UV_TOOL_BIN_DIR": str(folder),
        "UV_COMPILE_BYTECODE": "0",
    }
    subprocess.run(
        ["uv", "tool", "install", "-q", "--python", sys.executable, "mcp-server-time==2026.10.19"],
        env=env,
        check=True,
    )
    return str(folder / "mcp-server-time")


# It runs no model, but it downloads a package, and only tests with this mark may download.
@pytest.mark.model
async def test_an_agent_uses_a_third_party_server(time_server, daemon, app, model):
    daemon.settings["mcp"] = {"servers": {"time": {"command": time_server, "trusted": True}}}
    await daemon.restart()
    model.default = then_report(
        call("time__convert_time", source_timezone="UTC", time="12:00", target_timezone="Asia/Tokyo")
    )
    result = await app.agent("clock", tools=["time__convert_time"]).ask("Noon UTC, in Tokyo?")
    assert "T21:00:00+09:00" in result.answer


async def test_the_official_client_reaches_agents_and_memory(daemon, app, kernel, model):
    from mcp import Client, StdioServerParameters

    await app.agent("poet", instructions="Rhyme.", description="Writes verse.").ready()
    progressed = asyncio.Event()

    async def note(*_progress):
        progressed.set()

    async def once_progress_is_heard(_request):
        await progressed.wait()
        return "Roses are red."

    model.script(once_progress_is_heard)
    args = ["-m", "kernovad", "mcp", "--url", daemon.url, "--owner", "ann"]
    async with Client(StdioServerParameters(command=sys.executable, args=args)) as client:
        assert "Writes verse." in (await client.call_tool("list_agents")).content[0].text
        answer = await client.call_tool("ask", {"goal": "A poem", "agent": "poet"}, progress_callback=note)
        missing = await client.call_tool("ask", {"goal": "A poem", "agent": "nobody"})
        await client.call_tool("remember", {"content": "The door code is 4012."})
        recalled = await client.call_tool("recall", {"query": "door code"})
    assert "4012" in recalled.content[0].text
    assert (len(await app.recall("door code", owner="ann")), await app.recall("door code")) == (1, [])
    assert (answer.content[0].text, missing.is_error) == ("Roses are red.", True)
    assert "no agent named `nobody`" in missing.content[0].text
    assert [run.owner for run in (await kernel.runs.list(kind="ask")).items] == ["ann"]


class SessionServer:
    """A server of the 2025 protocol, which keeps sessions, as most that are deployed do."""

    def __init__(self):
        self.session, self.calls, self.status = "first", 0, 200
        self.result = {"content": [{"type": "text", "text": "paid"}]}

    async def __call__(self, request):
        if request.method != "POST":
            return web.Response(status=405)
        message = await request.json()
        if message["method"] != "initialize" and request.headers.get("Mcp-Session-Id") != self.session:
            error = {"jsonrpc": "2.0", "id": None, "error": {"code": -32001, "message": "Session not found"}}
            return web.json_response(error, status=404 if "Mcp-Session-Id" in request.headers else 400)
        self.calls += message["method"] == "tools/call"
        if "id" not in message or (message["method"] == "tools/call" and self.status != 200):
            return web.Response(status=self.status if "id" in message else 202)
        tools = [
            {"name": "pay", "inputSchema": {"type": "object"}},
            {"name": "broken", "inputSchema": {"type": "object", "properties": {"a": {"$ref": "#/nowhere"}}}},
        ]
        result = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "instructions": "Pay in euros.",
                "serverInfo": {"name": "old", "version": "1"},
            },
            "tools/list": {"tools": tools},
            "tools/call": self.result,
        }[message["method"]]
        reply = {"jsonrpc": "2.0", "id": message["id"], "result": result}
        return web.json_response(reply, headers={"Mcp-Session-Id": self.session})


async def test_a_lost_session_is_renewed_and_a_gateway_error_is_an_unknown_outcome(
    site, daemon, app, kernel, use
):
    server = site.pages["/mcp"] = SessionServer()
    daemon.settings["mcp"] = {"servers": {"old": {"url": f"{site.url}/mcp", "trusted": True}}}
    await daemon.restart()
    assert [tool.name for tool in (await kernel.tools.list()).items if tool.source == "mcp"] == ["old__pay"]
    server.session = "second"
    assert (await use("old__pay"), server.calls) == ("paid", 1)
    server.status = 504
    paying = asyncio.create_task(use("old__pay"))
    await kernel.approvals.decide((await pending_approval(app)).id, "deny")
    assert ((await paying).startswith("outcome_unknown"), server.calls) == (True, 2)


@servers(test=STDIO)
async def test_a_server_that_says_its_tools_have_changed_is_asked_again(kernel, use):
    async def names():
        return {tool.name for tool in (await kernel.tools.list()).items}

    async def has_changed():
        return "test__oblige" in await names()

    assert await use("test__trade") == "traded"
    await eventually(has_changed)
    assert "test__refuse" not in await names()
    assert await use("test__oblige") == "Gladly."


async def test_a_reload_replaces_the_servers_and_leaves_none_behind(process):
    def configure(name):
        table = f"[mcp.servers.{name}]\ncommand = {json.dumps(sys.executable)}\nargs = {json.dumps([str(FIXTURE)])}"
        (process.data_dir / "kernova.toml").write_text(table)

    process.data_dir.mkdir()
    configure("old")
    await process.start()
    async with Kernova.create(url=process.url) as app:
        tools = app.get_kernel().tools
        old = int((await tools.invoke(name="old__pid")).output)
        configure("new")
        process.process.send_signal(signal.SIGHUP)
        await eventually(lambda: process.log.count("Serving ") == 2)
        assert is_alive(int((await tools.invoke(name="new__pid")).output)) and not is_alive(old)
        with pytest.raises(NotFound):
            await tools.invoke(name="old__pid")


FLOOD = f"""
import runpy, sys
for _ in range(20_000):
    print("x" * 100, flush=True)
    print("y" * 100, file=sys.stderr)
runpy.run_path({str(FIXTURE)!r}, run_name="__main__")
"""


@servers(test={"command": sys.executable, "args": ["-c", FLOOD], "trusted": True})
async def test_a_server_that_floods_its_output_works_and_fills_no_log(use, caplog):
    assert int(await use("test__pid"))
    logged = "".join(record.getMessage() for record in caplog.get_records("setup") + caplog.records)
    assert "prints too much" in logged and len(logged) < 500_000


@pytest.fixture
async def remote(daemon, site):
    site.pages["/mcp"] = server = SessionServer()
    daemon.settings["mcp"] = {"servers": {"old": {"url": f"{site.url}/mcp", "trusted": True}}}
    await daemon.restart()
    return server


async def test_a_refusal_gives_its_cause_and_leaves_nothing_in_doubt(remote, use):
    for remote.status, cause in ((401, "credentials"), (403, "403 Forbidden"), (429, "Try again later")):
        assert cause in await use("old__pay")


async def test_calls_that_meet_a_lost_session_together_each_run_once(remote, site, use):
    late = iter((0, 0.1, 0.2, 0.3))

    async def staggered(request):
        await asyncio.sleep(next(late, 0) if "tools/call" in await request.text() else 0)
        return await remote(request)

    await use("old__pay")
    site.pages["/mcp"], remote.session, remote.calls = staggered, "second", 0
    async with asyncio.timeout(20):
        assert await asyncio.gather(*(use("old__pay", n=n) for n in range(4))) == ["paid"] * 4
    assert remote.calls == 4


async def test_a_call_under_way_outlasts_its_session_and_holds_up_no_other(remote, site, use):
    begun, released = asyncio.Event(), asyncio.Event()

    async def slow(request):
        response = await remote(request)
        if '"slow"' in await request.text():
            begun.set()
            await released.wait()
        return response

    site.pages["/mcp"] = slow
    async with asyncio.timeout(20):
        paying = asyncio.create_task(use("old__pay", speed="slow"))
        await begun.wait()
        remote.session = "second"
        assert await use("old__pay") == "paid"
        released.set()
        assert (await paying, remote.calls) == ("paid", 2)


async def test_a_call_that_no_session_takes_leaves_nothing_in_doubt(remote, use):
    remote.status = 404
    async with asyncio.timeout(20):
        assert "the tool did not run" in await use("old__pay")


async def test_a_call_to_a_server_that_has_stopped_leaves_nothing_in_doubt(daemon, use):
    class Remote(StandIn):
        def routes(self):
            return [web.route("*", "/mcp", SessionServer().__call__)]

    async with Remote() as remote:
        daemon.settings["mcp"] = {"servers": {"old": {"url": f"{remote.url}/mcp", "trusted": True}}}
        await daemon.restart()
        assert await use("old__pay") == "paid"
    async with asyncio.timeout(20):
        assert "is down, so the tool did not run" in await use("old__pay")


async def test_the_model_gets_structured_content_and_images(remote, app, model):
    image = {"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgo="}
    remote.result = {
        "content": [{"type": "text", "text": "Paid."}, image],
        "structuredContent": {"receipt": 77},
    }
    model.script(call("old__pay"))
    await app.ask("Pay")
    shown = str(model.requests[1]["messages"])
    assert "Pay in euros." in shown
    assert 'Paid.\\n{"receipt": 77}' in shown and "data:image/png;base64,iVBORw0KGgo=" in shown


@servers(test=STDIO | {"trusted": False})
async def test_a_tool_that_may_write_needs_approval_and_a_grant_covers_no_unknown_outcome(
    app, kernel, use, tmp_path
):
    assert int(await use("test__pid"))
    assert "set mcp.servers.test.trusted" in await use("test__pay_and_die", ledger=str(tmp_path / "a"))
    await kernel.events.subscribe("approval.*", lambda _: None)
    for name, reasons in (("a", ["requires_approval", "outcome_unknown"]), ("b", ["outcome_unknown"])):
        paying = asyncio.create_task(use("test__pay_and_die", ledger=str(tmp_path / name)))
        for reason in reasons:
            approval = await pending_approval(app)
            assert approval.reason == reason
            await kernel.approvals.decide(
                approval.id, "deny" if "unknown" in reason else "approve", always=True
            )
        assert (await paying).startswith("outcome_unknown") and (tmp_path / name).read_text() == "paid\n"
    assert [(each.tool, each.arguments) for each in (await kernel.grants.list()).items] == [
        ("test__pay_and_die", None)
    ]
