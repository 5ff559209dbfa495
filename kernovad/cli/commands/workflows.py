import json
import sys
import tomllib
from pathlib import Path
from typing import Any

import click

from kernova_client import Kernova
from kernova_client.errors import InvalidParams
from kernova_client.protocol import workflows as rpc
from kernova_client.protocol.base import Defined
from kernova_client.workflows import definition_params
from kernovad.cli.options import Options, json_object, with_options
from kernovad.cli.output import as_json, print_fields, print_json, print_page, print_result, print_table

_DECODERS = {".json": json.loads, ".toml": tomllib.loads}

_app_option = click.option("--app", help="The app that the workflow belongs to.")


@click.group(invoke_without_command=True)
@with_options
def workflows(options: Options) -> None:
    """Define and run workflows. Alone, it lists them."""
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        context.invoke(list_workflows)


@workflows.command("list")
@with_options
def list_workflows(options: Options) -> None:
    """List the workflows of every app."""
    page = options.run(lambda client: client.get_kernel().workflows.list(limit=10_000))
    print_page(
        options,
        page,
        ["Id", "Name", "App", "Steps", "Description"],
        lambda each: (each.id, each.name, each.app, len(each.steps), each.description),
        "No workflows.",
    )


@workflows.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_app_option
@with_options
def define(options: Options, file: Path, app: str | None) -> None:
    """Define a workflow from a .json or .toml file. Its id is by default the file's name."""
    params = _read(file, app)
    defined = options.run(lambda client: _define(client, file, params))
    print_result(
        options, defined, f"Defined {defined.name}." if defined.changed else f"{defined.name} is unchanged."
    )


@workflows.command()
@click.argument("workflow", metavar="ID|FILE")
@click.option("--input", type=json_object, default="{}", metavar="JSON", help="The first step's input.")
@click.option("--detach", is_flag=True, help="Print the run's id, and do not wait.")
@click.option("--owner", help="Whom the run is for.")
@click.option("--key", help="Start no second run if the command is repeated with this key.")
@_app_option
@with_options
def run(options: Options, workflow: str, detach: bool, **fields: Any) -> None:
    """Run a workflow, and wait for its end. A FILE is defined first. Interrupting this leaves the run going."""
    file = Path(workflow)
    params = _read(file, fields["app"]) if file.suffix.lower() in _DECODERS and file.is_file() else None

    async def start(client: Kernova) -> rpc.WorkflowInstance:
        kernel = client.get_kernel()
        id = (await _define(client, file, params)).name if params else workflow
        run_id = (await kernel.workflows.start(id=id, **fields)).run_id
        if not detach:
            if sys.stderr.isatty():
                click.echo(f"Started {run_id}.", err=True)
            await kernel.runs.wait(run_id)
        return await kernel.workflows.get(run_id)

    instance = options.run(start)
    if detach and not options.json:
        click.echo(instance.id)
    else:
        _show(options, instance)
    sys.exit(0 if detach or instance.workflow_status == "completed" else 1)


@workflows.command()
@click.argument("run_id")
@with_options
def show(options: Options, run_id: str) -> None:
    """Show a workflow's run, step by step."""
    _show(options, options.run(lambda client: client.get_kernel().workflows.get(run_id)))


@workflows.command()
@click.argument("id")
@_app_option
@with_options
def remove(options: Options, id: str, app: str | None) -> None:
    """Remove a workflow. Its unfinished runs carry on."""
    done = options.run(lambda client: client.get_kernel().workflows.remove(id, app=app))
    print_result(options, done, f"Removed {id}.")


def _read(file: Path, app: str | None) -> rpc.DefineWorkflow:
    decode: Any = _DECODERS.get(file.suffix.lower())
    if decode is None:
        raise InvalidParams(f"{file}: the name must end in .json or .toml, to say which it is.")
    try:
        fields = decode(file.read_text(encoding="utf-8-sig"))
        if not isinstance(fields, dict):
            raise InvalidParams("It must hold one object, with `steps`.")
        unnamed = {} if fields.keys() & {"id", "name"} else {"id": file.stem}
        return definition_params(fields | unnamed | ({"app": app} if app else {}))
    except UnicodeDecodeError:
        raise InvalidParams(f"{file} is not UTF-8. Save it as UTF-8.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InvalidParams(f"{file}: {error}") from None


async def _define(client: Kernova, file: Path, params: rpc.DefineWorkflow) -> Defined:
    try:
        return await client._client.call(rpc.DEFINE, params)
    except InvalidParams as error:
        raise InvalidParams(f"{file}: {error.message}", **error.data) from None


def _show(options: Options, instance: rpc.WorkflowInstance) -> None:
    if options.json:
        print_json(instance)
        return
    fields = {"Run": instance.id, "Workflow": instance.workflow_id, "Status": instance.workflow_status}
    if instance.error:
        fields["Error"] = instance.error.message
    elif instance.output is not None:
        fields["Output"] = _text(instance.output)
    print_fields(fields)
    click.echo()
    rows = (
        (
            step.id,
            step.type,
            step.status,
            step.attempts or None,
            step.error.message if step.error else _text(step.output),
        )
        for step in instance.steps
    )
    print_table(["Step", "Type", "Status", "Attempts", "Result"], rows, empty="No steps.")


def _text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else as_json(value)
