"""Settings for budgets and rate limits."""

from typing import Annotated

from kernovad.config.models import Dollars
from kernovad.config.section import Natural, Section, about


class Budget(Section, frozen=True):
    usd: Annotated[Dollars | None, about("The most to spend, in US dollars.")] = None
    tokens: Annotated[Natural | None, about("The most tokens, input and output together.")] = None


class UnattendedChainBudget(Budget, frozen=True):
    usd: Annotated[Dollars | None, about("The most that unattended runs of one chain spend.")] = 2.0


class UnattendedDayBudget(Budget, frozen=True):
    usd: Annotated[Dollars | None, about("The most that all unattended runs spend in a day.")] = 10.0


class BudgetSettings(Section, frozen=True):
    run: Budget = Budget()
    chain: Budget = Budget()
    owner_day: Budget = Budget()
    owners: dict[str, Budget] = {}
    daemon_day: Budget = Budget()
    unattended_chain: UnattendedChainBudget = UnattendedChainBudget()
    unattended_day: UnattendedDayBudget = UnattendedDayBudget()
    unpriced_usd_per_million: Annotated[
        Dollars, about("What budgets take a million tokens to cost, where the price is unknown.")
    ] = 5.0


class RateLimitSettings(Section, frozen=True):
    requests_per_minute: Annotated[Natural, about("Asks by one owner in any minute; 0 for no limit.")] = 100
    background_per_minute: Annotated[
        Natural | None, about("The same for unattended runs, which wait. Default: `requests_per_minute`.")
    ] = None
