"""The `attachments` table. Bytes are stored once for each owner, and messages hold only a reference to them."""

import hashlib
import mimetypes
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import structs

from kernova_client.errors import NotFound
from kernova_client.protocol.messages import Attachment, Message
from kernovad.auth import ensure_owner
from kernovad.store import Reader, Tx

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
PDF_TYPE = "application/pdf"

_SIGNATURES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"%PDF-": PDF_TYPE,
}
_BINARY = "application/octet-stream"
_SAMPLE_BYTES = 8192


class AttachmentText(NamedTuple):
    markdown: str | None
    problem: str | None
    """Why it has no Markdown."""


def store(tx: Tx, owner: str, attachments: Sequence[Attachment]) -> list[Attachment]:
    """Store each one's bytes, and return references. The same transaction must then `keep` them."""
    return [_store(tx, owner, attachment) for attachment in attachments]


def keep(
    tx: Tx,
    owner: str,
    references: Iterable[Attachment],
    *,
    run_id: str | None = None,
    thread: int | None = None,
) -> None:
    """Keep stored attachments for as long as a run, or a thread, is kept."""
    for reference in references:
        tx.execute(
            "INSERT OR IGNORE INTO attachment_uses SELECT id, ?, ? FROM attachments WHERE owner = ? AND hash = ?",
            (run_id, thread, owner, reference.id),
        )


def in_messages(messages: Iterable[Message]) -> list[Attachment]:
    return [attachment for message in messages for attachment in message.attachments]


def read(db: Reader, owner: str, id: str) -> bytes:
    data: bytes | None = db.value("SELECT data FROM attachments WHERE owner = ? AND hash = ?", (owner, id))
    if data is None:
        raise NotFound(f"There is no attachment with the id `{id}`. Send its `data`.")
    return data


def with_data(db: Reader, owner: str, attachments: Iterable[Attachment]) -> list[Attachment]:
    return [structs.replace(each, data=read(db, owner, each.id)) if each.id else each for each in attachments]


def is_document(attachment: Attachment) -> bool:
    """Whether the reader should try it. An SVG image is text."""
    media_type = attachment.media_type or ""
    return not media_type.startswith(("image/", "audio/", "video/")) or media_type.endswith("+xml")


def text(db: Reader, owner: str, id: str) -> AttachmentText | None:
    """None until it has been read."""
    row = db.one(
        """SELECT markdown, problem FROM attachment_texts
        WHERE attachment = (SELECT id FROM attachments WHERE owner = ? AND hash = ?)""",
        (owner, id),
    )
    return AttachmentText(*row) if row else None


def store_text(tx: Tx, owner: str, id: str, text: AttachmentText) -> None:
    sql = (
        "INSERT OR IGNORE INTO attachment_texts SELECT id, ?, ? FROM attachments WHERE owner = ? AND hash = ?"
    )
    tx.execute(sql, (*text, owner, id))


def media_type_of(name: str, data: bytes, declared: str | None = None) -> str:
    """The content decides where it can, since providers refuse an image whose label is wrong."""
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return "image/webp"
    if known := next((type for signature, type in _SIGNATURES.items() if data.startswith(signature)), None):
        return known
    declared = declared and declared.partition(";")[0].strip().lower()
    is_declared = declared and declared != _BINARY
    guessed = (declared if is_declared else mimetypes.guess_type(name)[0]) or _BINARY
    # Without its signature it is no image or PDF. It goes to the reader, and the model is told what that finds.
    if guessed in IMAGE_TYPES or guessed == PDF_TYPE:
        return PDF_TYPE if guessed == PDF_TYPE and b"%PDF-" in data[:1024] else _BINARY
    if is_declared or guessed.startswith("text/"):
        return guessed
    # Endings such as `.ts`, `.log` and `.rs` are unknown, or stand for a binary format too.
    return guessed if b"\0" in data[:_SAMPLE_BYTES] or guessed.startswith("audio/") else "text/plain"


def _store(tx: Tx, owner: str, attachment: Attachment) -> Attachment:
    data = attachment.data or (read(tx, owner, attachment.id) if attachment.id else b"")
    hash = hashlib.sha256(data).hexdigest()
    ensure_owner(tx, owner)
    tx.execute("INSERT OR IGNORE INTO attachments (owner, hash, data) VALUES (?, ?, ?)", (owner, hash, data))
    media_type = media_type_of(attachment.name, data, attachment.media_type)
    return Attachment(attachment.name, media_type=media_type, id=hash, size=len(data))
