import asyncio
import os
import pty
import sys

import pytest
from textual import events

from kernovad.tui.app import TABS
from tests.support.daemons import cli
from tests.support.dashboard import dashboard
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually, pending_approval

EMPTY = {
    "Overview": "No runs yet.",
    "Chat": "Ask an agent something.",
    "Runs": "Every ask, task and firing is a run.",
    "Approvals": "Nothing waits for your approval.",
    "Memory": "Press a to add a memory",
    "Journal": "journal is empty",
    "Tasks": "The queue is empty.",
    "Rules": "No schedules, triggers or watchers.",
    "Processes": "No processes.",
    "Events": "No events yet.",
}
ODD = "[/x][b]a\x1b]0;title\x07\u202e東"


@pytest.mark.parametrize("settings", [{"engine": {"heartbeat_interval_ms": 3_600_000}}])
async def test_every_view_of_a_new_daemon_says_what_it_is_for(ui):
    for tab in TABS:
        await ui.go(tab.TITLE)
        await ui.sees(EMPTY[tab.TITLE], "Events", "leave" if tab.TITLE == "Chat" else "q quit")


async def test_the_palette_the_help_and_the_mouse_reach_views_and_actions(ui):
    await ui.press("colon", *"memory")
    await ui.sees("Go to Memory", without=["Go to Chat"])
    await ui.press("enter")
    await ui.sees("Nothing is remembered")
    await ui.press("ctrl+p", *"add")
    await ui.sees("Add a memory to the layer", without=["Go to Chat"])
    await ui.press("enter")
    await ui.sees("Remember in longterm")
    await ui.press("escape", "question_mark")
    await ui.sees("Forget the memory", "Open the command palette")
    await ui.press("escape", "right_square_bracket")
    await ui.sees("journal is empty")
    await ui.pilot.click(offset=(ui.screen.splitlines()[1].index("Tasks"), 1))
    await ui.sees("The queue is empty.")


async def test_markup_and_terminal_escapes_stay_text_in_every_view(ui, app, kernel, model, restarts):
    def shown_as_text():
        assert not {"\x1b", "\x07", "\u202e"} & set(ui.screen)
        return "[/x][b]a\\" in ui.screen

    app.agent(ODD, description=ODD).schedule(ODD, "0 9 1 1 *", goal=ODD)
    await app.enqueue(ODD, {ODD: ODD})
    await app.remember(ODD, tags=[ODD])
    model.default = then_report(call("restart", **{ODD: ODD}))
    await app.submit(ODD, agent="sre", thread_id=ODD)
    await pending_approval(app)
    await kernel.events.publish("odd", {ODD: ODD})
    for title in (each.TITLE for each in TABS if each.TITLE not in ("Chat", "Processes")):
        await ui.go(title)
        await eventually(shown_as_text)
    for keys, words in (("4e", "with these"), ("5d", "Forget this"), ("8d", "Remove this")):
        await ui.press(*keys)
        await ui.sees(words)
        assert shown_as_text()
        await ui.press("escape")

    model.default = f"{ODD} &#x202e; done"
    await ui.go("Chat")
    for key in ("ctrl+g", "ctrl+t"):
        await ui.press(key)
        await eventually(shown_as_text)
        await ui.press("enter")
    await ui.sees("thread [/x]")
    await ui.enter("Go")
    await ui.sees("&#x202e; done")
    assert shown_as_text()


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0}}])
async def test_it_attaches_to_a_url_and_survives_any_size(daemon, app, kernel):
    url = (await kernel.gateway.status()).url.replace("http", "ws") + "/rpc"
    await app.ask("Over the wire")
    async with dashboard(url, token=(await kernel.gateway.create_token(role="admin")).token) as ui:
        for size in ((3, 2), (200, 50)):
            await ui.pilot.resize_terminal(*size)
            await ui.press("1", "3", "enter", "escape")
        await ui.sees("1 Overview", "OWNER", "Over the wire")


async def test_the_command_runs_on_a_terminal_and_refuses_a_pipe(process):
    await process.start()
    code, _, err = await cli("ui", "--url", process.url)
    assert (code, "needs a terminal" in err) == (2, True)

    ours, theirs = pty.openpty()
    output = bytearray()
    asyncio.get_running_loop().add_reader(ours, lambda: output.extend(os.read(ours, 65536)))
    command = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "kernovad", "ui", "--url", process.url),
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
    )
    try:
        await eventually(lambda: b"healthy" in output)
        os.write(ours, b"q")
        assert await command.wait() == 0
        assert b"Traceback" not in output
    finally:
        asyncio.get_running_loop().remove_reader(ours)
        if command.returncode is None:
            command.kill()
        os.close(ours)
        os.close(theirs)


async def test_keys_that_arrive_together_close_a_dialog_once(ui, kernel):
    def twice(key):
        for _ in range(2):
            ui.app.post_message(events.Key(key, None))

    await ui.press("colon", *"memory")
    await ui.sees("Go to Memory", without=["Go to Chat"])
    twice("enter")
    await ui.sees("Nothing is remembered")
    await ui.press("a", "x")
    twice("enter")
    await ui.sees("Remembered in longterm.")
    assert [entry.content for entry in (await kernel.memory.list()).items] == ["x"]
