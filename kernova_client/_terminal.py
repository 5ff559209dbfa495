"""Terminal output: making text safe to print, and showing the daemon's notices, such as a download's progress."""

import logging
import re
import sys

from kernova_client.protocol.daemon import Notice

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Escape the control characters in text from a model, a tool or a user, so that it is safe to print."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


log = logging.getLogger("kernova")


class Notices:
    def __init__(self) -> None:
        self.muted: set[str] = set()
        self._shown: tuple[str, int] | None = None

    def show(self, notice: Notice) -> None:
        if notice.topic in self.muted:
            return
        if notice.done is None or not notice.total:
            log.warning("%s", notice.message)
            return
        percent = notice.done * 100 // notice.total
        on_terminal = sys.stderr.isatty()
        # In a log, print a line for every 10%. On a terminal, overwrite one line.
        shown = (notice.message, percent if on_terminal else percent // 10)
        if self._shown is None or self._shown[0] != notice.message:
            print(f"kernova: {notice.message}", file=sys.stderr)
        if shown != self._shown:
            bar = "#" * (percent * 30 // 100)
            end = "\r" if on_terminal and percent < 100 else "\n"
            print(f"  [{bar:<30}] {percent:3}%", end=end, file=sys.stderr, flush=True)
        self._shown = shown
