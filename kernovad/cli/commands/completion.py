import click
from click.shell_completion import get_completion_class

from kernovad.cli.options import Choice, Options, with_options
from kernovad.cli.output import print_json


@click.command()
@click.argument("shell", type=Choice(["bash", "zsh", "fish"]))
@with_options
def completion(options: Options, shell: str) -> None:
    """Print the script that makes a shell complete commands and flags."""
    root, completer = click.get_current_context().find_root().command, get_completion_class(shell)
    assert completer
    names = ("kernovad", "kernova")
    script = "\n".join(completer(root, {}, name, f"_{name.upper()}_COMPLETE").source() for name in names)
    if options.json:
        print_json({"shell": shell, "script": script})
    else:
        click.echo(script)
