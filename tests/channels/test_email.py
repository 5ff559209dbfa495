import asyncio
import base64
import email.policy
import hashlib
import json
import shlex
import ssl

import aiohttp
import pytest
from aiohttp import web
from aiosmtpd.smtp import SMTP, AuthResult

from kernova_client import Attachment, ChannelError, EmailChannelAdapter
from tests.support.gateway import StandIn, channel_url, messages, post, self_signed, settled
from tests.support.model_server import call
from tests.support.waiting import eventually, pending_approval

BOT, PASSWORD = "bot@kernova.example", "mail-password"
LONG_ID = f"<{'x' * 90}@mail.example>"


def letter(*headers, sender="Ada <Ada@mail.example>", id=LONG_ID, body=b"Is it up?"):
    head = [f"From: {sender}", f"To: {BOT}", "Subject: =?utf-8?q?Caf=C3=A9?=", f"Message-ID: {id}", *headers]
    return "\r\n".join(head).encode() + b"\r\n\r\n" + body


class MailServers:
    """SMTP that demands STARTTLS and a login, and as much IMAP over TLS as a poller needs."""

    def __init__(self):
        self.sent, self.inbox, self.seen, self.faults = [], [], set(), []
        self.unavailable = set()

    async def start(self, tls):
        def authenticate(_server, _session, _envelope, _mechanism, data):
            return AuthResult(
                success=(data.login.decode(), data.password.decode()) == (BOT, PASSWORD), handled=False
            )

        options = {
            "tls_context": tls,
            "require_starttls": True,
            "auth_required": True,
            "authenticator": authenticate,
        }
        loop = asyncio.get_running_loop()
        self.smtp = await loop.create_server(lambda: SMTP(self, hostname="test", **options), "127.0.0.1", 0)
        self.imap = await asyncio.start_server(self._serve_imap, "127.0.0.1", 0, ssl=tls)

    def adapter(self, password=PASSWORD, *, reads=True, **options):
        smtp_port, imap_port = (server.sockets[0].getsockname()[1] for server in (self.smtp, self.imap))
        imap = {"imap_host": "127.0.0.1", "imap_port": imap_port, "imap_security": "tls", "poll_ms": 100}
        return EmailChannelAdapter(
            address=BOT,
            password=password,
            smtp_host="127.0.0.1",
            smtp_port=smtp_port,
            **(imap if reads else {}) | {"allow_from": ["*@mail.example"], "read_backlog": True} | options,
        )

    async def handle_DATA(self, server, _session, envelope):
        fault = self.faults.pop(0) if self.faults else None
        if fault not in (None, "hang up"):
            return fault
        self.sent.append((envelope.rcpt_tos, envelope.content))
        if fault:
            server.transport.abort()
        return "250 OK"

    async def _serve_imap(self, reader, writer):
        writer.write(b"* OK ready\r\n")
        state = "new"
        while line := await reader.readline():
            tag, *words = shlex.split(line.decode())
            status = "OK"
            match state, words:
                case _, ["CAPABILITY"]:
                    writer.write(b"* CAPABILITY IMAP4rev1\r\n")
                case "new", ["LOGIN", user, password]:
                    state, status = ("in", "OK") if (user, password) == (BOT, PASSWORD) else ("new", "NO")
                case "in", ["SELECT", "INBOX"]:
                    state = "selected"
                    writer.write(b"* %d EXISTS\r\n" % len(self.inbox))
                case "selected", ["UID", "SEARCH", "UNSEEN"]:
                    unseen = "".join(f" {n + 1}" for n in range(len(self.inbox)) if n + 1 not in self.seen)
                    writer.write(f"* SEARCH{unseen}\r\n".encode())
                case "selected", ["UID", "FETCH", uid, _] if uid in self.unavailable:
                    self.unavailable.remove(uid)
                    status = "NO [UNAVAILABLE]"
                case "selected", ["UID", "FETCH", uid, items] if items.startswith("(BODY.PEEK[]"):
                    raw = self.inbox[int(uid) - 1]
                    writer.write(
                        f"* {uid} FETCH (UID {uid} BODY[]<0> {{{len(raw)}}}\r\n".encode() + raw + b")\r\n"
                    )
                case "selected", ["UID", "STORE", uids, "+FLAGS", "(Seen)"]:
                    self.seen.update(map(int, uids.split(",")))
                case _, ["LOGOUT"]:
                    writer.write(b"* BYE\r\n")
                case _:
                    status = "BAD"
            writer.write(f"{tag} {status} done\r\n".encode())
        writer.close()


@pytest.fixture
async def mail(tmp_path, monkeypatch):
    cert, key = self_signed(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(cert))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(cert, key)
    servers = MailServers()
    await servers.start(tls)
    yield servers
    servers.smtp.close()
    servers.imap.close()


