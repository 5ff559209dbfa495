import json
from pathlib import Path

import pytest

from tests.support.daemons import cli
from tests.support.raw import RawClient


async def test_a_daemons_life(model):
    assert (await cli("status"))[0] == 3
    assert not Path("kernova-data").exists()
    assert "Created" in (await cli("init"))[1]
    assert "Kept" in (await cli("init"))[1]
    try:
        first = json.loads((await cli("start", "--detach", "--json"))[1])["pid"]
        assert f"process {first}" in (await cli("status"))[1]
        assert (await cli("restart", "--set", "limts.batch=1"))[0] == 2
        assert json.loads((await cli("--json", "status"))[1])["pid"] == first
        await cli("restart", "--set", "limits.batch=7")
        assert json.loads((await cli("call", "config.get"))[1])["limits"]["batch"] == 7
    finally:
        assert "Stopped" in (await cli("stop"))[1]
    assert (await cli("status"))[0] == 3


async def test_a_second_daemon_is_refused_and_the_first_is_untouched(process):
    await process.start()
    code, _, err = await cli("start", "--data-dir", process.data_dir)
    assert (code, f"process {process.process.pid}" in err) == (1, True)
    async with RawClient(process.data_dir) as raw:
        assert await raw.call("ping") == {"pong": True}


async def test_ask_reads_standard_input_and_prints_no_terminal_escapes(daemon, model):
    model.script("\x1b]0;title\x07[bold]café\x9b2J")
    code, out, _ = await cli("ask", "--url", daemon.url, stdin=b"from a pipe")
    assert (code, out) == (0, "\\x1b]0;title\\x07[bold]café\\x9b2J\n")
    assert model.requests[0]["messages"][-1]["content"] == "from a pipe"


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["call", "ping", "{oops"], 2, "must be a JSON object"),
        (["call", "run.get", '{"runId": 5}'], 2, "runId"),
        (["call", "no.such"], 1, "no method `no.such`"),
        (["ask", "hi", "--agent", "nobody"], 1, "no agent named `nobody`"),
        (["ask", "hi", "--model", "nonsense/"], 1, "nonsense"),
        (["ask"], 2, "Say what to ask"),
    ],
)
async def test_bad_input_gets_a_message_and_an_exit_code(daemon, arguments, code, cause):
    exit_code, out, err = await cli(*arguments, "--data-dir", daemon.data_dir)
    assert (exit_code, out) == (code, "")
    assert cause in err


@pytest.mark.parametrize("command", [["start"], ["start", "--detach"], ["ask", "hi"], ["init"]])
async def test_a_data_folder_that_is_a_file_is_refused(command):
    Path("taken").touch()
    code, _, err = await cli(*command, "--data-dir", "taken")
    assert (code, "data folder" in err) == (1, True)
