"""Settings for the channels that `kernova.toml` declares. Each adapter checks which options are its own."""

from typing import Annotated, Literal

from kernovad.config.section import Natural, Positive, Secret, Section, about

Senders = list[str | int]


class ChannelSettings(Section, frozen=True):
    type: Annotated[
        Literal["telegram", "slack", "teams", "sms", "email", "webhook", "websocket"] | None,
        about("The service. Each channel needs one."),
    ] = None
    agent: Annotated[
        str | None, about("The agent that answers. Default: `assistant`, but none on a webhook.")
    ] = None
    app: Annotated[str | None, about("The app whose agents and message handlers it uses.")] = None
    owner: Annotated[str | None, about("The owner of a one-way channel's messages.")] = None
    allow_from: Annotated[
        Senders | None, about("Patterns of the senders that are heard without pairing.")
    ] = None
    approvers: Annotated[Senders | None, about("The senders who may decide approvals.")] = None
    pairing: Annotated[bool | None, about("`false` sends unknown senders no code.")] = None
    path: Annotated[str | None, about("Where the service calls the gateway.")] = None
    port: Annotated[Natural | None, about("A port of its own for that.")] = None
    base_url: Annotated[str | None, about("In place of the host of Telegram, Slack, Twilio or SendGrid.")] = (
        None
    )
    token: Annotated[Secret | None, about("Telegram, Slack: the bot's token.")] = None
    app_token: Annotated[Secret | None, about("Slack: for Socket Mode.")] = None
    signing_secret: Annotated[Secret | None, about("Slack: for the Events API.")] = None
    secret: Annotated[Secret | None, about("Webhook, SendGrid: what requests must prove that they know.")] = (
        None
    )
    allow_unsigned: Annotated[bool | None, about("Webhook: take requests with no secret.")] = None
    url: Annotated[Secret | None, about("Webhook: where answers are posted.")] = None
    idempotent: Annotated[bool | None, about("Webhook: that receiver drops repeats.")] = None
    app_id: Annotated[str | None, about("Teams: the bot's id.")] = None
    app_password: Annotated[Secret | None, about("Teams: its password.")] = None
    tenant_id: Annotated[str | None, about("Teams: the organisation that is heard.")] = None
    service_url: Annotated[str | None, about("Teams: where a message that is no reply goes.")] = None
    login_url: Annotated[str | None, about("Teams: in place of Microsoft's login.")] = None
    openid_url: Annotated[str | None, about("Teams: in place of the Bot Framework's keys.")] = None
    account_sid: Annotated[str | None, about("SMS: the Twilio account.")] = None
    auth_token: Annotated[Secret | None, about("SMS: its token.")] = None
    from_number: Annotated[str | None, about("SMS: the number that sends.")] = None
    address: Annotated[str | None, about("Email: the mailbox's address.")] = None
    provider: Annotated[str | None, about("Email: `smtp` or `sendgrid`.")] = None
    api_key: Annotated[Secret | None, about("Email: SendGrid's key.")] = None
    username: Annotated[str | None, about("Email: for SMTP and IMAP. Default: the address.")] = None
    password: Annotated[Secret | None, about("Email: for SMTP and IMAP.")] = None
    smtp_host: Annotated[str | None, about("Email: the server that sends.")] = None
    smtp_port: Annotated[Natural | None, about("Email: its port.")] = None
    smtp_security: Annotated[str | None, about("Email: `tls`, `starttls` or `none`.")] = None
    imap_host: Annotated[str | None, about("Email: the server that holds the mailbox.")] = None
    imap_port: Annotated[Natural | None, about("Email: its port.")] = None
    imap_security: Annotated[str | None, about("Email: `tls`, `starttls` or `none`.")] = None
    mailbox: Annotated[str | None, about("Email: the folder that is read.")] = None
    poll_ms: Annotated[Positive | None, about("Email: the time between looks at it.")] = None
    read_backlog: Annotated[bool | None, about("Email: also take the unread mail from before.")] = None
    allow_automatic: Annotated[
        list[str] | None, about("Email: patterns of senders whose list or no-reply mail is heard.")
    ] = None
