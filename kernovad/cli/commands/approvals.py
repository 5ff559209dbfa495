from typing import Any, get_args

import click

from kernova_client.protocol.approvals import ApprovalStatus
from kernovad.cli.options import Choice, Options, json_object, with_options
from kernovad.cli.output import as_json, print_json, print_result, print_table


@click.group(invoke_without_command=True)
@with_options
def approvals(options: Options) -> None:
    """List and decide the calls that wait for a person. Alone, it lists the pending ones."""
    if click.get_current_context().invoked_subcommand is None:
        _list(options, "pending", None)


@approvals.command("list")
@click.option("--status", type=Choice([*get_args(ApprovalStatus), "all"]), default="pending")
@click.option("--owner", help="Only this owner's.")
@with_options
def list_approvals(options: Options, status: str, owner: str | None) -> None:
    """List approvals, oldest first."""
    _list(options, status, owner)


@approvals.command()
@click.argument("id", required=False)
@click.option("--unknown", metavar="HANDLER", help="In place of ID: every unknown outcome of this handler.")
@click.option("--arguments", type=json_object, help="Run the tool with these in place of the model's.")
@click.option("--always", is_flag=True, help="Also allow such calls from now on. See `kernovad grants`.")
@click.option("--reason", help="Kept with the decision.")
@with_options
def approve(options: Options, **fields: Any) -> None:
    """Let a call run."""
    _decide(options, decision="approve", **fields)


@approvals.command()
@click.argument("id", required=False)
@click.option("--unknown", metavar="HANDLER", help="In place of ID: every unknown outcome of this handler.")
@click.option("--reason", help="The model is told this.")
@with_options
def deny(options: Options, **fields: Any) -> None:
    """Refuse a call. Its run carries on without it."""
    _decide(options, decision="deny", **fields)


def _list(options: Options, status: Any, owner: str | None) -> None:
    page = options.run(lambda app: app.get_kernel().approvals.list(status=status, owner=owner, limit=10_000))
    if options.json:
        print_json(page)
        return
    # The arguments are never shortened: what is left out could be the part that matters.
    rows = (
        (
            each.id,
            each.status,
            each.owner,
            each.tool,
            each.reason,
            as_json(each.arguments),
        )
        for each in page.items
    )
    empty = "No approvals." if status == "all" else f"No {status} approvals."
    print_table(["Id", "Status", "Owner", "Tool", "Why", "Arguments"], rows, empty=empty)


def _decide(options: Options, id: str | None, unknown: str | None, **fields: Any) -> None:
    if unknown and not id and fields.pop("arguments", None) is None:
        fields.pop("always", None)
        _decide_unknown(options, unknown, **fields)
    elif id and not unknown:
        _decide_one(options, id, **fields)
    else:
        raise click.UsageError("Give either an approval's ID, or --unknown with no --arguments.")


def _decide_unknown(options: Options, handler: str, **fields: Any) -> None:
    decided = options.run(lambda app: app.get_kernel().approvals.decide_unknown(handler, **fields))
    print_result(options, decided, f"Unknown outcomes of {handler} that were decided: {decided.count}.")


def _decide_one(options: Options, id: str, **fields: Any) -> None:
    approval = options.run(lambda app: app.get_kernel().approvals.decide(id, **fields))
    print_result(options, approval, f"{approval.status.capitalize()} the call to {approval.tool}.")
