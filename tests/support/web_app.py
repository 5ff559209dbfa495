"""Using the browser app as a person would."""

import contextlib
import io

import pypdf
from aiohttp import web

from kernova_client.protocol.web import LINK, CreateLink
from tests.support.daemons import ROOT

APPLET_SDK = ROOT / "node_modules/@web-applets/sdk/dist"


async def new_link(app, /, **options):
    return (await app._client.connection.send(LINK, CreateLink(**options))).url


async def sign_in(tab, app, /, **options):
    await app.ready()
    await tab.open(await new_link(app, **options))
    await tab.shows(".composer")


async def visit(tab, route):
    await tab.evaluate(f"document.querySelector('main > *').remove(); location.hash = {f'#/{route}'!r}")
    await tab.shows("main h1")


async def say(tab, text):
    await tab.fill(".composer textarea", text)
    await tab.press("Enter")


async def hold_back(tab, method):
    """Keep the page's next calls of a method from leaving, until `let_through`."""
    await tab.evaluate(f"""{{
        const send = WebSocket.prototype.send, held = [];
        WebSocket.prototype.send = function (frame) {{
            if (JSON.parse(frame).method === {method!r}) held.push(() => send.call(this, frame));
            else send.call(this, frame);
        }};
        window.letThrough = () => {{
            WebSocket.prototype.send = send;
            for (const go of held) go();
        }};
    }}""")


async def let_through(tab):
    await tab.evaluate("letThrough()")


async def open_applet(tab, url):
    await tab.click("button", "Open a Web Applet")
    await tab.fill("dialog input", url)
    await tab.press("Enter")


def blank_pdf():
    writer, output = pypdf.PdfWriter(), io.BytesIO()
    writer.add_blank_page(200, 200)
    writer.write(output)
    return output.getvalue()


@contextlib.asynccontextmanager
async def applet_site():
    """The address of an applet that is built on the published SDK. Like most sites, it sends no CORS headers."""
    site = web.Application()
    site.router.add_static("/sdk", APPLET_SDK)
    site.router.add_static("/", ROOT / "tests/web/applet")
    runner = web.AppRunner(site, shutdown_timeout=0.01, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/index.html"
    finally:
        await runner.cleanup()
