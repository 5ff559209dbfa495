import asyncio
import gzip

import pytest
from aiohttp import web

from kernovad.tools.sandbox import fetcher
from kernovad.tools.sandbox.addresses import is_public
from tests.support.waiting import pending_approval


def private(**limits):
    http_fetch = {"allow_private_network": True, "allow_hosts": ["127.0.0.1"], **limits}
    return pytest.mark.parametrize("settings", [{"built_in_tools": {"http_fetch": http_fetch}}])


def redirect(to):
    return lambda _request: web.Response(status=302, headers={"Location": to})


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1"),
        *("192.0.0.192", "168.63.129.16", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0"),
        *("fd00:ec2::254", "fec0::1", "ff0e::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1"),
        *("2002:a00:1::", "2001::1", "not an address"),
    ],
)
def test_the_classifier_refuses(address):
    assert not is_public(address)


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "2606:4700::1111", "::ffff:8.8.8.8", "64:ff9b::808:808"]
)
def test_the_classifier_accepts(address):
    assert is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_a_loopback_server_is_refused_by_address_and_by_name(use, site, host):
    for method in ("GET", "POST"):
        assert "not a public address" in await use(
            "http-fetch", url=f"http://{host}:{site.port}", method=method
        )
    assert site.requests == []


async def test_a_redirect_to_a_loopback_server_is_refused(use, site, monkeypatch):
    # The first connection stands in for one to a public server.
    verdicts = [True]
    monkeypatch.setattr(fetcher, "is_public", lambda host: verdicts.pop() if verdicts else is_public(host))
    site.pages["/"] = redirect(f"http://localhost:{site.port}/secret")
    assert "not a public address" in await use("http-fetch", url=site.url)
    assert [path for _, path, _ in site.requests] == ["/"]


@private()
async def test_a_page_is_fetched_through_redirects_as_readable_text(use, site):
    html = "<script>junk()</script><h1>Café</h1><p>See <a href='/more'>more</a>.</p>"
    site.pages["/"] = redirect("/page")
    site.pages["/page"] = lambda _: web.Response(text=html, content_type="text/html", charset="latin-1")
    page = await use("http-fetch", url=site.url)
    assert (page["status"], page["body"]) == (200, f"# Café\n\nSee [more]({site.url}/more).")


@private()
async def test_bad_requests_are_tool_errors(use, site):
    site.pages["/loop"] = redirect("/loop")
    assert "redirected 10 times" in await use("http-fetch", url=f"{site.url}/loop")
    assert "must start with http" in await use("http-fetch", url="file:notes.txt")
    assert "tool_failed" in await use("http-fetch", url="http://")
    assert "tool_failed" in await use("http-fetch", url=site.url, headers={"A": "b\r\nC: d"})


@private(max_response_bytes=1000)
async def test_an_endless_or_inflating_download_is_cut(use, site):
    async def endless(request):
        response = web.StreamResponse()
        await response.prepare(request)
        while request.transport and not request.transport.is_closing():
            await response.write(b"x" * 4096)
            await asyncio.sleep(0.01)
        return response

    site.pages["/endless"] = endless
    packed = gzip.compress(b"x" * 20_000_000)
    site.pages["/packed"] = lambda _: web.Response(body=packed, headers={"Content-Encoding": "gzip"})
    for path in site.pages:
        page = await use("http-fetch", url=site.url + path)
        assert (page["body"], page["truncated"]) == ("x" * 1000, True)


@private(timeout_ms=700)
async def test_a_slow_get_is_an_error_and_a_slow_post_an_unknown_outcome(app, kernel, use, site):
    site.pages["/"] = lambda _: asyncio.Event().wait()
    assert "did not finish within 700 ms" in await use("http-fetch", url=site.url)
    posting = asyncio.create_task(use("http-fetch", url=site.url, method="POST", body="pay"))
    approval = await pending_approval(app)
    await kernel.approvals.decide(approval.id, "deny")
    assert (await posting).startswith("outcome_unknown")
    assert site.requests.count(("POST", "/", "pay")) == 1


async def test_search_goes_to_the_users_own_server(daemon, use, site):
    hits = [{"title": "Owls", "url": "https://example.org", "content": "Birds.", "engine": "x"}]
    site.pages["/search"] = lambda _: web.json_response({"results": hits})
    daemon.settings["built_in_tools"] = {"web_search_provider": site.url}
    await daemon.restart()
    assert await use("web-search", query="a&b") == [
        {"title": "Owls", "url": "https://example.org", "snippet": "Birds."}
    ]
    assert site.requests == [("GET", "/search?q=a%26b&format=json", "")]
    site.pages["/search"] = lambda _: web.Response(status=403)
    assert "search.formats" in await use("web-search", query="a")


@private()
async def test_an_image_is_shown_to_the_model_and_charged(kernel, use, model, site):
    site.pages["/cat"] = lambda _: web.Response(body=b"\x89PNG\r\n")
    model.script("A cat.")
    result = await kernel.tools.invoke(name="image-describe", arguments={"url": f"{site.url}/cat"})
    assert (result.output, (await kernel.runs.get(result.run_id)).usage.model_calls) == ("A cat.", 1)
    assert "data:image/png;base64,iVBORw0K" in str(model.requests[0]["messages"])
    assert "not a PNG" in await use("image-describe", url=site.url)
    assert "`file-read`" in await use("image-describe", url="cat.png")


async def test_an_image_is_not_fetched_from_a_private_address(use, site):
    assert "not a public address" in await use("image-describe", url=site.url)


@private()
@pytest.mark.parametrize("method", ["POST", "DELETE"])
async def test_a_request_that_the_server_hangs_up_on_is_not_sent_again(app, kernel, use, site, method):
    def hang_up(request):
        request.transport.close()
        return web.Response()

    site.pages["/"] = hang_up
    sending = asyncio.create_task(use("http-fetch", url=site.url, method=method))
    await kernel.approvals.decide((await pending_approval(app)).id, "deny")
    assert ((await sending).startswith("outcome_unknown"), len(site.requests)) == (True, 1)
