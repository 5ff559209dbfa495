import asyncio
import json
import os
from collections.abc import Iterator
from typing import Any

import click

from kernova_client.errors import ConfigError
from kernova_client.protocol.operations import ConfigChange
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import plain, print_json
from kernovad.cli.target import Target, target_of
from kernovad.config import CONFIG_NAME, load_settings, public_settings
from kernovad.config.editor import edit_settings, key_path, value_at
from kernovad.config.env_files import with_env_files
from kernovad.config.loader import parse_value


@click.command()
@click.argument("key", required=False)
@click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a key in kernova.toml."
)
@click.option("--unset", multiple=True, metavar="KEY", help="Remove a key from kernova.toml.")
@click.option("--check", is_flag=True, help="Only say whether kernova.toml is valid.")
@with_options
def config(
    options: Options, key: str | None, assignments: tuple[str, ...], unset: tuple[str, ...], check: bool
) -> None:
    """Show the settings in force, or one KEY of them, without secrets. Or change them."""
    target = target_of(options)
    if sum(map(bool, (key, assignments or unset, check))) > 1:
        raise click.UsageError("Give only one of KEY, --check, and changes. A change is --set KEY=VALUE.")
    if check:
        _check(options, target)
    elif assignments or unset:
        _change(options, target, dict.fromkeys(unset) | dict(map(_assignment, assignments)))
    else:
        _show(options, target, key)


def _assignment(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ConfigError(f"`{text}` needs a value: write it as key=value.")
    if text != text.encode(errors="replace").decode():
        raise ConfigError("A setting must be UTF-8 text.")
    return key.strip(), parse_value(value.strip())


def _check(options: Options, target: Target) -> None:
    if target.folder is None:
        raise ConfigError("--check reads the data folder. Give --data-dir, as a user who may read it.")
    file = target.folder / CONFIG_NAME
    from kernovad.daemon.dry_run import check_settings
    from kernovad.daemon.systemd import with_credentials

    environ = with_credentials(os.environ)
    settings = load_settings([file], environ, {})
    asyncio.run(
        check_settings(target.folder, settings, with_env_files(environ, target.folder, settings.project))
    )
    if options.json:
        print_json({"path": str(file), "valid": True})
    else:
        click.echo(f"{file} is valid." if file.exists() else f"There is no {file}, so the defaults hold.")


def _change(options: Options, target: Target, values: dict[str, Any]) -> None:
    if folder := target.stopped_folder:
        file = folder / CONFIG_NAME
        change = ConfigChange(str(file), False, edit_settings(file, values, os.environ))
    else:
        change = options.run(lambda app: app.get_kernel().config.set(values), may_start=False)
    if options.json:
        print_json(change)
        return
    click.echo(plain(f"Saved {', '.join(values)} in {change.path}."))
    for key in change.overridden:
        click.echo(
            plain(f"A variable in the daemon's environment overrides {key}, so the file's value is not used.")
        )
    if change.restart_needed:
        click.echo(f"The daemon needs a restart to use it: {target.restart_command}")


def _show(options: Options, target: Target, key: str | None) -> None:
    if folder := target.stopped_folder:
        tree = public_settings(load_settings([folder / CONFIG_NAME], os.environ, {}))
    else:
        tree = options.run(lambda app: app.get_kernel().config.get(), may_start=False)
    path = key_path(key) if key else []
    table = value_at(tree, path[:-1])
    if path and not (isinstance(table, dict) and path[-1] in table):
        raise ConfigError(f"There is no setting `{key}`. `kernovad config` lists them all.", key=key)
    value = value_at(tree, path)
    if options.json:
        print_json(value)
    elif isinstance(value, dict):
        click.echo(plain("\n".join(_lines(value, path))))
    else:
        click.echo(plain(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)))


def _lines(table: dict[str, Any], path: list[str]) -> Iterator[str]:
    for name, value in table.items():
        key = ".".join(part if part.isidentifier() else json.dumps(part) for part in [*path, name])
        if isinstance(value, dict) and value:
            yield from _lines(value, [*path, name])
        else:
            yield (
                f"# {key} is not set" if value is None else f"{key} = {json.dumps(value, ensure_ascii=False)}"
            )
