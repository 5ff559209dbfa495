import click

from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_result


@click.command()
@with_options
def constitution(options: Options) -> None:
    """Show the text that opens every agent's prompt."""
    found = options.run(lambda app: app.get_kernel().memory.constitution())
    print_result(options, found, found.text or f"There is no constitution. Write one in {found.path}.")
