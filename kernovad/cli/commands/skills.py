import click

from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_page, print_result


@click.group()
def skills() -> None:
    """List and read the skills in the data folder's skills/."""


@skills.command("list")
@with_options
def list_skills(options: Options) -> None:
    """List the skills, and say what is wrong with any that cannot be used."""
    page = options.run(lambda app: app.get_kernel().skills.list(limit=10_000))
    print_page(
        options,
        page,
        ["Name", "Description"],
        lambda skill: (skill.name, f"Unusable. {skill.problem}" if skill.problem else skill.description),
        "No skills. Put Markdown files in the data folder's skills/.",
    )


@skills.command()
@click.argument("name")
@click.argument("file", required=False)
@with_options
def read(options: Options, name: str, file: str | None) -> None:
    """Print a skill, or another file in its folder."""
    text = options.run(lambda app: app.get_kernel().skills.read(name, file))
    print_result(options, text, text.content)
