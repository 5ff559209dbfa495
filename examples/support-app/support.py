"""The support agent, its tools and its follow-up. Every worker defines these once, as it starts."""

import asyncio
import sqlite3
from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated

from pydantic import Field
from shop import Account, open_account

from kernova_client import Context, Kernova, tool

INSTRUCTIONS = "You are a shop's support agent. Look at the customer's orders before you refund one."
DAY_MS = 86_400_000


def account(ctx: Context) -> Iterator[Account]:
    with open_account(ctx.owner) as opened:
        yield opened


@tool(idempotent=True)
def orders(ctx: Context[Account]) -> list[sqlite3.Row]:
    """List the customer's orders."""
    return ctx.deps.orders()


async def follow_up(input: dict[str, str], ctx: Context[Account]) -> int | None:
    """Three days after a refund, ask for a rating, and apologise if it is poor."""
    await ctx.sleep("settle", timedelta(days=3))
    await ctx.step(
        "ask", ctx.deps.write_letter, f"How did we do with {input['order']}? /ratings/{ctx.run_id}"
    )
    stars: int | None = await ctx.receive("rating", timeout_ms=7 * DAY_MS)
    if stars is not None and stars <= 2:
        await ctx.step("apologise", ctx.deps.write_letter, "We are sorry. A person will call you.")
    return stars


def define(app: Kernova) -> None:
    app.deps(account)
    app.workflow(follow_up)

    @app.tool(requires_approval=lambda cents: cents > 2000, approval_timeout_ms=3 * DAY_MS)
    async def refund(
        order: str, cents: Annotated[int, Field(gt=0, le=100_000)], ctx: Context[Account]
    ) -> str:
        """Refund all or part of an order.

        Args:
            order: The order's id.
            cents: How much to pay back.
        """
        await asyncio.to_thread(ctx.deps.refund, order, cents)
        await app.start_workflow("follow_up", {"order": order})
        return f"Refunded {cents} cents on {order}."

    app.agent("support", instructions=INSTRUCTIONS, tools=[orders, refund])
