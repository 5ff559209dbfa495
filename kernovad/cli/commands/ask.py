import sys
from typing import Any

import click

from kernova_client import Kernova
from kernova_client.errors import StreamRestarted
from kernova_client.protocol.base import new_id
from kernovad.cli.approval_prompts import with_approval_prompts
from kernovad.cli.options import Choice, Options, message_options, with_options
from kernovad.cli.output import plain, print_json


@click.command()
@click.argument("words", nargs=-1, metavar="GOAL")
@click.option("--agent", help="The agent to ask.")
@click.option("--app", help="The agent's app, where several have one of that name.")
@click.option("--thread", "thread_id", help="Continue this conversation.")
@click.option("--owner", help="Whom the ask is for.")
@click.option("--model", metavar="PROVIDER/MODEL", help="Another model than the agent's.")
@click.option("--priority", type=Choice(["low", "medium", "high", "critical"]), default="medium")
@click.option("--dry-run", is_flag=True, help="Log the tool calls, but execute none.")
@message_options
@with_options
def ask(options: Options, words: tuple[str, ...], **choices: Any) -> None:
    """Ask an agent, and print its answer. With no GOAL, or with -, it is read from standard input."""
    goal = " ".join(words)
    if goal == "-" or (not goal and not sys.stdin.isatty()):
        goal = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    if not goal.strip():
        raise click.UsageError('Say what to ask: kernovad ask "Why is the sky blue?"')
    run_id = choices["run_id"] = new_id("run")

    if sys.stdout.isatty() and not options.json:
        options.run(with_approval_prompts(run_id, lambda app: _stream(app, goal, choices)))
        return
    result = options.run(with_approval_prompts(run_id, lambda app: app.ask(goal, **choices)))
    if options.json:
        print_json(result)
    elif result.success:
        click.echo(plain(result.answer))
    else:
        click.echo(f"Error: {plain(result.answer)}", err=True)
    sys.exit(0 if result.success else 1)


async def _stream(app: Kernova, goal: str, choices: dict[str, Any]) -> None:
    while True:
        try:
            async for token in app.stream(goal, **choices):
                click.echo(plain(token), nl=False)
            click.echo()
            return
        except StreamRestarted:
            click.echo("\n[The model started its reply again.]", err=True)
