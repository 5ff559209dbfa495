"""What every view has: a refresh that events ask for, and actions that report how they went."""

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
    """Asks for another view, at one of its items, from which Escape comes back."""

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
        """Ask the daemon for what is shown."""
        raise NotImplementedError

    def load_failed(self, error: KernovaError) -> None:
        """By default the last data stays, and the top line says if the daemon is away."""

    def enter(self, item: str | None) -> None:
        """The view has come to the front."""
        self.outdate()

    def leave_mode(self) -> bool:
        """Take one step back within the view, if there is one to take."""
        return False

    def has_action(self, action: str) -> bool:
        """Whether a key means anything in this view, whatever is selected."""
        return True

    def outdate(self) -> None:
        self.refresher.ask()

    def heard(self, event: Event) -> None:
        self.outdate()

    def tick(self) -> None:
        """A second has passed."""

    def act(self, call: Callable[[], Awaitable[R]], done: Callable[[R], str | None] | None = None) -> None:
        """Make a call for the user, and say what came of it."""

        async def acting() -> None:
            try:
                result = await call()
            except KernovaError as error:
                self.say(error.message, failed=True)
            else:
                if done and (message := done(result)):
                    self.say(message)
            self.outdate()

        # The client would keep the call for the next connection, when the user may no longer mean it.
        if self.session.online:
            self.run_worker(acting())
        else:
            self.say("There is no connection to the daemon, so nothing was done.", failed=True)

    @property
    def selection(self) -> Hashable:
        """What the view's actions would act on."""
        return None

    async def run_on(self, selection: Hashable, action: str) -> None:
        """Run an action that was offered a while ago, unless it would now fall on another row."""
        if selection == self.selection:
            await self.run_action(action)
        else:
            self.say("The selected row has changed, so nothing was done.", failed=True)

    def ask(self, dialog: Dialog[R], then: Callable[[R], object]) -> None:
        def answered(answer: R | None) -> None:
            if answer is not None:
                then(answer)

        self.app.push_screen(dialog, answered)

    def confirm(self, question: str, subject: str, call: Callable[[], Awaitable[object]], done: str) -> None:
        self.ask(Confirm(question, subject), lambda _yes: self.act(call, lambda _result: done))

    def say(self, message: str, *, failed: bool = False) -> None:
        self.app.clear_notifications()
        severity: SeverityLevel = "error" if failed else "information"
        self.notify(plain(message[:500]), severity=severity, timeout=8 if failed else 2, markup=False)

    async def _refresh_view(self) -> None:
        try:
            await self.load()
        except KernovaError as error:
            self.load_failed(error)
