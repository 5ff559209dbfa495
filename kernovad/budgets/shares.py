"""Each sender's share of the day's budgets, so that none can spend the others' or the operator's."""

import hashlib
import math
from collections.abc import Iterator
from typing import NamedTuple

from kernovad.config.models import Budget, BudgetSettings
from kernovad.engine import Run


class Share(NamedTuple):
    pool: str
    """The budget that it is a share of."""
    subject: str
    budget: Budget
    spender: str
    setting: str


def shares_of(settings: BudgetSettings, run: Run, day: int) -> Iterator[Share]:
    if run.guest is None:
        return
    pools = {"daemon_day": settings.daemon_day} if settings.daemon_day != Budget() else {}
    if run.background:
        pools["unattended_day"] = settings.unattended_day
    for pool, budget in pools.items():
        together = _part(budget, settings.all_senders_share)
        yield Share(pool, f"{day} senders", together, "Today (UTC) senders have", "budgets.all_senders_share")

    # The name is hashed, because a tally is kept after its owner is erased.
    subject = f"{day} {hashlib.sha256(run.guest.encode()).hexdigest()[:32]}"
    spender = f"Today (UTC) `{run.guest}` has"
    # A user's asks may fall under no shared budget. They then get a share of the one for unattended runs.
    for pool, budget in (pools or {"unattended_day": settings.unattended_day}).items():
        if own := settings.owners.get(run.guest):
            yield Share(pool, subject, own, spender, f"budgets.owners.{run.guest}")
        else:
            yield Share(pool, subject, _part(budget, settings.sender_share), spender, "budgets.sender_share")


def _part(budget: Budget, share: float) -> Budget:
    return Budget(budget.usd and budget.usd * share, budget.tokens and math.ceil(budget.tokens * share))
