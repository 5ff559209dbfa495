"""The dashboard: its views, the keys that work everywhere, the palette and the help."""

from collections.abc import Callable, Iterator
from functools import partial

from rich.terminal_theme import TerminalTheme
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.theme import Theme
from textual.widgets import ContentSwitcher, Footer

from kernova_client import Kernova
from kernova_client.errors import KernovaError
from kernova_client.protocol.events import Event
from kernovad.tui.dialogs import Choose, Help
from kernovad.tui.frame import Tabs, TopLine
from kernovad.tui.session import Session
from kernovad.tui.shell import SHELL, ShellApprover
from kernovad.tui.text import Line
from kernovad.tui.view import Open, View
from kernovad.tui.views.approvals import Approvals
from kernovad.tui.views.chat import Chat
from kernovad.tui.views.connections import Connections
from kernovad.tui.views.events import Events
from kernovad.tui.views.journal import Journal
from kernovad.tui.views.memory import Memory
from kernovad.tui.views.overview import Overview
from kernovad.tui.views.processes import Processes
from kernovad.tui.views.rules import Rules
from kernovad.tui.views.runs import Runs
from kernovad.tui.views.steps import Steps
from kernovad.tui.views.tasks import Tasks

TABS = (Overview, Chat, Runs, Approvals, Memory, Journal, Tasks, Rules, Events, Processes)

_THEME = Theme(
    "kernova",
    primary="#78a9ff",
    accent="#78a9ff",
    warning="#e8c06c",
    error="#f4777f",
    success="#86d08c",
    foreground="#d5dae5",
    background="#14171f",
    surface="#1b1f2a",
    panel="#232836",
)
_COLOURS = [(20, 23, 31), (244, 119, 127), (134, 208, 140), (232, 192, 108), (120, 169, 255)]
_COLOURS += [(198, 156, 245), (104, 208, 220), (213, 218, 229)]
_GLOBAL_KEYS = {
    "1 … 9, 0": "Go to a view; [ and ] step through them",
    "j k g G": "Move, as do the arrows, Page Up and Down, Home and End",
    "I": "Show channels, MCP servers and skills",
    "tab": "Move between the panes",
    "esc": "Go back, leave the text box or clear the filter",
    ": or ^p": "Open the command palette",
    "q or ^q": "Quit. Runs carry on in the daemon",
}


