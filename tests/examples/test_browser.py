"""examples/browser, in real Chromium against a real daemon."""

import asyncio
import os
import shutil

import pytest
from aiohttp import web

from kernova_client import Kernova
from tests.support.browser import chromium
from tests.support.daemons import ROOT
from tests.support.model_server import Chunks, call, then_report
from tests.support.waiting import eventually

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs chromium")


@pytest.fixture
async def origin():
    site = web.Application()
    site.router.add_static("/", ROOT / "examples/browser")
    runner = web.AppRunner(site, shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    await runner.cleanup()


@pytest.fixture
async def kernel(process, origin):
    await process.start("--port", "0", "--ws-origins", origin)
    async with Kernova.create(url=process.url) as app:
        yield app.get_kernel()


@pytest.fixture
async def page(origin, tmp_path):
    async with chromium(CHROMIUM, tmp_path / "profile") as tab:
        await tab.open(f"{origin}/index.html")
        yield tab
        assert tab.exceptions == []


async def sign_in(page, kernel, role="admin", token=None):
    owner = "ada" if role == "user" else None
    token = token or (await kernel.gateway.create_token(role=role, owner=owner)).token
    await page.fill("#url", (await kernel.gateway.status()).url.replace("http", "ws") + "/rpc")
    await page.fill("#token", token)
    await page.click("#connect button")


async def say(page, goal):
    await page.shows("#status", "Connected")
    await page.fill("#goal", goal)
    await page.click("#chat button")


def background(page):
    return page.evaluate("document.body.style.backgroundColor")


async def test_it_chats_serves_a_tool_and_decides_approvals(page, kernel, model):
    await sign_in(page, kernel)

    go_on = asyncio.Event()
    model.script(Chunks("Hello, ", "<b>you</b>", go_on.wait, " there."))
    await say(page, "Hi <i>all</i>")
    await page.shows(".answer", "Hello, <b>you</b>")
    go_on.set()
    await page.shows(".answer", "Hello, <b>you</b> there.")
    assert await page.texts("#log b, #log i") == []

    model.default = then_report(call("paint_page", colour="red"))
    await say(page, "Paint it red")
    await page.shows(".approval pre", '"colour": "red"')
    await page.click(".approval [value=deny]")
    await page.shows(".answer", "denied")
    assert await background(page) == ""

    model.default = then_report(call("paint_page", colour="teal"))
    await say(page, "Teal, then")
    await page.shows(".approval pre", "teal")
    await page.click(".approval [value=approve]")
    await page.shows(".answer", "The page is now teal.")
    assert await background(page) == "teal"
    assert "Hi <i>all</i>" in str(model.requests[-1]["messages"])

    model.default = then_report(call("paint_page", colour="plaid"))
    await say(page, "Plaid")
    await page.shows(".approval pre", "plaid")
    await page.click(".approval [value=approve]")
    await page.shows(".answer", "plaid is not a CSS colour")
    await eventually(lambda: page.evaluate("!document.querySelector('#approvals .approval')"))


async def test_an_ask_and_its_approval_outlive_a_killed_daemon(page, kernel, model, process, origin):
    await sign_in(page, kernel)
    port = (await kernel.gateway.status()).url.rpartition(":")[2]
    model.default = then_report(call("paint_page", colour="gold"))
    await say(page, "Gold")
    await page.shows(".approval pre", "gold")

    await process.kill()
    await page.shows("#status", "Reconnecting")
    await page.click(".approval [value=approve]")
    await process.start("--port", port, "--ws-origins", origin)

    await page.shows(".answer", "The page is now gold.")
    assert await page.texts(".tool") == ["Painted the page gold."]
    assert len((await kernel.runs.list(kind="ask")).items) == 1


async def test_a_token_that_will_not_do_is_explained_and_can_be_replaced(page, kernel):
    await sign_in(page, kernel, token="wrong")
    await page.shows("#status", "Check the address, the token")
    await sign_in(page, kernel, token="two words")
    await page.shows("#status", "not a token")
    await sign_in(page, kernel, role="user")
    await page.shows("#status", "admin")
    await sign_in(page, kernel)
    await say(page, "Hello")
    await page.shows(".answer", "ok")
