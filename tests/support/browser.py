"""Headless Chromium, driven over its DevTools protocol. It can reach nothing but 127.0.0.1."""

import asyncio
import contextlib
import itertools
import json
import os
import signal

from websockets.asyncio.client import connect

from tests.support.waiting import eventually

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
    # Chromium refuses to start as root, as in a container, with its own sandbox on.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]


class Tab:
    def __init__(self, socket):
        self.exceptions = []
        self._socket = socket
        self._ids = itertools.count(1)
        self._session = {}

    async def attach(self):
        target = await self.send("Target.createTarget", url="about:blank")
        self._session = await self.send("Target.attachToTarget", flatten=True, **target)
        await self.send("Runtime.enable")

    async def send(self, method, **params):
        id = next(self._ids)
        await self._socket.send(json.dumps({"id": id, "method": method, "params": params, **self._session}))
        while (message := json.loads(await self._socket.recv())).get("id") != id:
            if message.get("method") == "Runtime.exceptionThrown":
                self.exceptions.append(message["params"])
        assert "error" not in message, message
        return message["result"]

    async def evaluate(self, expression):
        reply = await self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    async def open(self, url):
        await self.send("Page.navigate", url=url)
        loaded = f"location.href === {json.dumps(url)} && document.readyState === 'complete'"
        await eventually(lambda: self.evaluate(loaded))

    async def texts(self, selector):
        return await self.evaluate(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)")

    async def shows(self, selector, words):
        async def found():
            return any(words in text for text in await self.texts(selector))

        await eventually(found)

    async def click(self, selector):
        """With the mouse, so that what is hidden, covered or inert cannot be clicked."""
        box = await self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
        at = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for type in ("mousePressed", "mouseReleased"):
            await self.send("Input.dispatchMouseEvent", type=type, button="left", clickCount=1, **at)

    async def fill(self, selector, text):
        await self.click(selector)
        await self.evaluate("document.activeElement.select()")
        await self.send("Input.insertText", text=text)


@contextlib.asynccontextmanager
async def chromium(program, profile):
    profile.mkdir()
    with (profile / "log").open("w") as log:
        process = await asyncio.create_subprocess_exec(
            program, *FLAGS, f"--user-data-dir={profile}", stdout=log, stderr=log, start_new_session=True
        )
    address = profile / "DevToolsActivePort"

    def listening():
        assert process.returncode is None, (profile / "log").read_text()
        return address.exists() and len(address.read_text().split()) == 2

    try:
        await eventually(listening, 90)
        port, path = address.read_text().split()
        async with connect(f"ws://127.0.0.1:{port}{path}", proxy=None, max_size=None) as socket:
            tab = Tab(socket)
            await tab.attach()
            yield tab
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
