from kernova_client import Kernova, Process
from tests.tui.test_frame import ODD


class Download(Process):
    def describe(self):
        return self.state["about"]


async def test_a_process_is_shown_suspended_resumed_killed_and_restored(ui, daemon, kernel):
    await ui.go("Processes")
    async with Kernova.create(url=daemon.url, name="worker") as worker:
        await worker.tool("fetch", execute=lambda: Download(about=ODD, percent=40)).ready()
        id = (await kernel.tools.invoke(name="fetch")).output["processId"]
        await ui.sees("● running", "Download", "percent: 40", "[/x][b]a\\", "p suspend", without=["u resume"])
        assert not {"\x1b", "\x07", "\u202e"} & set(ui.screen)
        await ui.press("p")
        await ui.sees("◆ suspended", "u resume")
        await ui.press("u")
        await ui.sees("● running")
    await ui.sees("waits for one that serves `fetch`")
    await ui.press("c", "y")
    await ui.sees("cancelled", "r retry")
    assert (await kernel.processes.get(id)).status == "cancelled"
    await ui.press("f")
    await ui.sees("Nothing matches.")
    await ui.press("escape")
    await ui.sees("r retry")
    await ui.press("r", "y")
    await ui.sees("◆ waiting")
    await ui.press("s")
    await ui.sees("hold:0")
