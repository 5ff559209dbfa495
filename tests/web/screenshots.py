"""Pictures of the browser app, with a scripted model and made-up data.

`scripts/python -m tests.web.screenshots` remakes the README's. Given a folder, it puts every screen there
instead, wide and narrow, light and dark.
"""

import asyncio
import os
import random
import sys
import tempfile
from pathlib import Path

from kernova_client import Attachment, Kernova, Process, Window
from kernovad import clock
from tests.support.browser import chromium, new_tab
from tests.support.daemons import ROOT, InProcessDaemon
from tests.support.model_server import ModelServer, call, calls
from tests.support.web_app import applet_site, blank_pdf, new_link, open_applet, say, sign_in, visit

SETTINGS = {
    "gateway": {"port": 0},
    "memory": {"embedder": "mock"},
    "models": {
        "detect_ollama": False,
        "prices": {
            "openai/large": {"input": 300, "output": 600},
            "openai/small": {"input": 60, "output": 120},
        },
    },
}
PLAN = """It will be **wet and cool**, so I have put a raincoat and boots on your list.

| Train | Leaves | Arrives | Price |
|---|---|---|--:|
| Morning | 08:25 | 15:05 | 890 kr |
| Night | 23:03 | 06:48 | 1,240 kr |"""
GUIDE = """## Before you go

1. Check in by **08:10**, as [the operator](https://example.com) asks.
   - Bring *some* ID.
2. Add it to your calendar:

```sh
calendar add --at "Friday 08:25" --title "Train to Bergen" --remind 45m
```

> Seat `14A` is by the window."""


class Ticket(Process):
    def window(self):
        return Window("Ticket", file=Attachment("ticket.pdf", blank_pdf()))


async def make_history(app):
    app.tool("forecast", execute=lambda _: {"high": 11, "rain_mm": 14})
    app.tool("book_train", execute=lambda _: "Booked.", requires_approval=True)
    app.tool("show_ticket", execute=lambda _: Ticket())
    await app.agent("travel", model="openai/large").ready()
    chance = random.Random(1)
    clock.jump(-14 * 86_400_000)
    for _ in range(14):
        for name in chance.choices(["openai/large", "openai/small"], k=chance.randint(1, 5)):
            await app.ask(
                "Summarise today's messages.", model=name, owner=chance.choice(["sales", "support"])
            )
        clock.jump(86_400_000)
    for title in ("Why did last night's deploy fail?", "Draft the March invoice", "Ideas for the offsite"):
        await app.ask(title, thread_id=title)
    for fact in ("Prefers a window seat, facing forwards.", "Is allergic to walnuts.", "Works from Oslo."):
        await app.get_kernel().memory.remember(content=fact, layer="longterm", tags=["travel"])


async def hold_conversation(tab, model, applet):
    await open_applet(tab, applet)
    await tab.shows(".tab", "Packing list")
    await tab.click(".applet input")
    await asyncio.sleep(1)
    model.script(
        call("forecast", city="Bergen", day="Friday"),
        calls(("open_applet__add_item", {"item": "Raincoat"}), ("open_applet__add_item", {"item": "Boots"})),
        PLAN,
        call("book_train", train="Friday 08:25", price_nok=890),
    )
    await say(tab, "Help me plan Friday in Bergen")
    await tab.shows(".turn-footer", "tokens")
    await say(tab, "Book the morning one")
    await tab.shows(".approval")


async def capture(tab, folder, name):
    for width, height in ((1280, 800), (390, 800)):
        for scheme in ("light", "dark"):
            await tab.emulate(width, height, scheme)
            await asyncio.sleep(0.3)
            (folder / f"{name}-{width}-{scheme}.png").write_bytes(await tab.screenshot())
    await tab.emulate(1280, 800)


async def capture_the_rest(tab, app, model, folder):
    await capture(tab, folder, "windows")
    await tab.click("button", "Hide the windows")
    await tab.click(".tool summary", "forecast")
    await tab.click("button", "Edit")
    await capture(tab, folder, "chat")
    run = (await app.get_kernel().runs.list(kind="ask", status="completed")).items[0]
    await app.get_kernel().queue.enqueue(handler="send_report")
    clock.jump(12 * 3_600_000)
    for route in ("approvals", "runs", "memory", "problems", "spend", "chat/new"):
        await visit(tab, route)
        await capture(tab, folder, route.replace("/", "-"))
    await visit(tab, "approvals")
    await tab.shows(".approval")
    await asyncio.sleep(1)
    await tab.click("button", "Always allow")
    await asyncio.sleep(1)
    await capture(tab, folder, "grants")
    await visit(tab, f"runs/{run.run_id}")
    await capture(tab, folder, "run")
    await tab.click("summary", "model:1")
    await tab.click("button", "Show the prompt")
    await tab.point(".prompt .plain")
    await capture(tab, folder, "prompt")
    await tab.click("button", "Fork from here")
    await capture(tab, folder, "fork")
    await tab.press("Escape")
    await visit(tab, "chat/ticket")
    model.script(call("show_ticket"), GUIDE)
    await tab.drop(".transcript", ROOT / "docs/browser-app.png", ROOT / "README.md")
    await tab.shows(".composer .file", "README.md")
    await say(tab, "Show my ticket")
    await tab.shows(".panel iframe")
    await asyncio.sleep(3)
    await capture(tab, folder, "pdf")
    await tab.click("button", "Hide the windows")
    await capture(tab, folder, "markdown")
    await tab.emulate(390, 800)
    await tab.click("button", "Menu")
    await capture(tab, folder, "menu")
    link = await new_link(app)
    await tab.click("button", "Sign out")
    await tab.shows(".sign-in")
    await tab.open(f"{link}-used")
    await tab.shows(".problem", "expired")
    await capture(tab, folder, "sign-in")


async def main(browser, data_dir, folder):
    async with ModelServer() as model, applet_site() as applet, new_tab(browser) as tab:
        os.environ.update(OPENAI_BASE_URL=model.url, KERNOVA_MODEL="openai/large")
        async with (
            InProcessDaemon(data_dir, SETTINGS) as daemon,
            Kernova.create(url=daemon.url, name="trips") as app,
        ):
            await make_history(app)
            await sign_in(tab, app)
            await hold_conversation(tab, model, applet)
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
                await capture_the_rest(tab, app, model, folder)
            else:
                await tab.emulate(1280, 940, scale=1.5)
                await asyncio.sleep(1)
                (ROOT / "docs/browser-app.png").write_bytes(await tab.screenshot())
            assert tab.faults == []


if __name__ == "__main__":
    with chromium() as browser, tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(browser, Path(temporary, "data"), Path(sys.argv[1]) if sys.argv[1:] else None))
