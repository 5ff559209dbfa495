from datetime import UTC, datetime, timedelta

import click

from kernova_client import Kernova
from kernova_client.protocol.runs import Usage
from kernova_client.protocol.spend import SpendEntry
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_json, print_table


@click.command()
@click.option(
    "--days", type=click.IntRange(1, 10_000), default=7, help="How many days, with today. Default: 7"
)
@click.option("--owner", help="Only this owner's.")
@with_options
def spend(options: Options, days: int, owner: str | None) -> None:
    """Show what models have cost, by day (UTC), owner and model."""
    since = datetime.now(UTC).date() - timedelta(days=days - 1)

    async def entries(app: Kernova) -> list[SpendEntry]:
        page = await app.get_kernel().spend.list(since=since, owner=owner, limit=1000)
        found = page.items
        while page.next_cursor:
            page = await app.get_kernel().spend.list(
                since=since, owner=owner, limit=1000, cursor=page.next_cursor
            )
            found += page.items
        return found

    found = options.run(entries)
    if options.json:
        print_json(found)
        return
    print_table(
        ("Day", "Owner", "Model", "Calls", "Tokens in", "Tokens out", "Cost"),
        ((entry.day, entry.owner, entry.model, *_usage_cells(entry.usage)) for entry in found),
        empty=f"Nothing has been spent since {since}.",
    )


def _usage_cells(usage: Usage) -> tuple[int, int, int, str]:
    cost = f"${usage.cost_usd:.4f}"
    if usage.unpriced_calls:
        cost = (
            "unknown"
            if usage.unpriced_calls == usage.model_calls
            else f"{cost} + {usage.unpriced_calls} unpriced"
        )
    return usage.model_calls, usage.input_tokens, usage.output_tokens, cost
