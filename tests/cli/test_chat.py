import asyncio
import json
import os
import pty
import signal
import sys

from aiohttp import web

from tests.support.daemons import cli
from tests.support.model_server import Chunks, call
from tests.support.waiting import eventually


async def test_lines_from_a_pipe_are_turns_of_one_thread(daemon, model):
    model.script("One\x1b[2J", "Two", "Three")
    typed = b"first\r\n\n/etc is a folder\n/new\n/model openai/other\nthird\n/exit\nunread\n"
    code, out, _ = await cli("chat", "--url", daemon.url, "--provider", "openai", "--model", "m", stdin=typed)
    assert (code, out) == (0, "One\\x1b[2J\nTwo\nThree\n")
    said = [
        [each["content"] for each in request["messages"] if each["role"] == "user"]
        for request in model.requests
    ]
    assert said == [["first"], ["first", "/etc is a folder"], ["third"]]
    assert [request["model"] for request in model.requests] == ["m", "m", "other"]


async def test_a_failed_turn_is_reported_and_the_chat_goes_on(daemon, model):
    model.script(web.json_response({"error": {"message": "No."}}, status=401), "Fine")
    code, out, _ = await cli("chat", "--json", "--url", daemon.url, stdin=b"one\ntwo\n")
    assert (code, [json.loads(line)["success"] for line in out.splitlines()]) == (1, [False, True])


async def test_at_a_terminal_it_asks_for_approvals_and_ctrl_c_stops_only_the_reply(
    daemon, app, kernel, model
):
    app.tool("pay", execute=lambda _: "paid", requires_approval=True)
    app.agent("clerk")
    await app.ready()
    model.script(Chunks("Once upon", asyncio.Event().wait), call("pay"), "All paid")
    terminal, theirs = pty.openpty()
    screen = bytearray()
    asyncio.get_running_loop().add_reader(terminal, lambda: screen.extend(os.read(terminal, 4096)))
    command = (sys.executable, "-m", "kernovad", "chat", "--agent", "clerk", "--url", daemon.url)
    chat = await asyncio.create_subprocess_exec(*command, stdin=theirs, stdout=theirs, stderr=theirs)

    async def answer(prompt, keys):
        await eventually(lambda: prompt in screen)
        del screen[: screen.index(prompt) + len(prompt)]
        os.write(terminal, keys)

    try:
        await answer(b"> ", b"A story\n")
        await answer(b"Once upon", b"")
        chat.send_signal(signal.SIGINT)
        await answer(b"> ", b"Pay\n")
        await answer(b"Approve?", b"y\n")
        await answer(b"All paid", b"")
        await answer(b"> ", b"\x04")
        assert await chat.wait() == 0
    finally:
        if chat.returncode is None:
            chat.kill()
        asyncio.get_running_loop().remove_reader(terminal)
        os.close(terminal)
        os.close(theirs)
    assert [run.status for run in (await kernel.runs.list(kind="ask")).items] == ["completed", "cancelled"]


async def test_attach_sends_files_with_the_next_message_only(daemon, model, tmp_path):
    (tmp_path / "my notes.txt").write_text("puffin")
    (tmp_path / "it's.txt").write_text("gannet")
    typed = f"/attach '{tmp_path}/my notes.txt'\n/attach {tmp_path}/it's.txt\none\ntwo\n/attach absent.txt\nthree\n"
    code, _, err = await cli("chat", "--url", daemon.url, stdin=typed.encode())
    first, second = (str(request["messages"][-1]) for request in model.requests)
    assert "puffin" in first and "gannet" in first and "puffin" not in second
    assert code != 0 and "absent.txt" in err
