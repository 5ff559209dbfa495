"""The shops' own data. Each tenant has a database, and each customer sees only their own orders in it."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_SCHEMA = """
CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, customer TEXT, item TEXT, cents INTEGER);
CREATE TABLE IF NOT EXISTS refunds (order_id TEXT, cents INTEGER);
CREATE TABLE IF NOT EXISTS letters (customer TEXT, text TEXT);
"""
_DEMO_ORDERS = {
    "acme": [("A-1", "ann", "Anvil", 12_000), ("A-2", "bob", "Rocket skates", 30_000)],
    "globex": [("G-1", "ann", "Laser", 99_000)],
}


@dataclass(frozen=True)
class Account:
    """One customer of one tenant."""

    db: sqlite3.Connection
    customer: str

    def orders(self) -> list[sqlite3.Row]:
        sql = """SELECT id, item, cents, (SELECT total(cents) FROM refunds WHERE order_id = id) AS refunded
            FROM orders WHERE customer = ?"""
        return self.db.execute(sql, (self.customer,)).fetchall()

    def refund(self, order_id: str, cents: int) -> None:
        sql = """INSERT INTO refunds SELECT id, ?3 FROM orders WHERE id = ?1 AND customer = ?2
            AND cents - (SELECT total(cents) FROM refunds WHERE order_id = id) >= ?3"""
        if not self.db.execute(sql, (order_id, self.customer, cents)).rowcount:
            raise ValueError(f"This customer has no order {order_id} with {cents} cents left to refund.")

    def write_letter(self, text: str) -> None:
        self.db.execute("INSERT INTO letters VALUES (?, ?)", (self.customer, text))

    def letters(self) -> list[str]:
        return [
            text
            for (text,) in self.db.execute("SELECT text FROM letters WHERE customer = ?", (self.customer,))
        ]


@contextlib.contextmanager
def open_account(owner: str) -> Iterator[Account]:
    """`owner` is `tenant/customer`."""
    tenant, _, customer = owner.partition("/")
    orders = _DEMO_ORDERS[tenant]
    path = Path(os.environ.get("SHOP_DATA", "."), f"{tenant}.db")
    # Plain handlers run in threads, and not always in the one that opened this.
    with contextlib.closing(sqlite3.connect(path, 30, isolation_level=None, check_same_thread=False)) as db:
        db.row_factory = sqlite3.Row
        db.executescript(_SCHEMA)
        db.executemany("INSERT OR IGNORE INTO orders VALUES (?, ?, ?, ?)", orders)
        yield Account(db, customer)
