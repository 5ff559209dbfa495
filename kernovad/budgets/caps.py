"""Budgets: checked before each model call, and charged in its commit."""

from collections.abc import Iterator

from kernova_client.protocol.base import Value
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.runs import Usage
from kernova_client.protocol.spend import BudgetExceeded
from kernovad import clock
from kernovad.budgets import ledger
from kernovad.budgets.ledger import DAY_MS, Spent
from kernovad.budgets.shares import shares_of
from kernovad.config.models import Budget, BudgetSettings
from kernovad.engine import Run, StepCall, Wait, charge, emit_event, runs
from kernovad.kinds import BUDGET_TOPIC, BUILT_IN_APP, SUMMARY_KIND
from kernovad.store import Reader, Tx

# A tree or a chain that has spent nothing for this long starts again from nothing.
_TALLY_DAYS = 90
# Totals are rounded, because sums of floats fall just short: ten calls at $0.10 must use up a dollar.
_USD_DIGITS = 9
# One approval grants as much again as the limit that was reached, up to this.
_MAX_EXTENSION_USD, _MAX_EXTENSION_TOKENS = 2.0, 500_000
_EXTENSION = "extension"
_NOTHING = Spent()

_SPENDERS = {
    "run": "This run, with its children, has",
    "chain": "This chain of causes has",
    "daemon_day": "Today (UTC) the daemon has",
    "unattended_chain": "The unattended runs of this chain of causes have",
    "unattended_day": "Today (UTC) unattended runs have",
}


class Extension(Value):
    """What one tree of runs may spend beyond every budget, because someone approved."""

    tokens: int = 0
    usd: float = 0.0


