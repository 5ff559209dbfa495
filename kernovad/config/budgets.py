"""Settings for budgets and rate limits."""

from kernovad.config.section import Section


class BudgetSettings(Section, frozen=True):
    pass


class RateLimitSettings(Section, frozen=True):
    pass
