"""The `spend` and `tallies` tables."""

from datetime import date, timedelta
from typing import NamedTuple

from kernova_client.protocol.base import Page
from kernova_client.protocol.runs import Usage
from kernova_client.protocol.spend import ListSpend, SpendEntry
from kernovad.store import Reader, Row, Tx, page

DAY_MS = 86_400_000

_EPOCH = date(1970, 1, 1)


class Spent(NamedTuple):
    tokens: int = 0
    usd: float = 0.0
    unpriced_tokens: int = 0


def add_spend(tx: Tx, owner: str, model: str, usage: Usage, spent: Spent) -> None:
    tx.execute(
        """INSERT INTO spend VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
        calls = calls + excluded.calls,
        input_tokens = input_tokens + excluded.input_tokens,
        output_tokens = output_tokens + excluded.output_tokens,
        usd = usd + excluded.usd,
        unpriced_calls = unpriced_calls + excluded.unpriced_calls,
        unpriced_tokens = unpriced_tokens + excluded.unpriced_tokens,
        cached_tokens = cached_tokens + excluded.cached_tokens,
        cache_write_tokens = cache_write_tokens + excluded.cache_write_tokens,
        reasoning_tokens = reasoning_tokens + excluded.reasoning_tokens""",
        (
            *(owner, tx.now // DAY_MS, model),
            *(usage.model_calls, usage.input_tokens, usage.output_tokens, usage.cost_usd),
            *(usage.unpriced_calls, spent.unpriced_tokens),
            *(usage.cached_tokens, usage.cache_write_tokens, usage.reasoning_tokens),
        ),
    )


def of_owner(db: Reader, owner: str, day: int) -> Spent:
    sql = """SELECT sum(input_tokens + output_tokens), sum(usd), sum(unpriced_tokens) FROM spend
        WHERE owner = ? AND day = ? GROUP BY owner"""
    return Spent(*db.one(sql, (owner, day)) or ())


def search(db: Reader, query: ListSpend, owner: str | None) -> Page[SpendEntry]:
    rows = db.all(
        """SELECT id, day, owner, model, input_tokens, output_tokens, input_tokens + output_tokens, calls, usd,
        unpriced_calls, cached_tokens, cache_write_tokens, reasoning_tokens
        FROM spend WHERE id < ?1 AND day >= ?2 AND (?3 IS NULL OR owner = ?3)
        ORDER BY id DESC LIMIT ?4 + 1""",
        (int(query.cursor or 2**62), ((query.since or _EPOCH) - _EPOCH).days, owner, query.limit),
    )
    return page(rows, query.limit, _entry)


def _entry(row: Row) -> SpendEntry:
    _, day, owner, model, *usage = row
    return SpendEntry(_EPOCH + timedelta(days=day), owner, model, Usage(*usage))


def add_to_tally(tx: Tx, budget: str, subject: str, spent: Spent) -> None:
    tx.execute(
        """INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET day = excluded.day,
        tokens = tokens + excluded.tokens, usd = usd + excluded.usd,
        unpriced_tokens = unpriced_tokens + excluded.unpriced_tokens""",
        (budget, subject, tx.now // DAY_MS, *spent),
    )


def tally(db: Reader, budget: str, subject: str) -> Spent:
    sql = "SELECT tokens, usd, unpriced_tokens FROM tallies WHERE budget = ? AND subject = ?"
    return Spent(*db.one(sql, (budget, subject)) or ())


def drop_tallies(tx: Tx, before_day: int) -> None:
    tx.execute("DELETE FROM tallies WHERE day < ?", (before_day,))
