"""Links, tokens, and what the gateway serves to whom."""

import socket

import aiohttp
import pytest
from websockets.exceptions import InvalidStatus

from kernova_client import Kernova
from kernovad import clock
from kernovad.gateway import gateway
from tests.support.daemons import cli
from tests.support.gateway import bearer, fetch, gateway_url, new_token, open_socket, post
from tests.support.model_server import call
from tests.support.waiting import pending_approval
from tests.support.web_app import new_link, say, sign_in, visit


def redeem(link):
    url, _, code = link.partition("/#link=")
    return post(f"{url}/app/sign-in", headers=bearer(code))


async def test_a_link_works_once_and_a_revoked_token_signs_the_page_out(tab, app, kernel):
    link = await new_link(app)
    await tab.open(link)
    await tab.shows("nav a", "Approvals")
    assert "link=" not in await tab.evaluate("location.href")
    url = await gateway_url(app)
    assert all(each.startswith(url) for each in tab.requested)

    (token,) = (await kernel.gateway.list_tokens()).items
    await kernel.gateway.revoke_token(token.id)
    await tab.shows(".sign-in .problem", "expired or has been revoked")
    await tab.open(link)
    await tab.shows(".sign-in .problem", "This link has expired, or has been used")

    for pasted, refusal in (("two words", "not a token"), ("knv_0", "unknown")):
        await tab.fill("input", pasted)
        await tab.press("Enter")
        await tab.shows(".problem", refusal)
    await tab.fill("input", f" {await new_token(app, 'admin')} ")
    await tab.press("Enter")
    await tab.shows(".composer")


async def test_a_user_sees_only_their_own_chat_and_can_sign_out(tab, app, kernel, model):
    await app.ask("Bob's secret", owner="bob", thread_id="bobs")
    app.tool("refund", execute=lambda _: "Paid from account 4711.", requires_approval=True)
    await sign_in(tab, app.agent("support"), owner="ada", app="test")
    assert await tab.texts("nav a") == []
    assert await tab.texts("option") == ["support"]
    await visit(tab, "runs")
    await visit(tab, "chat/bobs?owner=bob")
    await tab.shows(".empty", "What shall we work on?")

    model.script(call("refund", account="4711"), "Refunded.")
    await say(tab, "Refund me")
    await tab.shows(".approval", "waiting for an admin")
    assert await tab.texts(".approval button") == []
    await kernel.approvals.decide((await pending_approval(app)).id, decision="approve")
    await tab.shows(".reply", "Refunded.")
    assert not [frame for frame in tab.received if "account" in frame or "secret" in frame]

    await tab.click("button", "Sign out")
    await tab.shows(".sign-in")
    await tab.until("!localStorage.getItem('kernova.token') && !location.hash")
    assert (await kernel.gateway.list_tokens()).items == []


async def test_a_link_expires(app):
    link = await new_link(app)
    clock.jump(11 * 60_000)
    assert (await redeem(link))[0] == 401


async def test_a_token_cannot_pass_for_a_link(app):
    assert (await redeem(f"{await gateway_url(app)}/#link={await new_token(app, 'admin')}"))[0] == 401


async def test_the_apps_files_are_served_under_a_strict_policy_and_no_others(app):
    url = await gateway_url(app)
    async with aiohttp.request("GET", url) as page:
        policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert "export interface Methods" in (await fetch("GET", f"{url}/protocol.d.ts"))[1]
    for path in ("/app/missing.js", "/app/%2e%2e/%2e%2e/auth.py", "/app/chat"):
        assert (await fetch("GET", url + path))[0] == 404


async def test_the_gateways_own_origin_reaches_only_what_the_app_needs(app):
    url, token = await gateway_url(app), await new_token(app, "admin")
    async with open_socket(f"{await gateway_url(app, 'ws')}/rpc", token, origin=url):
        pass
    assert (await fetch("GET", f"{url}/healthz", headers={"Origin": url}))[0] == 403
    for origin in ("null", "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus, match="403"):
            await open_socket(f"{await gateway_url(app, 'ws')}/rpc", token, origin=origin)


@pytest.fixture
def free_default_port(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        monkeypatch.setattr(gateway, "DEFAULT_PORT", probe.getsockname()[1])


@pytest.mark.parametrize("settings", [{}])
async def test_a_port_that_a_link_opened_reopens_while_a_browser_is_signed_in(free_default_port, daemon):
    async def url_after_restart():
        await daemon.restart()
        return daemon.features.components["gateway"]().url

    async with Kernova.create(url=daemon.url) as app:
        await new_link(app)
        assert await url_after_restart() is None
        link = await new_link(app)
        token = (await redeem(link))[1]["token"]
        assert link.startswith(url := await url_after_restart())
        assert (await post(f"{url}/app/sign-out", headers=bearer(token)))[0] == 200
        assert await url_after_restart() is None


async def test_the_command_starts_a_daemon_that_stays_and_prints_a_link(model, monkeypatch):
    monkeypatch.setenv("KERNOVA_GATEWAY__PORT", "0")
    try:
        code, out, _ = await cli("web", "--print-url", "--owner", "ada")
        status, token = await redeem(out.strip())
        assert (code, status, token["role"], token["owner"]) == (0, 200, "user", "ada")
    finally:
        await cli("stop")
