"""The options that work before or after any command, the connection that they describe, and shared options."""

import asyncio
import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

import click
import msgspec

from kernova_client import Kernova, KernovaConfig
from kernova_client._attachments import read_attachments
from kernova_client._choices import spelling
from kernova_client._runtime.locate import GatewayAddress, locate
from kernova_client.errors import ConfigError, InvalidParams
from kernova_client.protocol.base import DEFAULT
from kernova_client.protocol.messages import Attachment
from kernova_client.protocol.runs import RunStatus
from kernovad.config.durations import duration_ms

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R")


@dataclass
class Options:
    data_dir: str | None = None
    url: str | None = None
    json: bool = False

    def folder(self) -> Path:
        """The data folder, for a command that works on one."""
        address = locate(url=self.url, data_dir=self.data_dir, has_settings=True)
        if isinstance(address, GatewayAddress) or address.kind == "socket":
            raise ConfigError("This command works on a data folder, and not on a URL. Give --data-dir.")
        if address.kind == "service":
            raise ConfigError("That folder belongs to an installed service. Use `systemctl` to control it.")
        return address.folder

    def run(self, work: Callable[[Kernova], Awaitable[R]], *, may_start: bool = True) -> R:
        """Connect, do some work, and disconnect."""

        async def connected() -> R:
            config = KernovaConfig(name=DEFAULT, url=self.url, data_dir=self.data_dir)
            async with await Kernova._open(config, may_start=may_start) as app:
                return await work(app)

        return asyncio.run(connected())


def _store_option(ctx: click.Context, option: click.Parameter, value: object) -> None:
    if value:
        setattr(ctx.ensure_object(Options), str(option.name), value)


def common_options(function: F) -> F:
    option = functools.partial(click.option, expose_value=False, callback=_store_option)
    function = option("--json", is_flag=True, help="Print JSON, for scripts.")(function)
    function = option(
        "--url", metavar="URL", help="A daemon's address. ws:// and wss:// need KERNOVA_TOKEN."
    )(function)
    return option("--data-dir", metavar="DIR", help="The data folder. Default: ./kernova-data")(function)


def with_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command the common options, and pass it their values as its first argument."""
    return common_options(click.pass_obj(function))


def json_object(text: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise click.BadParameter(f"It must be a JSON object: {error}.") from None


class Choice(click.Choice[str]):
    """Takes a word in any case, and with or without hyphens."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        meant = next((word for word in self.choices if spelling(word) == spelling(str(value))), value)
        return super().convert(meant, param, ctx)


def milliseconds(typed: str | int) -> int:
    """The type of an option that takes a duration."""
    text = str(typed).strip()
    ms = int(text) if text.isdecimal() else duration_ms(text)
    if ms is None:
        raise click.BadParameter(
            f"`{text}` is not a duration. Give milliseconds, or a time such as 30s, 5m or 1h30m."
        )
    return ms


def json_value(text: str) -> Any:
    return msgspec.json.decode(text)


def _priority(text: str) -> str | int:
    return int(text) if text.lstrip("+-").isdecimal() else text


app_option = click.option("--app", help="The app, if several use the name.")
status_option = click.option("--status", type=Choice(get_args(RunStatus)))
priority_option = click.option(
    "--priority",
    type=_priority,
    default="medium",
    metavar="P",
    help="low, medium, high, critical or a number.",
)


def paged(function: F) -> F:
    function = click.option("--cursor", help="Where the last page left off.")(function)
    return click.option("--limit", default=50, show_default=True)(function)


def _attachment(path: str) -> Attachment:
    try:
        return read_attachments([Path(path)])[0]
    except InvalidParams as error:
        raise click.BadParameter(error.message) from None


def message_options(function: F) -> F:
    function = click.option("--instructions", help="Added to the agent's own, for this message.")(function)
    return click.option(
        "--attach",
        "attachments",
        type=click.Path(),
        callback=lambda _ctx, _option, paths: [_attachment(path) for path in paths],
        multiple=True,
        metavar="FILE",
        help="Send a file with the message. It can be repeated.",
    )(function)


def goal_options(function: F) -> F:
    function = priority_option(function)
    function = click.option("--deliver-to", metavar="CHANNEL:TO", help="Send the answer there.")(function)
    function = click.option("--agent", help="The agent to give the goal to.")(function)
    function = click.option("--goal", help="What the agent is to do.")(function)
    return click.option("--app", help="The app that it belongs to.")(function)
