import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from kernova_client.errors import Conflict, StorageError
from kernovad.cli import units
from kernovad.cli.options import F, Options, with_options
from kernovad.cli.output import print_json


def _scope_options(function: F) -> F:
    user: Callable[[F], F] = click.option("--user", is_flag=True, help="Your own service, not the system's.")
    root: Callable[[F], F] = click.option(
        "--root",
        type=click.Path(path_type=Path),
        default="/",
        help="Work below this folder, to look or to package.",
    )
    return user(root(function))


@click.group()
def service() -> None:
    """Run the daemon under systemd."""


@service.command()
@_scope_options
@click.option("--force", is_flag=True, help="Replace units that differ.")
@with_options
def install(options: Options, user: bool, root: Path, force: bool) -> None:
    """Write the units, and print the commands that start them."""
    installation = units.for_user() if user else units.for_system()
    if options.data_dir or options.url:
        raise click.UsageError(
            f"A service keeps its data in {installation.data_dir}, where clients look for it."
        )
    files = {_below(root, path): text.encode() for path, text in installation.files.items()}
    with _writing():
        differing = [path for path, text in files.items() if path.exists() and path.read_bytes() != text]
        if differing and not force:
            raise Conflict(f"{differing[0]} exists, and differs. Pass --force to replace it.")
        _below(root, installation.credentials).mkdir(mode=0o700, parents=True, exist_ok=True)
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
            # Clients read the unit to find the service, so it must be readable whatever the installer's umask.
            path.chmod(0o644)
    systemctl = _systemctl(user)
    steps = [f"{systemctl} daemon-reload", f"{systemctl} enable --now kernovad"]
    if user:
        steps.append("loginctl enable-linger")
    else:
        steps = ["sudo systemd-sysusers", *steps, 'sudo usermod -aG kernova "$USER"']
    _report(options, "Wrote", list(files), steps)
    if not options.json:
        click.echo(f"\nAPI keys go in {installation.credentials}, each in a file named as its variable.")


@service.command()
@_scope_options
@with_options
def uninstall(options: Options, user: bool, root: Path) -> None:
    """Remove the units, once you have disabled them. The data and the credentials stay."""
    installation = units.for_user() if user else units.for_system()
    paths = [_below(root, path) for path in installation.files]
    systemctl = _systemctl(user)
    if any(link for path in paths for link in path.parent.glob(f"*.wants/{path.name}")):
        raise Conflict(
            f"The service is enabled. First run `{systemctl} disable --now kernovad.socket kernovad`."
        )
    present = [path for path in paths if path.exists()]
    with _writing():
        for path in present:
            path.unlink()
    _report(options, "Removed", present, [f"{systemctl} daemon-reload"] if present else [])


def _below(root: Path, path: Path) -> Path:
    return root / path.absolute().relative_to("/")


def _systemctl(user: bool) -> str:
    return "systemctl --user" if user else "sudo systemctl"


@contextlib.contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = " Run it as root, or pass --user." if isinstance(error, PermissionError) else ""
        raise StorageError(f"Cannot change {error.filename}: {error.strerror}.{advice}") from None


def _report(options: Options, verb: str, paths: list[Path], steps: list[str]) -> None:
    if options.json:
        print_json({"files": [str(path) for path in paths], "next": steps})
    elif paths:
        click.echo(
            "\n".join([*(f"{verb} {path}" for path in paths), "\nNext:", *(f"  {step}" for step in steps)])
        )
    else:
        click.echo("No service is installed there.")
