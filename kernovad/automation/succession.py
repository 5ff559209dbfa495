"""One script that is run from a new path is a new app. Its rules take over from the old app's, so none fires twice."""

import asyncio
import logging
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from msgspec import structs

from kernova_client._app_names import is_unnamed, launcher_of, program_of
from kernova_client.protocol.apps import Named
from kernova_client.protocol.daemon import Notice
from kernova_client.protocol.rules import Rule
from kernovad import definitions
from kernovad.automation.programs import SCHEDULED
from kernovad.automation.rules import SCHEDULES, TRIGGERS, WATCHERS, Rules, Stored
from kernovad.engine import runs
from kernovad.handlers import Peer, Peers
from kernovad.store import Reader, Store, Tx

log = logging.getLogger(__name__)

_KINDS: tuple[Rules[Any], ...] = (SCHEDULES, TRIGGERS, WATCHERS)
_UPGRADE = "supersede rules"


class Succession:
    def __init__(self, store: Store, peers: Peers) -> None:
        self._store = store
        self._peers = peers
        self._departed = asyncio.Queue[str]()
        peers.on_left.append(self._left)

    def take_over(self, tx: Tx, rules: Rules[Any], spec: Rule) -> None:
        """Before a rule is defined: make it the successor of the same rule of each unnamed app that is gone."""
        for old in self._earlier_versions(tx, rules, spec):
            if not self._is_connected(old.spec.app):
                self._supersede(tx, rules, old, spec.app)

    async def open(self) -> None:
        if self._store.reader.value("SELECT 1 FROM pending_upgrades WHERE name = ?", (_UPGRADE,)):
            await self._store.write(self._keep_newest)

    async def serve(self) -> None:
        """In a rolling deploy, the old app is still there when the new one defines its rules."""
        while True:
            app = await self._departed.get()
            if any(self._successors(self._store.reader, app)):
                await self._store.write_with_retry(lambda tx, app=app: self._hand_over(tx, app))  # type: ignore[misc]

    def _left(self, peer: Peer) -> None:
        if is_unnamed(peer.app) and self._peers.connected:
            self._departed.put_nowait(peer.app)

    def _is_connected(self, app: str) -> bool:
        return any(peer.app == app for peer in self._peers.connected)

    def _successors(self, db: Reader, app: str) -> Iterator[tuple[Rules[Any], Stored[Any], str]]:
        """Each rule of an app that is gone, with a connected app that has defined the same rule since."""
        for rules in () if self._is_connected(app) else _KINDS:
            for old, new in rules.with_later_namesakes(db, app):
                if self._is_connected(new.spec.app) and _is_same_rule(old.spec, new.spec):
                    yield rules, old, new.spec.app

    def _hand_over(self, tx: Tx, app: str) -> None:
        for rules, old, successor in list(self._successors(tx, app)):
            if rules.get(tx, old.id):
                self._supersede(tx, rules, old, successor)

    def _keep_newest(self, tx: Tx) -> None:
        """Earlier versions stored a rule again for each path from which its script had been run."""
        for rules in _KINDS:
            for rule in reversed(rules.all(tx)):
                for old in self._earlier_versions(tx, rules, rule.spec) if rules.get(tx, rule.id) else ():
                    if old.id < rule.id:
                        self._supersede(tx, rules, old, rule.spec.app)
        tx.execute("DELETE FROM pending_upgrades WHERE name = ?", (_UPGRADE,))

    def _earlier_versions(self, db: Reader, rules: Rules[Any], spec: Rule) -> list[Stored[Any]]:
        """The newest first."""
        return [old for old in rules.of_unnamed_apps(db, spec.name) if _is_same_rule(old.spec, spec)]

    def _supersede(self, tx: Tx, rules: Rules[Any], old: Stored[Any], successor: str) -> None:
        app, name = old.spec.app, old.spec.name
        for run in runs.waiting_of_kind(tx, SCHEDULED.kind) if old.spec.target.kind == SCHEDULED.kind else ():
            if (run.app, run.name) == (app, name):
                runs.move_to_app(tx, run, successor)
        if rules.named(tx, successor, name):
            rules.catalog.remove(tx, app, name, only_there=True)
        else:
            # The successor gets its history, its due time, its cooldowns and its place in the log.
            rules.move(tx, old, successor)
            tx.notify(definitions.REMOVED, (app, Named(rules.kind, name)))
        message = (
            f"The {rules.kind} `{name}` of `{successor}` takes the place of that of `{app}`, which is not running. "
            "To keep both, give each app its own `name=`."
        )
        tx.after_commit(lambda: log.warning("%s", message))
        tx.after_commit(lambda: self._peers.broadcast(Notice("superseded", message)))


def _is_same_rule(old: Rule, new: Rule) -> bool:
    if old.app == new.app or not is_unnamed(old.app):
        return False
    if program_of(old.app) == program_of(new.app) or (launcher_of(old.app) and not is_unnamed(new.app)):
        return True
    # Two scripts may have unrelated handlers with one name and one cron line.
    is_same_code = (
        old.target.kind != SCHEDULED.kind or PurePosixPath(old.app).name == PurePosixPath(new.app).name
    )
    return is_same_code and _without_app(old) == _without_app(new)


def _without_app(spec: Rule) -> Rule:
    input = spec.target.input
    if spec.target.kind == SCHEDULED.kind:
        input = input | {"idempotent": None}
    return structs.replace(spec, app="", target=structs.replace(spec.target, input=input))