class Dashboard(App[None]):
    TITLE = "Kernova"
    CSS_PATH = "dashboard.tcss"
    AUTO_FOCUS = "Dialog Editor, Dialog Input, Dialog Pane"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (160, "-wide")]
    BINDINGS = [
        *(
            Binding(str(n % 10), f"show('{view.TITLE.lower()}')", show=False)
            for n, view in enumerate(TABS, 1)
        ),
        Binding("right_square_bracket", "step(1)", show=False),
        Binding("left_square_bracket", "step(-1)", show=False),
        Binding("escape", "go_back", show=False),
        Binding("I", "connections", show=False),
        Binding("colon", "palette", "commands"),
        Binding("ctrl+p", "palette", show=False, priority=True),
        Binding("question_mark", "help", "help"),
        Binding("q", "quit", "quit"),
        Binding("ctrl+c", "quit", show=False),
    ]

    def __init__(self, client: Kernova, *, allow_shell: bool = False) -> None:
        super().__init__()
        self.session = Session(client)
        self.views = {view.TITLE.lower(): view(self.session) for view in (*TABS, Steps, Connections)}
        self.view: View = self.views["overview"]
        self._approver = ShellApprover(self.session) if allow_shell else None
        self._top = TopLine(self.session, allow_shell=allow_shell)
        self._tabs = Tabs([view.TITLE for view in TABS])
        self._switcher = ContentSwitcher(*self.views.values(), initial="overview")
        self._history: list[View] = []
        self._in_review: str | None = None
        """The approval that another view has opened."""
        self.session.on_event.append(self._leave_once_decided)
        self.register_theme(_THEME)
        self.theme = _THEME.name
        self.ansi_theme_dark = TerminalTheme(
            _COLOURS[0], _COLOURS[7], _COLOURS, [(128, 137, 160), *_COLOURS[1:]]
        )
        self.animation_level = "none"

    def compose(self) -> ComposeResult:
        yield self._top
        yield self._tabs
        yield self._switcher
        yield Footer(show_command_palette=False, compact=True)

    def on_mount(self) -> None:
        self._tabs.auto_links = False
        self.session.on_event.append(lambda event: self.view.event_received(event))
        self.session.on_connect.append(lambda: self.view.mark_stale())
        self.session.on_status.append(self._top.refresh)
        self.run_worker(self.session.refresher.run)
        if self._approver:
            self.run_worker(self._approver.refresher.run)
            self.run_worker(self._check_shell())
        self.set_interval(1, self._tick)
        self.session.refresher.request()
        self.action_show("overview")

    def on_open(self, message: Open) -> None:
        if self.views[message.view] is not self.view:
            self._history.append(self.view)
        self._in_review = message.item if message.view == "approvals" else None
        self._switch_to(self.views[message.view], message.item)

    def _leave_once_decided(self, event: Event) -> None:
        is_decided = event.type == "approval.decided" and event.data["id"] == self._in_review
        if is_decided and self.view is self.views["approvals"] and self._history:
            self.call_later(self.action_go_back)

    def action_connections(self) -> None:
        self.on_open(Open("connections", ""))

    def action_show(self, name: str) -> None:
        self._history.clear()
        self._switch_to(self.views[name], None)

    def action_step(self, by: int) -> None:
        names = [view.TITLE.lower() for view in TABS]
        self.action_show(names[(names.index(self._tabs.current) + by) % len(names)])

    def action_go_back(self) -> None:
        if not self.view.leave_mode() and self._history:
            self._switch_to(self._history.pop(), None)

    def action_help(self) -> None:
        def section(title: str, keys: dict[str, str]) -> Iterator[Line]:
            yield Line(title, "bold")
            yield from (Line(does, label=Text(f"  {key:<10}", "blue")) for key, does in keys.items())

        own = {self.get_key_display(binding): binding.tooltip for binding in self._view_keys()}
        self.push_screen(Help([*section(self.view.ABOUT, own), Line(), *section("Everywhere", _GLOBAL_KEYS)]))

    def action_palette(self) -> None:
        """Open the command palette. Textual's own crashes the app if it is closed during a search."""
        if len(self.screen_stack) == 1:
            commands = [
                (Text.assemble((f"{key:<4}", "blue"), title), run) for key, title, run in self._commands()
            ]
            self.view.open_dialog(Choose("Commands", commands), self.call_later)

    def _commands(self) -> Iterator[tuple[str, str, Callable[[], object]]]:
        view = self.view
        for binding in self._view_keys():
            if view.check_action(binding.action, ()):
                run = partial(view.run_on, view.selection, binding.action)
                yield self.get_key_display(binding), binding.tooltip, run
        for number, tab in enumerate(TABS, 1):
            yield str(number % 10), f"Go to {tab.TITLE}", partial(self.action_show, tab.TITLE.lower())
        yield "?", "List the keys", self.action_help
        yield "", "Change the theme", self._choose_theme
        yield "q", "Quit", self.action_quit

    def _choose_theme(self) -> None:
        themes = [(Text(name), name) for name in sorted(self.available_themes)]
        self.view.open_dialog(Choose("Theme", themes), partial(setattr, self, "theme"))

    def _view_keys(self) -> list[Binding]:
        view = self.view
        return [
            binding for _, binding in view._bindings if binding.tooltip and view.has_action(binding.action)
        ]

    def _switch_to(self, view: View, item: str | None) -> None:
        self.view = view
        self._switcher.current = view.id
        if isinstance(view, TABS):
            self._tabs.current = view.TITLE.lower()
            self._tabs.refresh()
        self.screen_stack[0].set_focus(None)
        view.enter(item)

    def _tick(self) -> None:
        # Poll the status, since no event is sent when health changes, or when a run starts or begins to wait.
        self.session.refresher.request()
        self._top.refresh()
        self.view.tick()

    async def _check_shell(self) -> None:
        try:
            tools = await self.session.kernel.tools.list(limit=10_000)
        except KernovaError:
            return
        if all(tool.name != SHELL for tool in tools.items):
            advice = "Add it to built_in_tools.enabled in kernova.toml, and restart the daemon."
            self.view.show_toast(f"This daemon has no {SHELL} tool to allow. {advice}", failed=True)
