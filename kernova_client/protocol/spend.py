"""What has been spent on models, and the errors of going too far."""

from datetime import date

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import Listing, Method, Page, Value
from kernova_client.protocol.runs import Usage


class BudgetExceeded(KernovaError):
    """A budget is used up. `data.setting` names it, with its `limit` and what was `spent`."""

    code = "budget_exceeded"


class RateLimited(KernovaError):
    """The owner has asked too often. `data.retryAfterMs` says when to ask again."""

    code = "rate_limited"

    @property
    def retry_after_ms(self) -> int:
        return int(self.data["retryAfterMs"])


class SpendEntry(Value):
    day: date
    """In UTC."""
    owner: str
    model: str
    usage: Usage


class ListSpend(Listing, kw_only=True):
    since: date | None = None


LIST = Method(
    "spend.list", ListSpend, Page[SpendEntry], "user", "List spend by day, owner and model, newest first."
)
