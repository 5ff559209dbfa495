"""The windows of processes, and Web Applets, in Chromium."""

import json

import pytest

from kernova_client import Attachment, Process, Window, tool
from kernova_client.errors import InvalidParams
from tests.support.browser import new_tab
from tests.support.gateway import gateway_url
from tests.support.model_server import call, then_report, tool_results
from tests.support.waiting import eventually, pending_approval
from tests.support.web_app import blank_pdf, open_applet, say, sign_in

PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>'
PAGE = """<script>
    fetch("/healthz").then(() => "reached", () => "blocked")
        .then(result => parent.postMessage(`${origin} ${result}`, "*"))
</script>"""


class Viewer(Process):
    def window(self):
        return {
            "image": Window(file=Attachment("chart.svg", PICTURE)),
            "pdf": Window("Report", file=Attachment("report.pdf", blank_pdf())),
            "page": Window("<b>Page</b>", html=PAGE),
        }[self.state["kind"]]

    @tool
    def turn_to(self, kind: str):
        """Show something else."""
        self.state["kind"] = kind


async def saved_data(kernel, expected):
    async def is_saved():
        (process,) = (await kernel.processes.list()).items
        return process.state and process.state["data"] == expected

    await eventually(is_saved)


async def test_a_process_shows_an_image_a_pdf_and_a_page(tab, app, kernel, model):
    await sign_in(tab, app.tool("view", execute=lambda given: Viewer(**given)).agent("clerk"))
    model.script(call("view", kind="image"), "Here.", call("view__turn_to", kind="pdf"), "There.")
    await say(tab, "The chart")
    await tab.until("document.querySelector('.panel img').naturalWidth === 30")
    await tab.shows(".reply", "Here.")
    await say(tab, "The report")
    await tab.shows(".tab", "Report")
    await tab.shows(".panel iframe[src^='blob:']")
    await tab.shows(".reply", "There.")

    await tab.evaluate("addEventListener('message', ({data}) => window.heard = data)")
    model.script(call("view__turn_to", kind="page"), "And there.")
    await say(tab, "The page")
    await tab.shows(".tab", "<b>Page</b>")
    await tab.until("window.heard === 'null blocked'")

    await tab.click("button", "Close this window")
    await tab.click("dialog button", "Close")
    await tab.lacks(".windows")
    assert [each.status for each in (await kernel.processes.list()).items] == ["cancelled"]
    tab.faults[:] = [each for each in tab.faults if "/healthz" not in each]


def test_a_window_shows_one_thing():
    with pytest.raises(InvalidParams, match="exactly one"):
        Window("Both", url="http://127.0.0.1", html="<p>")


async def test_an_applet_gives_the_agent_its_actions_and_data_and_is_restored(
    browser, tab, app, kernel, model, applet
):
    await sign_in(tab, app.agent("clerk", tool_policy={"deny": ["open_applet__probe"]}))
    await open_applet(tab, applet)
    await tab.shows(".tab", "Packing list")
    await tab.click(".applet iframe")
    await saved_data(kernel, {"items": ["socks"]})

    model.default = then_report(call("open_applet__add_item", item="boots"))
    await say(tab, "Add boots")
    await tab.click("button", "Approve")
    await tab.shows(".reply", '["socks","boots"]')
    offered = [each["function"]["name"] for each in model.requests[0]["tools"]]
    assert [name for name in offered if "applet" in name] == ["open_applet__add_item"]
    assert "socks" in json.dumps(model.requests[0]["messages"])

    await tab.reload()
    await tab.shows(".tab", "Packing list")
    model.default = then_report(call("open_applet__add_item", item="piano"))
    await say(tab, "Add the piano")
    await tab.click("button", "Approve")
    await tab.shows(".reply", "That will not fit.")
    await tab.click(".applet iframe")
    await saved_data(kernel, {"items": ["socks", "boots", "socks"]})

    revision = (await kernel.processes.list()).items[0].revision
    async with new_tab(browser) as other:
        await other.open(await tab.evaluate("location.href"))

        async def has_taken_over():
            return (await kernel.processes.list()).items[0].revision > revision

        await eventually(has_taken_over)
        await tab.send("Page.bringToFront")
        await tab.click(".applet iframe")
        await tab.shows(".applet", "open in another tab")
    await saved_data(kernel, {"items": ["socks", "boots", "socks"]})


async def test_an_agent_opens_an_applet_for_a_user_which_reaches_neither_token_nor_daemon(
    tab, app, kernel, model, applet
):
    await sign_in(tab, app.agent("clerk", tools=["open_applet"]), owner="ada", app="test")
    model.script(
        call("open_applet", url=applet), call("open_applet__probe", gateway=await gateway_url(app)), "Done."
    )
    await say(tab, "Open my list")
    for name in ("open_applet", "open_applet__probe"):
        approval = await pending_approval(app)
        assert approval.tool == name
        assert (applet in tab.requested) == (name != "open_applet")
        await kernel.approvals.decide(approval.id, decision="approve")
    await tab.shows(".reply", "Done.")
    found = json.loads(tool_results(model.requests[-1])[-1])["data"]
    assert found == {"items": [], "storage": "blocked", "page": "blocked", "daemon": "blocked", "token": None}


async def test_a_chat_and_its_applet_go_on_after_a_restart(tab, app, daemon, kernel, model, applet):
    await sign_in(tab, app.agent("clerk"))
    await open_applet(tab, applet)
    await tab.shows(".tab", "Packing list")
    await tab.click(".applet input")
    await tab.click(".applet iframe")
    await saved_data(kernel, {"items": ["socks"]})

    daemon.settings["gateway"]["port"] = int((await gateway_url(app)).rpartition(":")[2])
    await daemon.restart()
    model.default = then_report(call("open_applet__add_item", item="boots"))
    await say(tab, "Add boots")
    await tab.shows(".reply", '["socks","boots"]')
    assert await tab.texts(".toast") == []
    assert daemon.core.store.reader.value("SELECT exposed FROM threads")
    assert (await kernel.daemon.status()).problems == []


async def test_the_gateways_own_pages_are_refused_as_a_window(tab, app):
    await sign_in(tab, app)
    await open_applet(tab, await gateway_url(app))
    await tab.shows("dialog .problem", "cannot show the gateway's own address")
