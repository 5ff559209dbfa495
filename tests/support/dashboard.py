"""The dashboard under Textual's pilot, seen as its user sees it."""

import contextlib

from kernova_client import Kernova
from kernovad.tui.app import TABS, Dashboard
from tests.support.waiting import eventually


class Operator:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.press = pilot.press

    @property
    def screen(self):
        """What the terminal shows."""
        with self.app._context():
            behind = self.app._background_screens
            update = self.app.screen._compositor.render_update(full=True, screen_stack=behind)
        return "\n".join("".join(strip.text for strip in line) for line in update.strips)

    async def sees(self, *words, without=()):
        def shown():
            screen = self.screen
            return all(each in screen for each in words) and not any(each in screen for each in without)

        try:
            await eventually(shown)
        except TimeoutError:
            raise AssertionError(f"Wanted {words} without {without} on:\n{self.screen}") from None

    async def go(self, title):
        if self.app.view.TITLE == "Chat":
            await self.press("escape")
        await self.press(str(([tab.TITLE for tab in TABS].index(title) + 1) % 10))

    async def chat_with(self, agent):
        await self.go("Chat")
        await self.press("ctrl+g")
        await self.sees("automatic")
        await self.press("down", "enter")
        await self.sees(f"Chat · {agent}")

    async def enter(self, text):
        """Paste into the text box that has the focus, and press Enter."""
        editor = await eventually(lambda: hasattr(self.app.focused, "selection") and self.app.focused)
        with self.app._context():
            editor.replace(text, *editor.selection)
        await self.press("enter")


@contextlib.asynccontextmanager
async def dashboard(url, size=(80, 24), token=None, **options):
    async with (
        Kernova.create(url=url, name="default", token=token) as client,
        Dashboard(client, **options).run_test(size=size, notifications=True) as pilot,
    ):
        operator = Operator(pilot)
        await operator.sees("healthy")
        yield operator