async def read_all(app, mail):
    await app.channel("mail", mail.adapter(), agent="assistant").ready()
    await eventually(lambda: len(mail.seen) == len(mail.inbox))
    await settled(app)
    await app.get_kernel().channels.remove("mail")


async def test_a_letter_that_the_server_cannot_give_yet_is_fetched_next_time(mail, app):
    mail.inbox += [letter(id="<1@mail.example>"), letter(id="<2@mail.example>")]
    mail.unavailable.add("1")
    await read_all(app, mail)
    assert [each["externalId"][-16:] for each in await messages(app)] == [
        "<2@mail.example>",
        "<1@mail.example>",
    ]


async def test_a_letter_is_answered_once_with_the_headers_of_a_reply(mail, app, model):
    model.default = "Ça va.\n.\nBye"
    mail.inbox += [letter("References: <first@mail.example>", "Reply-To: eve@evil.example")] * 2
    await read_all(app, mail)
    (message,), ((recipients, raw),) = await messages(app), mail.sent
    reply = email.message_from_bytes(raw, policy=email.policy.default)
    assert (message["owner"], message["threadId"]) == ("mail:ada@mail.example", "mail:<first@mail.example>")
    assert (recipients, reply["Subject"], reply["Auto-Submitted"]) == (
        ["ada@mail.example"],
        "Re: Café",
        "auto-replied",
    )
    assert f"In-Reply-To: {LONG_ID}\r\nReferences: <first@mail.example> {LONG_ID}\r\n".encode() in raw
    assert reply.get_content().splitlines() == ["Ça va.", ".", "Bye"]


async def test_machines_and_malformed_mail_get_no_answer_and_hold_nothing_up(mail, app):
    automatic = (
        "Auto-Submitted: auto-replied",
        "Precedence: bulk",
        "Return-Path: <>",
        "List-Id: <a.example>",
    )
    mail.inbox += [letter(header, id=f"<{n}@a>") for n, header in enumerate(automatic)]
    mail.inbox += [
        letter(sender=BOT),
        letter(sender="MAILER-DAEMON@mail.example"),
        letter(sender='"'),
        b"\xff\x00",
    ]
    html = b"<style>p {}</style><p>caf\xe9 &amp; th\xe9</p>"
    mail.inbox.append(letter("Content-Type: text/html; charset=iso-8859-1", body=html))
    await read_all(app, mail)
    assert [message["content"] for message in await messages(app)] == ["café & thé"] and len(mail.sent) == 1


async def test_smtp_failures_are_retried_failed_or_put_to_a_person(mail, app):
    app.channel("mail", mail.adapter(reads=False))
    mail.faults += ["451 Try later", None, "554 Spam", "hang up"]
    assert (await app.send("mail:ada@mail.example", "One", subject="Hi\r\nBcc: eve@evil.example")).success
    assert mail.sent[0][0] == ["ada@mail.example"]
    assert "554: Spam" in (await app.send("mail:ada@mail.example", "Two")).error.message
    assert (
        "not one email address"
        in (await app.send("mail:a@b.example, eve@evil.example", "Three")).error.message
    )
    await app.send("mail:ada@mail.example", "Four", wait_ms=0)
    assert (await pending_approval(app)).reason == "outcome_unknown" and len(mail.sent) == 2


async def test_a_wrong_password_fails_ready(mail, app):
    with pytest.raises(ChannelError, match="535"):
        await app.channel("mail", mail.adapter("mistyped")).ready()


class SendGrid(StandIn):
    def routes(self):
        return [web.get("/v3/scopes", self._call), web.post("/v3/mail/send", self._call)]

    async def _call(self, request):
        if request.headers.get("Authorization") != "Bearer SG.key":
            return web.Response(status=401)
        if request.method == "GET":
            return web.json_response({"scopes": ["mail.send"]})
        mail = await request.json()
        reserved = {"to", "from", "subject", "reply-to", "cc", "bcc", "content-type", "received"}
        if not (mail["subject"] and mail["content"][0]["value"]) or reserved & set(
            map(str.lower, mail["headers"])
        ):
            return web.Response(status=400)
        return await self.take(request, mail, web.Response(status=202, headers={"X-Message-Id": "sg-1"}))


