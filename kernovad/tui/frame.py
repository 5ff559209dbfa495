"""The two lines above every view: the daemon's state, and the tabs."""

from collections.abc import Sequence

from rich.style import Style
from rich.text import Text
from textual.widget import Widget

from kernovad.tui.session import Session
from kernovad.tui.text import MUTED, cell, counted, joined


class TopLine(Widget):
    def __init__(self, session: Session, *, allow_shell: bool) -> None:
        super().__init__()
        self._session = session
        self._allow_shell = allow_shell

    def render(self) -> Text:
        left = Text.assemble((" kernova ", "bold blue"), self._state())
        right = joined(*self._alerts()).append(" ")
        left.truncate(max(self.size.width - right.cell_len - 1, 1), overflow="ellipsis", pad=True)
        return Text.assemble(left, " ", right, no_wrap=True)

    def _state(self) -> Text:
        session, status = self._session, self._session.status
        if not session.online:
            return Text(" The daemon is away. Reconnecting… ", "bold red reverse")
        if session.status_error or status is None:
            return cell(session.status_error, "red")
        health = Text("● healthy", "green") if status.healthy else Text("✗ unhealthy", "bold red")
        if (notice := session.notice) and notice.total:
            return joined(health, f"{(notice.done or 0) / notice.total:.0%}", notice.message)
        return joined(health, cell(status.model or "no model", MUTED))

    def _alerts(self) -> list[Text]:
        alerts = [Text("shell allowed", "bold red")] if self._allow_shell else []
        if (status := self._session.status) and self._session.online:
            if running := status.runs.get("running"):
                alerts.append(Text(f"{running:,} running", "cyan"))
            if status.pending_approvals:
                alerts.append(Text(f"◆ {counted(status.pending_approvals, 'approval')}", "bold yellow"))
        return alerts


class Tabs(Widget):
    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__()
        self.current = ""
        self._titles = titles

    def render(self) -> Text:
        roomy = self._line(roomy=True)
        return roomy if roomy.cell_len <= self.size.width else self._line(roomy=False)

    def _line(self, *, roomy: bool) -> Text:
        line = Text(no_wrap=True, overflow="crop")
        for number, title in enumerate(self._titles, 1):
            name, digit = title.lower(), number % 10
            key = f" {digit} " if roomy else "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit]
            label = f"{title} " if roomy else title.replace("Processes", "Procs")
            if name == self.current:
                tab = Text(key + label, "bold blue reverse")
            else:
                tab = Text.assemble((key, "bold blue"), label)
            tab.stylize(Style.from_meta({"@click": f"app.show('{name}')"}))
            line.append(" ").append_text(tab)
        return line
