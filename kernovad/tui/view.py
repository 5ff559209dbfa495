"""The base of every view: refreshing on events, and running actions that report their outcome."""

from collections.abc import Awaitable, Callable, Hashable
from typing import ClassVar, TypeVar

from textual.containers import Container
from textual.message import Message
from textual.notifications import SeverityLevel

from kernova_client._terminal import plain
from kernova_client.errors import KernovaError
from kernova_client.protocol.events import Event
from kernovad.tui.dialogs import Confirm, Dialog
from kernovad.tui.session import Refresher, Session

R = TypeVar("R")


class Open(Message):
    """Opens another view at one of its items. Escape returns to this one."""

    def __init__(self, view: str, item: str) -> None:
        super().__init__()
        self.view = view
        self.item = item


class View(Container):
    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]

    def __init__(self, session: Session) -> None:
        super().__init__(id=self.TITLE.lower())
        self.session = session
        self.kernel = session.kernel
        self.refresher = Refresher(self._refresh_view)

    def on_mount(self) -> None:
        self.run_worker(self.refresher.run)

    async def load(self) -> None:
        """Fetch the view's data from the daemon."""
        raise NotImplementedError

    def load_failed(self, error: KernovaError) -> None:
        """Handle a failed load. By default the old data stays, and the top line says if the daemon is unreachable."""

    def enter(self, item: str | None) -> None:
        """Called when the view becomes the visible one."""
        self.mark_stale()

    def leave_mode(self) -> bool:
        """Handle Escape within the view, such as by leaving a search, if there is anything to leave."""
        return False

    def has_action(self, action: str) -> bool:
        """Whether this view has the action at all, whatever is selected."""
        return True

    def mark_stale(self) -> None:
        self.refresher.request()

    def event_received(self, event: Event) -> None:
        self.mark_stale()

    def tick(self) -> None:
        """Called once a second."""

    def act(self, call: Callable[[], Awaitable[R]], done: Callable[[R], str | None] | None = None) -> None:
        """Make a call for the user, and show its outcome."""

        async def acting() -> None:
            try:
                result = await call()
            except KernovaError as error:
                self.show_toast(error.message, failed=True)
            else:
                if done and (message := done(result)):
                    self.show_toast(message)
            self.mark_stale()

        # Refuse while offline. The client would send the call on reconnecting, when the user may no longer want it.
        if self.session.online:
            self.run_worker(acting())
        else:
            self.show_toast("There is no connection to the daemon, so nothing was done.", failed=True)

    @property
    def selection(self) -> Hashable:
        """What the view's actions would act on."""
        return None

    async def run_on(self, selection: Hashable, action: str) -> None:
        """Run an action that was offered earlier, unless the selection has changed since."""
        if selection == self.selection:
            await self.run_action(action)
        else:
            self.show_toast("The selected row has changed, so nothing was done.", failed=True)

    def open_dialog(self, dialog: Dialog[R], then: Callable[[R], object]) -> None:
        def answered(answer: R | None) -> None:
            if answer is not None:
                then(answer)

        self.app.push_screen(dialog, answered)

    def confirm(self, question: str, subject: str, call: Callable[[], Awaitable[object]], done: str) -> None:
        self.open_dialog(Confirm(question, subject), lambda _yes: self.act(call, lambda _result: done))

    def show_toast(self, message: str, *, failed: bool = False) -> None:
        self.app.clear_notifications()
        severity: SeverityLevel = "error" if failed else "information"
        self.notify(plain(message[:500]), severity=severity, timeout=8 if failed else 2, markup=False)

    async def _refresh_view(self) -> None:
        try:
            await self.load()
        except KernovaError as error:
            self.load_failed(error)