@pytest.mark.parametrize(
    "fields",
    [
        {"email": letter("Content-Type: text/plain; charset=iso-8859-1", body=b"th\xe9")},
        {
            "headers": letter("Content-Type: multipart/alternative; boundary=x", body=b""),
            "text": b"th\xe9",
            "charsets": b'{"text": "iso-8859-1"}',
        },
    ],
)
async def test_sendgrid_posts_mail_whole_or_parsed_and_carries_the_reply(app, fields):
    def form():
        writer = aiohttp.MultipartWriter("form-data")
        for name, value in fields.items():
            writer.append(value).set_content_disposition("form-data", name=name)
        if "headers" in fields:
            writer.append(b"Hi").set_content_disposition("form-data", name="attachment1", filename="a.txt")
        return writer

    async with SendGrid() as sendgrid:
        options = {
            "provider": "sendgrid",
            "api_key": "SG.key",
            "secret": "parse-secret",
            "allow_from": ["*"],
            "base_url": sendgrid.url,
        }
        app.channel("mail", EmailChannelAdapter(address=BOT, **options), agent="assistant")
        url, basic = await channel_url(app, "mail"), base64.b64encode(b"kernova:parse-secret").decode()
        assert (await post(url, data=form()))[0] == 401
        assert (await post(url, data=form(), headers={"Authorization": f"Basic {basic}"}))[0] == 200
        await settled(app)
    (message,), (reply,) = await messages(app), sendgrid.sent
    assert (message["content"], reply["subject"], reply["headers"]["In-Reply-To"]) == (
        "thé",
        "Re: Café",
        LONG_ID,
    )
    assert [each["name"] for each in message["attachments"]] == (["a.txt"] if "headers" in fields else [])
    assert reply["personalizations"] == [{"to": [{"email": "ada@mail.example"}]}]


def letter_with(*files):
    whole = email.message_from_bytes(letter(), policy=email.policy.default)
    whole.set_content("See these.")
    for name, data in files:
        whole.add_attachment(data, "application", "octet-stream", filename=name)
    return whole


async def test_attached_inline_and_forwarded_files_are_handed_in(mail, app):
    whole = letter_with(("résumé.txt", b"Ada"))
    whole.get_body().add_related(b"\x89PNG dot", "image", "png", disposition="inline")
    whole.add_attachment(email.message_from_bytes(letter(body=b"Earlier")), filename="old.eml")
    mail.inbox.append(whole.as_bytes())
    await read_all(app, mail)
    (message,) = await messages(app)
    assert message["content"].startswith("See these.\n\n[Forwarded message]")
    assert message["content"].endswith("Earlier")
    assert [(each["name"], each["mediaType"]) for each in message["attachments"]] == [
        ("attachment.png", "image/png"),
        ("résumé.txt", "text/plain"),
        ("old.eml", "message/rfc822"),
    ]
    assert message["attachments"][1]["id"] == hashlib.sha256(b"Ada").hexdigest()


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0}, "limits": {"webhook_bytes": 2000}}])
async def test_a_file_past_the_size_limit_is_left_out_and_named_in_the_text(mail, app):
    mail.inbox.append(letter_with(("small.txt", b"Hi"), ("big.bin", bytes(3000))).as_bytes()[:2000])
    await read_all(app, mail)
    (message,) = await messages(app)
    assert [each["name"] for each in message["attachments"]] == ["small.txt"]
    assert "`big.bin` is incomplete" in message["content"] and "email is too large" in message["content"]


async def test_files_are_sent_through_smtp_and_sendgrid(mail, app):
    files = [Attachment("é\r\nBcc: x.png", b"\x89PNG" + bytes(2000)), Attachment("old.eml", letter())]
    app.channel("mail", mail.adapter(reads=False))
    assert (await app.send("mail:ada@mail.example", "Here", attachments=files)).success
    sent = email.message_from_bytes(mail.sent[0][1], policy=email.policy.default)
    assert sent.get_body().get_content().strip() == "Here"
    assert [(part.get_filename(), part.get_payload(decode=True)) for part in sent.iter_attachments()] == [
        ("é Bcc: x.png", files[0].data),
        ("old.eml", files[1].data),
    ]
    async with SendGrid() as sendgrid:
        options = {"provider": "sendgrid", "api_key": "SG.key", "base_url": sendgrid.url}
        app.channel("grid", EmailChannelAdapter(address=BOT, **options))
        await app.send("grid:ada@mail.example", "Here", attachments=[Attachment("a.txt", b"Hi")])
    assert sendgrid.sent[0]["attachments"] == [{"filename": "a.txt", "type": "text/plain", "content": "SGk="}]


async def ignored(app):
    return [event.data for event in (await app.get_kernel().events.list(pattern="channel.ignored")).items]


async def test_mail_is_left_unread_until_the_channel_says_whom_to_hear(mail, app, kernel, model):
    await app.channel("mail", mail.adapter(allow_from=None, read_backlog=False), agent="assistant").ready()
    mail.inbox.append(letter())
    await asyncio.sleep(0.25)
    (problem,) = (await kernel.daemon.status()).problems
    assert "left unread" in problem and (mail.seen, model.requests) == (set(), [])
    await app.channel("mail", mail.adapter(read_backlog=False), agent="assistant").ready()
    await eventually(lambda: mail.sent)
    assert (await kernel.daemon.status()).problems == []


