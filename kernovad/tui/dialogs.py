"""The dashboard's modal dialogs."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import Footer, Input, OptionList, Static, TextArea

from kernovad.tui.pane import Pane
from kernovad.tui.text import Line, cell

R = TypeVar("R")


class Editor(TextArea):
    """A text box in which Enter submits, and a pasted text keeps its lines."""

    BINDINGS = [
        Binding("enter", "submit", "submit", priority=True),
        Binding("ctrl+j,shift+enter", "new_line", "new line", show=False),
    ]

    class Submitted(Message):
        pass

    def __init__(self, text: str = "", placeholder: str = "") -> None:
        super().__init__(text, placeholder=placeholder, highlight_cursor_line=False)
        self.cursor_blink = False

    def action_submit(self) -> None:
        self.post_message(self.Submitted())

    def action_new_line(self) -> None:
        self.insert("\n")


class Dialog(ModalScreen[R | None], Generic[R]):
    """A modal dialog. Its result is None if the user cancels."""

    BINDINGS = [Binding("escape", "dismiss", "back")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = cell(title)
        self._is_closed = False

    def dismiss(self, result: R | None = None) -> AwaitComplete:
        # Keys that arrive together, as over a slow link, still reach a dialog that the first of them has closed.
        if self._is_closed:
            return AwaitComplete()
        self._is_closed = True
        return super().dismiss(result)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = self._heading
            yield from self.body()
        yield Footer(show_command_palette=False, compact=True)

    def body(self) -> ComposeResult:
        raise NotImplementedError


class Confirm(Dialog[bool]):
    BINDINGS = [Binding("y", "dismiss(True)", "yes"), Binding("n", "dismiss", show=False)]

    def __init__(self, question: str, subject: str) -> None:
        super().__init__(question)
        self._subject = subject

    def body(self) -> ComposeResult:
        yield Static(cell(self._subject))
        yield Static(Text.assemble("\n", ("y", "bold blue"), " yes   ", ("n", "bold blue"), " no"))


class Prompt(Dialog[str]):
    def __init__(self, title: str, hint: str = "", text: str = "") -> None:
        super().__init__(title)
        self._editor = Editor(text, hint)

    def body(self) -> ComposeResult:
        yield self._editor

    def on_mount(self) -> None:
        if "\n" not in self._editor.text:
            self._editor.select_all()

    def on_editor_submitted(self) -> None:
        self.dismiss(self._editor.text)


class Choose(Dialog[R]):
    """Choose one item from a list. Typing filters the list."""

    BINDINGS = [
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("enter", "choose", "choose", priority=True),
    ]

    def __init__(self, title: str, choices: Sequence[tuple[Text, R]]) -> None:
        super().__init__(title)
        self._choices = self._matching = choices
        self._list = OptionList()
        self._list.can_focus = False

    def body(self) -> ComposeResult:
        yield Input(placeholder="Type to narrow the list", compact=True)
        yield self._list

    def on_mount(self) -> None:
        self._filter("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._filter(event.value.casefold())

    def on_option_list_option_selected(self) -> None:
        self.action_choose()

    def action_move(self, by: int) -> None:
        if self._matching:
            self._list.highlighted = ((self._list.highlighted or 0) + by) % len(self._matching)

    def action_choose(self) -> None:
        if self._matching:
            self.dismiss(self._matching[self._list.highlighted or 0][1])

    def _filter(self, words: str) -> None:
        self._matching = [
            choice
            for choice in self._choices
            if all(word in choice[0].plain.casefold() for word in words.split())
        ]
        self._list.set_options(label for label, _ in self._matching[:200])
        self.action_move(0)


class Help(Dialog[None]):
    BINDINGS = [Binding("question_mark,q", "dismiss", show=False)]

    def __init__(self, lines: Iterable[Line]) -> None:
        super().__init__("Keys")
        self._pane = Pane()
        self._pane.lines = list(lines)
        self._pane.styles.height = len(self._pane.lines)

    def body(self) -> ComposeResult:
        yield self._pane
