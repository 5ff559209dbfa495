"""A mail as Markdown: every part that a mail program would show, in order."""

import email.policy
from collections.abc import Callable, Iterator
from email.message import Message
from email.parser import BytesParser
from typing import cast

from kernovad.readers import html, text
from kernovad.readers.values import File, Reading, Unreadable

_SHOWN_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def read(file: File, read_attachment: Callable[[File], Reading]) -> Reading:
    warnings: list[str] = []

    def blocks_of(part: Message) -> Iterator[str]:
        children = cast(list[Message], part.get_payload()) if part.is_multipart() else []
        if part.get_content_maintype() == "message" and children:
            yield from ("[Forwarded message]", _headers(children[0]), *blocks_of(children[0]))
        elif part.get_content_type() == "multipart/alternative":
            # The first is the plainest, but some senders leave it empty.
            yield from next(filter(any, (list(blocks_of(child)) for child in children)), [])
        elif part.get_content_type() == "multipart/encrypted":
            raise Unreadable("is encrypted.")
        elif children:
            yield from (block for child in children for block in blocks_of(child))
        elif _is_body(part):
            content = text.decode(_payload(part), part.get_content_charset())
            yield html.to_markdown(content) if part.get_content_subtype() == "html" else content.strip()
        elif not file.body_only:
            name = part.get_filename() or part.get_content_type()
            try:
                attached = File(_payload(part), name, part.get_content_type(), part.get_content_charset())
                yield f"[Attached: {name}]\n\n{read_attachment(attached).markdown}"
            except Unreadable as error:
                warnings.append(text.storable(f"The attachment `{name}` {error}"))

    message = BytesParser(policy=email.policy.default).parsebytes(file.data.removeprefix(b"\xef\xbb\xbf"))
    blocks = ["" if file.body_only else _headers(message), *blocks_of(message)]
    return Reading("mail", ["\n\n".join(filter(None, blocks))], warnings)


def _is_body(part: Message) -> bool:
    is_attached = part.get_content_disposition() == "attachment" or part.get_filename()
    # A multipart whose boundary is missing has no parts, only text.
    is_text = (
        part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    )
    return is_text and not is_attached


def _payload(part: Message) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def _headers(message: Message) -> str:
    return "\n".join(f"{name}: {message[name]}" for name in _SHOWN_HEADERS if message[name])
