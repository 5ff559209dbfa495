"""Headless Chromium, driven over its DevTools protocol. It can reach nothing but 127.0.0.1."""

import asyncio
import base64
import contextlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from websockets.asyncio.client import connect

CHROMIUM = shutil.which("chromium")
FLAGS = [
    "--headless",
    "--remote-debugging-port=0",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-breakpad",
    "--no-first-run",
    "--no-pings",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--force-prefers-reduced-motion",
    # Chromium refuses to start as root, as in a container, with its own sandbox on.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
_KEY_CODES = {"Enter": 13, "Tab": 9, "Escape": 27}
_WAIT_S = 20
_CLICK_ATTEMPTS = 10
# The last visible element that matches a selector and holds some words, in its text or its label.
_FIND = """(selector, words) => [...document.querySelectorAll(selector)].findLast(
    each => each.checkVisibility({visibilityProperty: true})
        && `${each.textContent} ${each.ariaLabel ?? ""}`.includes(words))"""
# The page may move between aiming and clicking. This swallows a click that misses, and gives whether one did.
_GUARD = """element => {
    const guard = new AbortController();
    let hasMissed = false;
    for (const type of ["mousedown", "mouseup", "click"]) addEventListener(type, event => {
        hasMissed ||= !element?.contains(event.target);
        if (hasMissed) event.preventDefault(), event.stopImmediatePropagation();
        if (type === "click") guard.abort();
    }, {capture: true, signal: guard.signal});
    window.endGuard = () => (guard.abort(), hasMissed);
}"""


@contextlib.contextmanager
def chromium():
    """Start a browser, and give the address of its DevTools."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        log, address = Path(profile, "log"), Path(profile, "DevToolsActivePort")
        with log.open("w") as output:
            command = [CHROMIUM, *FLAGS, f"--user-data-dir={profile}"]
            process = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
        try:
            deadline = time.monotonic() + 90
            while not (address.exists() and len(address.read_text().split()) == 2):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield "ws://127.0.0.1:{}{}".format(*address.read_text().split())
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@contextlib.asynccontextmanager
async def new_tab(address):
    async with connect(address, proxy=None, max_size=None) as socket:
        tab = Tab(socket)
        reader = asyncio.create_task(tab._read())
        try:
            target = await tab.send("Target.createTarget", url="about:blank")
            tab._session = await tab.send("Target.attachToTarget", flatten=True, **target)
            for domain in ("Runtime", "Network", "Log"):
                await tab.send(f"{domain}.enable")
            await tab.send("Emulation.setFocusEmulationEnabled", enabled=True)
            await tab.emulate(1280, 800)
            yield tab
        finally:
            await tab.send("Target.closeTarget", **target)
            reader.cancel()


class Tab:
    def __init__(self, socket):
        self.faults = []
        """Uncaught exceptions, and what the Content-Security-Policy blocked."""
        self.requested = []
        self.received = []
        """The text of each WebSocket frame."""
        self._socket = socket
        self._ids = itertools.count(1)
        self._session = {}
        self._replies = {}

    async def _read(self):
        async for frame in self._socket:
            match json.loads(frame):
                case {"id": id} as reply:
                    if not (future := self._replies.pop(id)).cancelled():
                        future.set_result(reply)
                case {"method": "Runtime.exceptionThrown", "params": {"exceptionDetails": details}}:
                    self.faults.append(details.get("exception", details))
                case {
                    "method": "Log.entryAdded",
                    "params": {"entry": {"source": "security", "level": "error"} as entry},
                }:
                    self.faults.append(entry["text"])
                case {"method": "Network.requestWillBeSent", "params": {"request": {"url": url}}}:
                    self.requested.append(url)
                case {"method": "Network.webSocketFrameReceived", "params": {"response": response}}:
                    self.received.append(response["payloadData"])

    async def send(self, method, **params):
        id = next(self._ids)
        future = self._replies[id] = asyncio.get_running_loop().create_future()
        await self._socket.send(json.dumps({"id": id, "method": method, "params": params, **self._session}))
        reply = await future
        assert "error" not in reply, reply
        return reply["result"]

    async def evaluate(self, expression):
        reply = await self.send(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    async def until(self, expression):
        """Wait for an expression to be true, even across a navigation, and give its value."""
        for _ in range(_WAIT_S * 20):
            with contextlib.suppress(AssertionError):
                if value := await self.evaluate(expression):
                    return value
            await asyncio.sleep(0.05)
        raise AssertionError(
            f"Never true: {expression[-200:]}\n{self.faults}\n{await self.evaluate('document.body.innerText')}"
        )

    async def open(self, url):
        await self.send("Page.navigate", url=url)

    async def reload(self):
        await self.evaluate("window.isStale = true")
        await self.send("Page.reload")
        await self.until("!window.isStale")

    async def emulate(self, width, height, scheme="light", scale=1):
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": width < 600}
        await self.send("Emulation.setDeviceMetricsOverride", **metrics)
        await self.send(
            "Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}]
        )

    async def screenshot(self):
        return base64.b64decode((await self.send("Page.captureScreenshot"))["data"])

    async def texts(self, selector):
        return await self.evaluate(_texts(selector))

    async def reads(self, selector, texts):
        """Wait until the elements that match a selector have exactly these texts."""
        await self.until(f"JSON.stringify({_texts(selector)}) === JSON.stringify({json.dumps(texts)})")

    async def shows(self, selector, words=""):
        await self.until(f"!!{_find(selector, words)}")

    async def lacks(self, selector, words=""):
        await self.until(f"!{_find(selector, words)}")

    async def point(self, selector, words=""):
        """The middle of an element, once it is in view, has stopped moving and is not covered."""
        return await self.until(f"""(async (element) => {{
            element.scrollIntoView({{block: "nearest"}});
            const before = element.getBoundingClientRect();
            await new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
            const {{left, top, width, height}} = element.getBoundingClientRect();
            const [x, y] = [left + width / 2, top + height / 2];
            return top === before.top && element.contains(document.elementFromPoint(x, y)) && {{x, y}};
        }})({_find(selector, words)})""")

    async def click(self, selector, words=""):
        """With the mouse, so that what is hidden, covered or inert cannot be clicked."""
        for _ in range(_CLICK_ATTEMPTS):
            at = await self.point(selector, words)
            await self.evaluate(f"({_GUARD})({_find(selector, words)})")
            for type in ("mousePressed", "mouseReleased"):
                await self.send("Input.dispatchMouseEvent", type=type, button="left", clickCount=1, **at)
            if await self.until("window.endGuard?.() ? 'missed' : 'hit'") == "hit":
                return
        raise AssertionError(f"Every click missed {selector} {words}")

    async def fill(self, selector, text):
        await self.click(selector)
        await self.evaluate("document.activeElement.select()")
        await self.send("Input.insertText", text=text)

    async def choose(self, label, value):
        await self.shows("select", label)
        select = _find("select", label)
        await self.evaluate(
            f"Object.assign({select}, {{value: {value!r}}}).dispatchEvent(new Event('change'))"
        )

    async def press(self, key):
        codes = {"key": key, "windowsVirtualKeyCode": _KEY_CODES[key]}
        await self.send(
            "Input.dispatchKeyEvent", type="keyDown", text="\r" if key == "Enter" else "", **codes
        )
        await self.send("Input.dispatchKeyEvent", type="keyUp", **codes)

    async def drop(self, selector, *paths):
        at, data = (
            await self.point(selector),
            {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1},
        )
        for type in ("dragEnter", "dragOver", "drop"):
            await self.send("Input.dispatchDragEvent", type=type, data=data, **at)


def _texts(selector):
    return f"[...document.querySelectorAll({json.dumps(selector)})].map(each => each.textContent)"


def _find(selector, words):
    return f"({_FIND})({json.dumps(selector)}, {json.dumps(words)})"
