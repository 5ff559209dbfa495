"""What models may cost, and how often an owner may ask."""

from kernovad.budgets.caps import Budgets
from kernovad.budgets.rates import RateLimits

__all__ = ["Budgets", "RateLimits"]
