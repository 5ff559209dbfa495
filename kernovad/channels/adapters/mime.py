"""Reading and writing an email, whatever carries it."""

import email.policy
import fnmatch
import hashlib
import mimetypes
import re
from collections.abc import Iterator, Sequence
from email.message import EmailMessage, MIMEPart
from email.parser import BytesParser
from email.utils import format_datetime, parseaddr
from typing import cast

from kernova_client.errors import InvalidParams
from kernova_client.protocol.channels import ChannelError
from kernova_client.protocol.messages import Attachment
from kernovad import clock
from kernovad.channels.adapter import IncomingMessage, OutgoingPart, Rejection, checked_media_type

ADDRESS = r"^[^\s@<>,;:\"()\[\]\\]+@[^\s@<>,;:\"()\[\]\\]+$"

_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_AUTOMATED_SENDERS = re.compile(r"(mailer-daemon|postmaster|no-?reply|do-?not-?reply)[@+]")
_MAX_REFERENCES = 20
_MAX_FILES = 100
_MAX_NAME_CHARS = 200


def parse(raw: bytes) -> EmailMessage:
    return BytesParser(policy=email.policy.default).parsebytes(raw)


def attachment_of(part: MIMEPart) -> Attachment:
    """The file in a part of an email or of a form. Raises `InvalidParams` if it is too large."""
    if part.is_multipart():
        data = b"".join(inner.as_bytes() for inner in part.iter_parts())
    else:
        data = cast(bytes, part.get_payload(decode=True))
    declared = part.get_content_type() if "Content-Type" in part else ""
    return Attachment(_file_name(part), data, checked_media_type(declared))


def incoming_message(
    mail: EmailMessage,
    text: str,
    own_address: str,
    files: Sequence[MIMEPart] = (),
    *,
    is_truncated: bool = False,
    allow_automatic: Sequence[str] = (),
) -> IncomingMessage:
    """Mail that a machine wrote is rejected, since answering it could go on for ever (RFC 3834).

    `text` is its body. `files` are attachments that came apart from it. `is_truncated` says that only its start
    was fetched.
    """
    name, sender = parseaddr(_header(mail, "From"))
    sender = sender.lower()
    if rejection := _rejection(mail, sender, own_address, allow_automatic):
        return IncomingMessage(id=None, sender=sender[:512], content="", rejection=rejection)
    own_id = next(iter(_MESSAGE_ID.findall(_header(mail, "Message-ID"))), None)
    earlier = _MESSAGE_ID.findall(_header(mail, "References") or _header(mail, "In-Reply-To"))
    chain = [*earlier[:1], *earlier[1:][-_MAX_REFERENCES:], *([own_id] if own_id else [])]
    subject = _header(mail, "Subject")
    parts = [*_file_parts(mail, mail.get_body(("plain", "html"))), *files]
    attachments, notes = _read_files(parts, [*mail.walk()][-1] if is_truncated else None)
    return IncomingMessage(
        # Senders choose their ids, and one must not be able to silence another's.
        id=f"{sender} {own_id or hashlib.sha256((_header(mail, 'Date') + subject + text).encode()).hexdigest()}",
        # Reply-To is not followed: it would let whoever forges From read that owner's answers.
        sender=sender,
        content="\n\n".join(filter(None, (text or subject, *notes))),
        prompt="\n\n".join(filter(None, (f"Subject: {subject}", text, *notes))) if subject and text else None,
        command=text.strip().partition("\n")[0],
        quoted_id=next(iter(_MESSAGE_ID.findall(_header(mail, "In-Reply-To"))), None),
        attachments=attachments,
        conversation=chain[0] if chain else None,
        route={"subject": subject, "messageId": own_id or "", "references": " ".join(chain)},
        metadata={
            "subject": subject,
            "senderName": name,
            "to": _header(mail, "To"),
            "messageId": own_id,
            "attachments": [_file_name(part) for part in parts],
        },
    )


def subject_of(outgoing_part: OutgoingPart) -> str:
    answered = outgoing_part.route.get("subject")
    if outgoing_part.subject or answered is None:
        return " ".join(
            (outgoing_part.subject or outgoing_part.content.strip().partition("\n")[0][:78]).split()
        )
    return answered if answered.lower().startswith("re:") else f"Re: {answered}".strip()


