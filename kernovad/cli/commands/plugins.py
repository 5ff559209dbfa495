from collections.abc import Sequence
from typing import Any

import click

from kernova_client.protocol.plugins import Plugin
from kernovad.cli.options import Options, paged, with_options
from kernovad.cli.output import print_page


@click.command()
@paged
@with_options
def plugins(options: Options, **query: Any) -> None:
    """List the installed plugins, and what each defines."""

    def row(plugin: Plugin) -> Sequence[object]:
        defined = ", ".join(f"{each.kind} {each.name}" for each in plugin.definitions)
        state = plugin.problem or ("serving" if plugin.serving else "starting")
        return plugin.name, f"{plugin.distribution} {plugin.version}", defined, state

    page = options.run(lambda client: client.get_kernel().plugins.list(**query))
    print_page(options, page, ["Name", "Package", "Defines", "State"], row, "No plugins.")
