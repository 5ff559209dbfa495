"""The options that work before or after any command, the connection that they describe, and shared option types."""

import asyncio
import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click
import msgspec

from kernova_client import Kernova, KernovaConfig
from kernova_client._choices import spelling
from kernova_client._runtime.locate import GatewayAddress, locate
from kernova_client.errors import ConfigError
from kernova_client.protocol.base import DEFAULT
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


def _remember(ctx: click.Context, option: click.Parameter, value: object) -> None:
    if value:
        setattr(ctx.ensure_object(Options), str(option.name), value)


def common_options(function: F) -> F:
    option = functools.partial(click.option, expose_value=False, callback=_remember)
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