def headers_of(outgoing_part: OutgoingPart, own_address: str) -> dict[str, str]:
    if not re.fullmatch(ADDRESS, outgoing_part.recipient):
        raise ChannelError(f"{outgoing_part.recipient!a} is not one email address.")
    headers = {
        "Message-ID": f"<{outgoing_part.id}@{own_address.rpartition('@')[2]}>",
        "In-Reply-To": outgoing_part.route.get("messageId"),
        "References": outgoing_part.route.get("references"),
        "Auto-Submitted": "auto-replied" if outgoing_part.in_reply_to else "auto-generated",
        "X-Auto-Response-Suppress": "All",
    }
    return {name: value for name, value in headers.items() if value}


def compose(outgoing_part: OutgoingPart, own_address: str) -> EmailMessage:
    # At the usual line length, a long message id would be folded into encoded words, which no client threads by.
    mail = EmailMessage(email.policy.SMTP.clone(max_line_length=998, cte_type="7bit"))
    for name, value in headers_of(outgoing_part, own_address).items():
        mail[name] = value
    mail["From"], mail["To"], mail["Subject"] = (
        own_address,
        outgoing_part.recipient,
        subject_of(outgoing_part),
    )
    mail["Date"] = format_datetime(clock.moment(clock.now()))
    mail.set_content(outgoing_part.content, cte="quoted-printable")
    for file in outgoing_part.attachments:
        family, _, subtype = (file.media_type or "").partition("/")
        # MIME forbids base64 for the composite types.
        if family in ("", "message", "multipart"):
            family, subtype = "application", "octet-stream"
        part = MIMEPart(email.policy.SMTP)
        part.set_content(file.data, family, subtype, filename=" ".join(file.name.split()))
        if not mail.is_multipart():
            mail.make_mixed()
        mail.attach(cast(EmailMessage, part))
    return mail


def _file_parts(part: MIMEPart, body: MIMEPart | None) -> Iterator[MIMEPart]:
    """Every attached or inline file, at any depth. A forwarded email is one file."""
    if part.get_content_maintype() == "multipart":
        for inner in part.iter_parts():
            yield from _file_parts(inner, body)
    elif part is not body and (
        part.get_filename() or part.is_attachment() or part.get_content_maintype() != "text"
    ):
        yield part


def _read_files(parts: Sequence[MIMEPart], cut: MIMEPart | None) -> tuple[list[Attachment], list[str]]:
    """The files that can be kept, and a note for the text on each that cannot. `cut` is an incomplete part."""
    attachments, notes = [], []
    for part in parts[:_MAX_FILES]:
        if cut is not None and cut in part.walk():
            notes.append(f"[The attachment `{_file_name(part)}` is incomplete, and was left out.]")
            continue
        try:
            attachments.append(attachment_of(part))
        except InvalidParams as error:
            notes.append(f"[{error.message.rstrip('.')}. It was left out.]")
    if len(parts) > _MAX_FILES:
        notes.append(f"[Only the first {_MAX_FILES} of {len(parts)} attachments were kept.]")
    if cut is not None:
        notes.append("[The email is too large, so only its start was read.]")
    return attachments, notes


def _file_name(part: MIMEPart) -> str:
    name = "".join(filter(str.isprintable, _storable(part.get_filename() or ""))).strip()
    return name[-_MAX_NAME_CHARS:] or "attachment" + (
        mimetypes.guess_extension(part.get_content_type()) or ""
    )


def _rejection(
    mail: EmailMessage, sender: str, own_address: str, allow_automatic: Sequence[str]
) -> Rejection | None:
    if not re.match(ADDRESS, sender) or sender == own_address.lower():
        return Rejection("bad_sender", "`From` is no address, or is the channel's own.")
    submitted = _header(mail, "Auto-Submitted").lower().partition(";")[0].strip()
    precedence = _header(mail, "Precedence").lower()
    if (
        submitted == "auto-replied"
        or precedence == "auto_reply"
        or _header(mail, "Return-Path") == "<>"
        or any(name in mail for name in ("X-Autoreply", "X-Autorespond"))
        or mail.get_content_type() == "multipart/report"
    ):
        return Rejection("automatic_reply", "It is an automatic reply or a bounce, which is never heard.")
    is_automatic = submitted not in ("", "no") or precedence in ("bulk", "junk", "list") or "List-Id" in mail
    if (is_automatic or _AUTOMATED_SENDERS.match(sender)) and not any(
        fnmatch.fnmatchcase(sender, each.lower()) for each in allow_automatic
    ):
        detail = "It came through a list, or from a machine. To hear it, add its sender to `allow_automatic`."
        return Rejection("automatic_mail", detail)
    return None


def _header(mail: EmailMessage, name: str) -> str:
    return " ".join(_storable(str(mail.get(name, ""))).split())


def _storable(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="replace")
