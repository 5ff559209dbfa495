"""Budgets for model calls, and rate limits for asks."""

from kernovad.budgets.caps import Budgets
from kernovad.budgets.rates import RateLimits

__all__ = ["Budgets", "RateLimits"]
