"""The questions of `kernovad init` and `kernovad channels add`. Each answer is tried before it is kept."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable
from typing import Any, cast

import click
import tzlocal

from kernova_client import Kernova, KernovaConfig
from kernova_client.errors import KernovaError
from kernova_client.protocol import channels
from kernova_client.protocol.base import DEFAULT
from kernova_client.protocol.channels import ChannelStatus
from kernovad.channels.declared import definition_of
from kernovad.cli.options import Options
from kernovad.cli.output import plain
from kernovad.config import load_settings
from kernovad.config.settings import is_timezone
from kernovad.config.zone_names import zone_name
from kernovad.models.endpoints import HOSTED_DEFAULTS

_OWN_SERVER = "other"
_PROVIDERS = (*HOSTED_DEFAULTS, "ollama", "local", _OWN_SERVER)
_SECRETS = ("token", "app_token", "app_password", "auth_token", "password", "secret")
_QUESTIONS = {
    "telegram": {"token": "The bot's token (send /newbot to @BotFather)"},
    "slack": {"token": "The bot token (xoxb-…)", "app_token": "The app token for Socket Mode (xapp-…)"},
    "teams": {"app_id": "The bot's app id", "app_password": "Its password", "tenant_id": "Your tenant id"},
    "sms": {
        "account_sid": "Twilio's account SID",
        "auth_token": "Its auth token",
        "from_number": "The number",
    },
    "email": {
        "address": "The mailbox's address",
        "password": "Its password",
        "smtp_host": "The SMTP server",
        "imap_host": "The IMAP server",
    },
    "webhook": {},
    "websocket": {},
}
# With one of these, the channel is not of the usual sort, and the usual questions do not apply.
_OTHER_SORTS = {"signing_secret", "provider"}


def is_interactive(options: Options) -> bool:
    return sys.stdin.isatty() and not options.json


def ask_for_model() -> dict[str, Any]:
    """Settings for a model that has answered, or that the user keeps although it has not."""
    while True:
        click.echo("`local` runs a small model on this machine. `other` is any Chat Completions server.")
        with_key = next((name for name in HOSTED_DEFAULTS if os.environ.get(f"{name.upper()}_API_KEY")), None)
        provider = click.prompt(
            "Provider", type=click.Choice(_PROVIDERS, False), default=with_key or _PROVIDERS[0]
        )
        values = _provider_settings(provider)
        if provider == "local":
            click.echo("The model is downloaded when it is first asked something.")
            return values
        fault = asyncio.run(_model_fault(values))
        click.echo(plain(fault or "The model answers."))
        if fault is None or not click.confirm("Try again?", default=True):
            return values


def _provider_settings(provider: str) -> dict[str, Any]:
    if provider == "local":
        return {"models.default": provider}
    if provider == "ollama":
        return {"models.default": f"ollama/{_prompt('Model, as `ollama list` names it')}"}
    if provider == _OWN_SERVER:
        url, model = _prompt("Its address, such as http://127.0.0.1:8000/v1"), _prompt("Model")
        values = {"models.default": f"openai/{model}", "providers.openai.base_url": url}
        key = _prompt("API key, if it needs one", is_secret=True, default="")
        return values | ({"providers.openai.api_key": key} if key else {})
    variable = f"{provider.upper()}_API_KEY"
    if found := os.environ.get(variable):
        key = _prompt(f"API key (Enter takes {variable})", is_secret=True, default=found)
    else:
        key = _prompt("API key", is_secret=True)
    return {"models.default": provider, f"providers.{provider}.api_key": key}


async def _model_fault(values: dict[str, Any]) -> str | None:
    config: dict[str, Any] = {"name": DEFAULT, "ephemeral": True, "memory": {"embedder": "none"}}
    for key, value in values.items():
        *tables, name = key.split(".")
        table = config
        for each in tables:
            table = table.setdefault(each, {})
        table[name] = value
    try:
        async with await Kernova._open(cast(KernovaConfig, config)) as app:
            checks = await app.get_kernel().daemon.check()
    except KernovaError as error:
        return error.message
    check = next(each for each in checks if each.name == "model")
    return check.detail if check.state == "failed" else None


def ask_for_timezone() -> str:
    try:
        machines = tzlocal.get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        machines = "UTC"
    while not is_timezone(name := zone_name(_prompt("Time zone", default=machines))):
        click.echo(plain(f"There is no time zone `{name}`. Give an IANA name, such as Europe/Paris."))
    return name


def ask_for_channel_type(*, optional: bool) -> str:
    choices = click.Choice([*_QUESTIONS, *(["none"] if optional else [])], case_sensitive=False)
    return str(click.prompt("Channel", type=choices, default="telegram"))


def add_channel(options: Options, name: str, given: dict[str, Any]) -> ChannelStatus | None:
    """Connect a channel, and store it. On a terminal, ask for what is missing, until it works or the user stops."""
    questions = _QUESTIONS.get(str(given.get("type")), {})
    is_usual = is_interactive(options) and not given.keys() & _OTHER_SORTS
    missing = {key: text for key, text in questions.items() if is_usual and key not in given}
    # A mailbox with no `allow_from` is not read at all, so it could not pair anyone.
    defaults: dict[str, Any] = {"allow_from": []} if given.get("type") == "email" else {}
    while True:
        answers = {key: _prompt(text, is_secret=key in _SECRETS) for key, text in missing.items()}
        try:
            return options.run(_definition(options, name, defaults | given | answers))
        except KernovaError as error:
            if not missing:
                raise
            click.echo(plain(error.message))
            if not click.confirm("Try again?", default=True):
                return None


def _definition(
    options: Options, name: str, values: dict[str, Any]
) -> Callable[[Kernova], Awaitable[ChannelStatus]]:
    # Read as settings are, so that a port may be text, and a misspelt option is named.
    settings = load_settings([], {}, {"channels": {name: values}})
    params = definition_of(name, settings.channels[name])

    async def define(app: Kernova) -> ChannelStatus:
        # `next_steps` says the same, but is not printed with --json.
        app._client.warns_of_dormant_work = options.json
        await app._client.call(channels.DEFINE, params)
        listed = await app.get_kernel().channels.list(limit=10_000)
        return next(each for each in listed.items if each.name == name)

    return define


def next_steps(channel: ChannelStatus) -> str:
    lines = [
        f"The channel `{channel.name}` works. It is served while the daemon runs: kernovad start --detach"
    ]
    if channel.url:
        lines.append(f"Its service must call {channel.url}")
    if channel.type in ("telegram", "sms", "email"):
        lines.append(
            "Then write to it. It answers with a code, which you enter here to be let in as yourself:"
        )
        lines.append("    kernovad channels pair CODE --owner default")
    return plain("\n".join(lines))


def _prompt(text: str, *, is_secret: bool = False, default: str | None = None) -> str:
    shows_default = bool(default) and not is_secret
    return str(click.prompt(text, default, hide_input=is_secret, show_default=shows_default)).strip()
