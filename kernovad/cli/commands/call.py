import sys
from typing import Any

import click
import msgspec

from kernova_client.errors import InvalidParams
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_json


@click.command()
@click.argument("method")
@click.argument("params", default="{}", metavar="[JSON]")
@with_options
def call(options: Options, method: str, params: str) -> None:
    """Call any RPC method, and print its result. With - for JSON, it is read from standard input."""
    try:
        text = sys.stdin.buffer.read().decode("utf-8-sig") if params == "-" else params
        decoded = msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InvalidParams(f"The parameters must be a JSON object: {error}.") from None
    print_json(
        options.run(
            lambda app: app._client.connection.send_raw(method, decoded),
            may_start=method != "daemon.shutdown",
        )
    )
