import asyncio
import logging
import socket
import sys

import msgspec

from kernova_client._terminal import plain
from kernovad.project.host.client import send_message, serve
from kernovad.project.host.contents import DefinitionError, gather
from kernovad.project.host.shutdown import exit_soon
from kernovad.project.messages import Launch, Refused


class _PlainFormatter(logging.Formatter):
    """Escapes control characters, since a handler's error may quote a model or a sender."""

    def format(self, record: logging.LogRecord) -> str:
        return plain(super().format(record))


def main() -> None:
    control = socket.socket(fileno=int(sys.argv.pop()))
    control.set_inheritable(False)
    control.setblocking(True)
    with control.makefile("rb") as lines:
        launch = msgspec.json.decode(lines.readline(), type=Launch)
    try:
        contents = gather(launch.code)
    except DefinitionError as error:
        send_message(control, Refused(error.problem))
        exit_soon()
        return
    # This comes after the user's code is imported, so that its own logging setup takes precedence.
    handler = logging.StreamHandler()
    handler.setFormatter(_PlainFormatter("[%(app)s] %(message)s", defaults={"app": launch.app}))
    logging.basicConfig(handlers=[handler])
    asyncio.run(serve(launch, contents, control))


main()
