"""SMTP and IMAP. The standard library's clients block, so every function here runs in a thread."""

import contextlib
import imaplib
import smtplib
import ssl
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import EmailMessage
from typing import Literal

from kernova_client.errors import KernovaError, OutcomeUnknown
from kernova_client.protocol.channels import ChannelError, ChannelUnavailable

Security = Literal["tls", "starttls", "none"]

_TIMEOUT_S = 30
_BATCH_SIZE = 20


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    security: Security
    username: str
    password: str | None = field(repr=False)


def check_smtp(server: MailServer) -> None:
    with _smtp(server):
        pass


def send(server: MailServer, message: EmailMessage) -> None:
    with _smtp(server) as client:
        try:
            client.send_message(message)
        except smtplib.SMTPRecipientsRefused as error:
            raise _smtp_error(*next(iter(error.recipients.values()))) from None
        except (smtplib.SMTPResponseException, smtplib.SMTPNotSupportedError):
            raise
        except OSError:
            raise OutcomeUnknown("The SMTP server went away before it confirmed the message.") from None


def last_uid(server: MailServer, mailbox: str) -> tuple[str, int]:
    """The mailbox's UIDVALIDITY, and a UID above which all mail has yet to arrive."""
    with _imap(server, mailbox) as client:
        next_uid = client.response("UIDNEXT")[1][0]
        return _uid_validity(client), int(next_uid) - 1 if next_uid else max(_unseen(client), default=0)


def unread(server: MailServer, mailbox: str, after: tuple[str, int], max_bytes: int) -> dict[str, bytes]:
    """Some of the unread mail, by UID, which is left unread. Of a larger message, only the start is fetched."""
    with _imap(server, mailbox) as client:
        if _uid_validity(client) != after[0]:
            raise ChannelUnavailable(f"The IMAP server has renumbered the mail in `{mailbox}`.")
        found, refused = {}, None
        for uid in (str(each) for each in _unseen(client) if each > after[1]):
            status, parts = client.uid("FETCH", uid, f"(BODY.PEEK[]<0.{max_bytes}>)")
            body = next((part[1] for part in parts if isinstance(part, tuple)), None)
            # A message that the server did not give stays unread, and is fetched next time.
            if status != "OK":
                refused = parts[0]
            elif body is not None:
                found[uid] = body
            if len(found) == _BATCH_SIZE:
                break
        if refused is not None and not found:
            raise ChannelUnavailable(f"The IMAP server did not give a message: {refused!r}.")
        return found


def mark_read(server: MailServer, mailbox: str, uids: list[str]) -> None:
    with _imap(server, mailbox) as client:
        if uids and client.uid("STORE", ",".join(uids), "+FLAGS", r"(\Seen)")[0] != "OK":
            raise ChannelError(f"The IMAP server does not let mail in `{mailbox}` be marked as read.")


@contextlib.contextmanager
def _smtp(server: MailServer) -> Iterator[smtplib.SMTP]:
    try:
        if server.security == "tls":
            client: smtplib.SMTP = smtplib.SMTP_SSL(
                server.host, server.port, timeout=_TIMEOUT_S, context=ssl.create_default_context()
            )
        else:
            client = smtplib.SMTP(server.host, server.port, timeout=_TIMEOUT_S)
        with contextlib.closing(client):
            if server.security == "starttls":
                client.starttls(context=ssl.create_default_context())
            if server.password:
                client.login(server.username, server.password)
            yield client
            with contextlib.suppress(OSError):
                client.quit()
    except smtplib.SMTPResponseException as error:
        raise _smtp_error(error.smtp_code, error.smtp_error) from None
    except (smtplib.SMTPNotSupportedError, ssl.SSLCertVerificationError, UnicodeError) as error:
        raise ChannelError(f"Cannot use the SMTP server {server.host}: {error}") from None
    except OSError as error:
        raise ChannelUnavailable(f"Cannot connect to the SMTP server {server.host}: {error}.") from None


@contextlib.contextmanager
def _imap(server: MailServer, mailbox: str) -> Iterator[imaplib.IMAP4]:
    try:
        if server.security == "tls":
            client: imaplib.IMAP4 = imaplib.IMAP4_SSL(
                server.host, server.port, ssl_context=ssl.create_default_context(), timeout=_TIMEOUT_S
            )
        else:
            client = imaplib.IMAP4(server.host, server.port, _TIMEOUT_S)
        with client:
            if server.security == "starttls":
                client.starttls(ssl.create_default_context())
            client.login(server.username, server.password or "")
            if client.select(f'"{mailbox}"')[0] != "OK":
                raise ChannelError(f"The IMAP server has no mailbox `{mailbox}`.")
            yield client
    except (OSError, imaplib.IMAP4.abort) as error:
        raise ChannelUnavailable(f"Cannot connect to the IMAP server {server.host}: {error}.") from None
    except (imaplib.IMAP4.error, UnicodeError) as error:
        raise ChannelError(f"The IMAP server {server.host} refused: {error}.") from None


def _unseen(client: imaplib.IMAP4) -> list[int]:
    status, (uids, *_) = client.uid("SEARCH", "UNSEEN")
    if status != "OK":
        raise ChannelUnavailable(f"The IMAP server did not list the unread mail: {uids!r}.")
    return [int(uid) for uid in (uids or b"").split()]


def _uid_validity(client: imaplib.IMAP4) -> str:
    return bytes(client.response("UIDVALIDITY")[1][0] or b"").decode()


def _smtp_error(code: int, reply: bytes | str) -> KernovaError:
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    return (ChannelUnavailable if 400 <= code < 500 else ChannelError)(
        f"The SMTP server replied {code}: {text}."
    )