class Budgets:
    def __init__(self, db: Reader, settings: BudgetSettings) -> None:
        self._db = db
        self._settings = settings
        self._pruned_on = 0
        self._in_force = {key: budget for key in _SPENDERS if _is_set(budget := getattr(settings, key))}

    def check(self, call: StepCall, *, free: bool) -> None:
        """Refuse a call if any of its run's budgets is used up. A budget in dollars never stops a `free` model.

        If it is a day's budget, and nobody is waiting for the run, the run is held until the next day.
        """
        run = call.run
        error = self._first_error(run, free)
        if error is None:
            return
        call.on_record(lambda tx: emit_event(tx, run, "budget.exceeded", error.data))
        is_daily = error.data["setting"].split(".")[1] not in ("run", "chain", "unattended_chain")
        is_maintenance = run.kind == SUMMARY_KIND or run.app == BUILT_IN_APP
        if is_daily and run.background and not is_maintenance and not runs.answers_a_chat(self._db, run):
            raise Wait(BUDGET_TOPIC, (clock.now() // DAY_MS + 1) * DAY_MS)
        raise error

    def extension(self, run: Run, *, free: bool) -> tuple[str, Extension] | None:
        """If a budget would refuse the run's next call: the question to ask, and what approval would grant."""
        error = self._first_error(run, free)
        if error is None:
            return None
        limit, over = error.data["limit"], error.data["spent"] - error.data["limit"]
        reached = error.message.partition(" To go on")[0]
        if isinstance(error.data["spent"], int):
            tokens = min(limit or _MAX_EXTENSION_TOKENS, _MAX_EXTENSION_TOKENS)
            more, extension = f"{tokens:,} tokens", Extension(tokens=over + tokens)
        else:
            usd = min(limit or _MAX_EXTENSION_USD, _MAX_EXTENSION_USD)
            more, extension = f"${usd:g}", Extension(usd=over + usd)
        return f"{reached} Approve to let this work go on, for {more} more.", extension

    def extend(self, tx: Tx, run: Run, extension: Extension) -> None:
        ledger.add_to_tally(tx, _EXTENSION, run.root_id, Spent(extension.tokens, extension.usd))

    def charge(self, tx: Tx, run: Run, model: str, usage: Usage) -> None:
        today = tx.now // DAY_MS
        spent = _spent(usage)
        charge(tx, run, usage)
        ledger.add_spend(tx, run.owner, model, usage, spent)
        for key, subject in _subjects(run, today).items():
            # Daily totals are always kept, so that a budget which is set at noon includes the morning's spending.
            if key in self._in_force or key.endswith("_day"):
                ledger.add_to_tally(tx, key, subject, spent)
        for share in shares_of(self._settings, run, today):
            ledger.add_to_tally(tx, share.pool, share.subject, spent)
        if self._pruned_on != today:
            self._pruned_on = today
            ledger.drop_tallies(tx, today - _TALLY_DAYS)

    def check_day(self) -> None:
        """For a call that belongs to no run."""
        key, budget = "daemon_day", self._settings.daemon_day
        if _is_set(budget):
            spent = ledger.tally(self._db, key, str(clock.now() // DAY_MS))
            if error := self._exceeded(key, _SPENDERS[key], budget, spent, free=False):
                raise error

    def charge_owner(self, tx: Tx, owner: str, model: str, usage: Usage) -> None:
        """For a call that belongs to no run. The daemon's day counts it even if its owner has been removed since."""
        if tx.value("SELECT 1 FROM owners WHERE id = ?", (owner,)):
            ledger.add_spend(tx, owner, model, usage, _spent(usage))
        ledger.add_to_tally(tx, "daemon_day", str(tx.now // DAY_MS), _spent(usage))

    def _first_error(self, run: Run, free: bool) -> BudgetExceeded | None:
        error = next(filter(None, self._errors(run, free, _NOTHING)), None)
        # Looked up only now, so that an ordinary call pays nothing for it.
        if error and any(granted := ledger.tally(self._db, _EXTENSION, run.root_id)):
            return next(filter(None, self._errors(run, free, granted)), None)
        return error

    def _errors(self, run: Run, free: bool, granted: Spent) -> Iterator[BudgetExceeded | None]:
        def extended(budget: Budget) -> Budget:
            return Budget(
                None if budget.usd is None else round(budget.usd + granted.usd, _USD_DIGITS),
                None if budget.tokens is None else budget.tokens + granted.tokens,
            )

        today = clock.now() // DAY_MS
        for key, subject in _subjects(run, today).items():
            if budget := self._in_force.get(key):
                yield self._exceeded(
                    key, _SPENDERS[key], extended(budget), ledger.tally(self._db, key, subject), free
                )
        for share in shares_of(self._settings, run, today):
            spent = ledger.tally(self._db, share.pool, share.subject)
            yield self._exceeded(
                share.pool, share.spender, extended(share.budget), spent, free, share.setting
            )
        key, budget = "owner_day", self._settings.owner_day
        if run.owner in self._settings.owners:
            key, budget = f"owners.{run.owner}", self._settings.owners[run.owner]
        if _is_set(budget):
            spender = f"Today (UTC) the owner `{run.owner}` has"
            yield self._exceeded(
                key, spender, extended(budget), ledger.of_owner(self._db, run.owner, today), free
            )

    def _exceeded(
        self, key: str, spender: str, budget: Budget, spent: Spent, free: bool, setting: str | None = None
    ) -> BudgetExceeded | None:
        if budget.tokens is not None and spent.tokens >= budget.tokens:
            setting = setting or f"budgets.{key}.tokens"
            message = (
                f"{spender} used {spent.tokens:,} tokens of {budget.tokens:,}. To go on, raise {setting}."
            )
            return BudgetExceeded(message, setting=setting, limit=budget.tokens, spent=spent.tokens)

        rate = self._settings.unpriced_usd_per_million
        usd = round(spent.usd + spent.unpriced_tokens * rate / 1e6, _USD_DIGITS)
        if free or budget.usd is None or usd < budget.usd:
            return None
        setting = setting or f"budgets.{key}.usd"
        message = f"{spender} spent ${usd:g} of ${budget.usd:g}. To go on, raise {setting}."
        if spent.unpriced_tokens:
            message += (
                f" That counts {spent.unpriced_tokens:,} tokens of unknown price at ${rate:g} a million: "
                "give the real price in models.prices."
            )
        return BudgetExceeded(message, setting=setting, limit=budget.usd, spent=usd)


def problems(db: Reader) -> Iterator[Problem]:
    if held := runs.parked_counts(db, BUDGET_TOPIC).get(BUDGET_TOPIC):
        sql = "SELECT data ->> 'setting' FROM events WHERE type = 'budget.exceeded' ORDER BY seq DESC LIMIT 1"
        yield Problem(
            "budget_exceeded",
            f"{'1 unattended run is' if held == 1 else f'{held} unattended runs are'} held until midnight (UTC), "
            "because a budget for the day is used up.",
            f"To go on sooner, raise {db.value(sql) or 'it'} and restart the daemon.",
        )


def _subjects(run: Run, day: int) -> dict[str, str]:
    """The budgets that a run draws on, each with the subject of its tally."""
    subjects = {"run": run.root_id, "chain": run.chain_id, "daemon_day": str(day)}
    if run.background:
        subjects |= {"unattended_chain": run.chain_id, "unattended_day": str(day)}
    return subjects


def _spent(usage: Usage) -> Spent:
    return Spent(usage.total_tokens, usage.cost_usd, usage.total_tokens if usage.unpriced_calls else 0)


def _is_set(budget: Budget) -> bool:
    return budget.usd is not None or budget.tokens is not None
