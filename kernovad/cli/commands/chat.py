import click

from kernovad.cli.conversation import Conversation, converse
from kernovad.cli.options import Options, with_options


@click.command()
@click.option("--agent", help="The agent to talk to.")
@click.option("--app", help="The agent's app, where several have one of that name.")
@click.option("--thread", help="Continue this conversation. Default: a new one.")
@click.option("--owner", help="Whom the conversation is for.")
@click.option("--provider", help="Another provider, for this session.")
@click.option("--model", help="Another model for this session, as provider/model or with --provider.")
@with_options
def chat(
    options: Options,
    agent: str | None,
    app: str | None,
    thread: str | None,
    owner: str | None,
    provider: str | None,
    model: str | None,
) -> None:
    """Talk with an agent. Ctrl-C stops a reply, and Ctrl-D leaves. From a pipe, each line is a turn."""
    choice = "/".join(filter(None, (provider, model))) or None
    if not converse(options, Conversation(thread, owner, agent, app, choice)):
        raise click.exceptions.Exit(1)