async def test_only_mail_since_the_first_connection_is_read(mail, app):
    mail.inbox.append(letter(id="<old@a>"))
    await app.channel("mail", mail.adapter(read_backlog=False, poll_ms=60_000)).ready()
    mail.inbox.append(letter(id="<while-away@a>"))
    await app.channel("mail", mail.adapter(read_backlog=False)).ready()
    await eventually(lambda: mail.seen)
    assert [each["metadata"]["messageId"] for each in await messages(app)] == ["<while-away@a>"]
    assert mail.seen == {2}


async def test_forged_mail_is_not_heard_and_a_stranger_gets_a_code(mail, app, model):
    results = "Authentication-Results: mx.kernova.example; "
    mail.inbox += [
        letter(results + "spf=pass; DMARC = fail (p=NONE)", results + "dmarc=pass", id="<1@a>"),
        letter(results + "spf=softfail; dkim=none; dmarc=none (dmarc=pass)", id="<2@a>"),
        letter("From: eve@evil.example", id="<3@a>"),
        letter(sender="eve@evil.example", id="<4@a>"),
        letter(results + "spf=fail; dkim=pass; dmarc=pass", id="<5@a>"),
    ]
    await read_all(app, mail)
    assert [each["reason"] for each in await ignored(app)] == ["forged_sender"] * 3 + ["unknown_sender"]
    assert "DMARC" in (await ignored(app))[0]["detail"] and len(model.requests) == 1
    sent = {recipients[0]: raw for recipients, raw in mail.sent}
    assert len(mail.sent) == 2 and b"I don't know you yet" in sent["eve@evil.example"]


@pytest.mark.parametrize(
    ("spf", "dkim", "return_path", "is_heard"),
    [
        ("pass", "{@evil.example : pass}", "eve@evil.example", False),
        ("fail", "{@mail.example : fail}", "ada@mail.example", False),
        ("pass", "none", "bounces@out.mail.example", True),
        ("softfail", "{@lists.example : fail, @mail.example : pass}", "", True),
    ],
)
async def test_sendgrids_checks_must_pass_for_the_senders_domain(app, spf, dkim, return_path, is_heard):
    form = aiohttp.MultipartWriter("form-data")
    fields = {"email": letter(), "SPF": spf, "dkim": dkim, "envelope": json.dumps({"from": return_path})}
    for name, value in fields.items():
        form.append(value).set_content_disposition("form-data", name=name)
    async with SendGrid() as sendgrid:
        options = {"provider": "sendgrid", "api_key": "SG.key", "secret": "s", "base_url": sendgrid.url}
        app.channel("mail", EmailChannelAdapter(address=BOT, allow_from=["*"], **options))
        await post(await channel_url(app, "mail"), data=form, headers={"Authorization": "Basic a2Vybm92YTpz"})
    assert len(await messages(app)) == is_heard


async def test_list_mail_is_heard_only_if_allowed_and_the_agent_sees_the_subject(mail, app, kernel, model):
    mail.inbox += [letter("List-Id: <a.example>"), letter(sender="noreply@mail.example", id="<2@a>")]
    await app.channel("mail", mail.adapter(allow_automatic=["ada@*"]), agent="assistant").ready()
    await eventually(lambda: mail.sent)

    async def ignored():
        return (await kernel.events.list(pattern="channel.ignored")).items

    (event,) = await eventually(ignored)
    assert (event.data["sender"], event.data["reason"]) == ("noreply@mail.example", "automatic_mail")
    (message,) = await messages(app)
    assert f"Subject: {message['metadata']['subject']}" in model.requests[0]["messages"][-1]["content"]


async def test_a_reply_to_an_old_question_does_not_approve_a_new_one(mail, app, model):
    effects = []
    app.tool("restart", execute=effects.append, requires_approval=True)
    await app.channel("mail", mail.adapter(approvers=["ada@mail.example"]), agent="assistant").ready()

    async def write(body, count, *headers):
        mail.inbox.append(letter(*headers, id=f"<{count}@mail.example>", body=body))
        await eventually(lambda: len(mail.sent) >= count)
        return email.message_from_bytes(mail.sent[count - 1][1], policy=email.policy.default)

    model.script(call("restart"), "Left alone.", call("restart"))
    to_first = f"In-Reply-To: {(await write(b'Restart', 1))['Message-ID']}"
    await write(b"deny\r\n\r\n> The call", 3, to_first)
    await write(b"Restart after all", 4)
    assert "already denied" in (await write(b"approve\r\n\r\n> The call", 5, to_first)).get_content()
    assert effects == []
