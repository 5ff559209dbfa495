import json

from kernova_client import Process
from tests.automation.test_commands import run  # noqa: F401
from tests.support.daemons import script
from tests.support.threads import process_in_status


async def test_a_process_is_listed_shown_suspended_resumed_and_killed(app, kernel, run):  # noqa: F811
    class Window(Process):
        """A window \x1b[2J"""

    assert await run("processes", "list") == "No processes."
    app.tool("open", execute=lambda: Window(url="example"))
    id = (await kernel.tools.invoke(name="open")).output["processId"]
    listed, shown = await run("processes", "list", "--live"), await run("processes", "show", id)
    assert id in listed and '{"url":"example"}' in shown and "\x1b" not in listed + shown
    assert await run("processes", "suspend", id) == f"{id} is suspended."
    await run("processes", "resume", id)
    await process_in_status(app, "running")
    assert json.loads(await run("processes", "kill", id, "--json"))["status"] == "cancelled"
    assert await run("processes", "list", "--live") == "No processes."


async def test_a_thread_is_sent_to_and_followed(daemon, run):  # noqa: F811
    await run("threads", "send", "t", "Hello")
    async with script(
        "from kernovad.cli import main; main()", "threads", "follow", "t", "--url", daemon.url
    ) as cli:
        assert [await cli.stdout.readline() for _ in range(2)] == [b"input: Hello\n", b"reply: ok\n"]
