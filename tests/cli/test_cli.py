import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest

from kernovad.cli.root import root
from kernovad.config import load_settings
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


async def test_live_status_follows_the_daemon_through_a_restart(process):
    await process.start()
    arguments = ("-m", "kernovad", "status", "--live", "--json", "--url", process.url)
    live = await asyncio.create_subprocess_exec(sys.executable, *arguments, stdout=asyncio.subprocess.PIPE)

    async def until_it_shows(pid):
        while (json.loads(await live.stdout.readline()) or {}).get("pid") != pid:
            pass

    try:
        await until_it_shows(process.process.pid)
        await process.kill()
        await until_it_shows(None)
        await process.start()
        await until_it_shows(process.process.pid)
    finally:
        live.send_signal(signal.SIGINT)
    assert await live.wait() == 0


async def test_bash_completes_commands_and_flags():
    script = (await cli("completion", "bash"))[1]
    trial = 'COMP_WORDS=(kernovad service install --us) COMP_CWORD=3; _kernovad_completion kernovad; echo "$COMPREPLY"'
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    out = subprocess.check_output(
        ["bash", "-c", f"{script}\n{trial}"], env=os.environ | {"PATH": path}, text=True
    )
    assert out == "--user\n"


def leaves(group):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from leaves(command) if isinstance(command, click.Group) else [command]


def test_every_command_has_help_and_takes_the_common_options():
    for command in leaves(root):
        flags = {flag for param in command.params for flag in param.opts}
        assert command.help and {"--json", "--data-dir", "--url"} <= flags, command.name


@pytest.mark.parametrize(
    ("flags", "embedder"),
    [
        (["--provider", "openai", "--vector-search"], "openai"),
        (["--provider", "anthropic", "--vector-search"], "local"),
        (["--no-vector-search"], "none"),
    ],
)
async def test_init_takes_a_name_and_a_choice_of_search(flags, embedder):
    await cli("init", "--name", "my-agent", *flags)
    assert load_settings([Path("kernova-data/kernova.toml")], {}, {}).memory.embedder == embedder
    assert "Your name is my-agent." in Path("kernova-data/constitution.md").read_text()
