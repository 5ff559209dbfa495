"""Who makes a call, for which owner and app, from inside which run, and under which key."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, NamedTuple, TypeVar, cast

import msgspec

from kernova_client._app_names import program_of, scoped_key
from kernova_client.errors import Conflict, Forbidden
from kernova_client.protocol.base import (
    DEFAULT,
    AnyMethod,
    Method,
    Params,
    Starting,
    priority_number,
    run_id_for,
)
from kernovad.api.replay import ReplayGuard
from kernovad.api.trust import confine, require_defined_agent, resolve_run_id
from kernovad.api.user_view import UserView, started_by
from kernovad.auth import authorize, ensure_owner
from kernovad.engine import Engine, Run, RunOptions, runs, steps
from kernovad.handlers import Peer
from kernovad.handlers.invoker import resumed_at
from kernovad.handlers.replay import RecordedCall
from kernovad.kinds.step import STEP
from kernovad.store import Reader, Store, Tx, dump, load

A = TypeVar("A", bound=Params)
R = TypeVar("R")
Api = TypeVar("Api")

Function = Callable[["Caller", Any], Awaitable[Any]]


class Origin(NamedTuple):
    """The connection that a call came on, and an event that is set once its reply has been sent."""

    peer: Peer
    replied: asyncio.Event


class Caller:
    def __init__(
        self, store: Store, engine: Engine, origin: Origin, method: AnyMethod, params: Params
    ) -> None:
        peer = self.peer = origin.peer
        self.replied = origin.replied
        self.scope = authorize(peer.identity, method, getattr(params, "owner", None))
        """The one owner whose data the call may see, or None for all."""
        self.is_user = peer.identity.role == "user"
        self.user_app = (peer.identity.app or "") if self.is_user else None
        """Stored on each run that a `user` token starts, so that the token can find its own runs."""
        is_confined = peer.identity.role != "admin"
        if is_confined:
            self.parent = confine(store.reader, peer, method, params)
        else:
            self.parent = runs.require(store.reader, params.parent.run_id) if params.parent else None
        if self.parent and self.scope not in (None, self.parent.owner):
            if is_confined or not _is_apps_own_job(store.reader, engine, self.parent):
                raise Forbidden(
                    f"A call from inside a run acts as its owner, `{self.parent.owner}`. Leave `owner` out."
                )
            # A tree of runs has one owner, so work for another starts its own.
            self.parent = None
        self.owner = self.parent.owner if self.parent else self.scope or DEFAULT
        """The owner of what the call stores or starts."""
        if is_confined:
            self.scope = self.owner
            resolve_run_id(store.reader, peer.identity, self.owner, params)
        self.app = params.app or peer.app
        self.chose_app = params.app is not None
        self.key: str | None = getattr(params, "key", None)
        self._store = store
        self._engine = engine
        self._method = method
        self._params = params
        self.replay = ReplayGuard(store, engine, peer, params.parent)

    @property
    def memory_owner(self) -> str:
        """Whose memories and documents the call searches: inside a run, the run's, unless it names an owner."""
        is_named = getattr(self._params, "owner", None) is not None
        return self.parent.memory_owner if self.parent and not is_named else self.owner

    def shown(self, value: R) -> R | None:
        """A result or an event, without the parts that the caller may not see."""
        return UserView(self._store.reader, self.peer.identity).of(value) if self.is_user else value

    def write(self, transaction: Callable[[Tx], R], *, effect: tuple[str, str] | None = None) -> Awaitable[R]:
        """Commit a transaction; or, if the call's key has been used, give back the first call's result.

        `effect` is the kind and name of what it does, if a replayed handler must not do that twice.
        """
        if (key := self.key) is None:
            return self._store.write(transaction)

        def once(tx: Tx) -> R:
            fingerprint = self._fingerprint(self._method.name)
            first = tx.one(
                "SELECT fingerprint, result FROM calls WHERE owner = ? AND key = ?", (self.owner, self.key)
            )
            if first and first[0] != fingerprint:
                raise Conflict(f"The key `{self.key}` was used for another call. Choose a new key.")
            if first:
                if effect:
                    self.replay.revisit(tx, key)
                return cast(R, load(first[1], self._method.result))
            if effect:
                self.replay.record(tx, RecordedCall(key, *effect))
            result = transaction(tx)
            ensure_owner(tx, self.owner)
            row = (self.owner, self.key, fingerprint, dump(result), tx.now)
            tx.execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?)", row)
            return result

        return self.replay.write(once)

    def start(
        self, kind: str, begin: Callable[[Tx, RunOptions], str], *, is_effect: bool = True
    ) -> Awaitable[str]:
        """Start a run with `begin`; or, if the call's key or run id has been used, give back that run.

        `is_effect` is off for a run that a replayed handler may leave out, or make again with other arguments.
        """
        params = cast(Starting, self._params)
        key = self.key
        if (
            key
            and self.peer.identity.role == "admin"
            and (self.peer.greeted or not self.peer.identity.token_id)
        ):
            key = scoped_key(self._method.name, self.app, key)
        options = RunOptions(
            run_id=params.run_id or (run_id_for(self.owner, key) if key else None),
            owner=self.owner,
            app=self.app,
            instance=self.peer.instance_id,
            key=key,
            fingerprint=self._fingerprint(kind),
            priority=priority_number(params.priority),
            parent=self.parent,
            guest=self.owner if self.is_user else None,
            user_app=self.user_app,
            claim=self._engine.claim_at_start,
        )

        def once(tx: Tx) -> str:
            first = self._run_with_key(tx, key) if key else None
            first = first or (runs.get(tx, options.run_id) if options.run_id else None)
            if first is None:
                run_id = begin(tx, options)
                if self.is_user:
                    require_defined_agent(tx, self.peer.identity, runs.require(tx, run_id))
                self.replay.record_run(tx, run_id, is_effect=is_effect)
                return run_id
            is_callers = started_by(self.peer.identity, first) if self.is_user else first.owner == self.owner
            if first.fingerprint != options.fingerprint or not is_callers:
                raise Conflict(
                    f"`{self.key or params.run_id}` was used for another call. Choose a new key or id."
                )
            # The code after a step has acted on what that step raised, so a replay is given the same error.
            is_replayed = self.replay.revisit(tx, first.id) and first.kind == STEP.kind
            if not (is_replayed and first.status == "failed") and self._failed_in_earlier_attempt(tx, first):
                self._engine.finalizer.retry(tx, first)
                self.replay.record_run(tx, first.id, is_effect=is_effect)
            return first.id

        return self.replay.write(once)

    def _run_with_key(self, db: Reader, key: str) -> Run | None:
        """A key that was stored with no app, as by 0.1.0 or by a command, counts for the app of its run."""
        found = runs.by_key(db, self.owner, key)
        if found or key == self.key:
            return found
        unscoped = runs.by_key(db, self.owner, str(self.key))
        return unscoped if unscoped and program_of(unscoped.app) == program_of(self.app) else None

    def _failed_in_earlier_attempt(self, tx: Tx, child: Run) -> bool:
        """A handler that runs again gets back the calls that had succeeded, and makes the others again."""
        parent = self._params.parent
        if parent is None or child.status not in ("failed", "cancelled"):
            return False
        attempt = steps.get(tx, parent.run_id, parent.call_id.partition("#")[2])
        if attempt is None or attempt.started_at < (child.ended_at or 0):
            return False
        # Durable code that goes on after a wait is not being tried again, and must be given what it was given before.
        if resumed_at(attempt) >= (child.ended_at or 0):
            return False
        # A key that the user chose may name a run that someone else started, and that one stays as it ended.
        if child.parent_id:
            return child.parent_id == parent.run_id
        return child.created_at >= (runs.require(tx, parent.run_id).started_at or 0)

    def _fingerprint(self, what: str) -> bytes:
        is_named = self._params.parent and self._params.parent.named
        fields = {} if is_named else msgspec.to_builtins(self._params)
        # The fingerprint covers what is asked for, and not who asks or from where.
        for name in ("key", "owner", "parent"):
            fields.pop(name, None)
        if isinstance(self._params, Starting):
            for name in ("runId", "followId", "after", "trace"):
                fields.pop(name, None)
            fields["priority"] = priority_number(self._params.priority)
        return hashlib.sha256(msgspec.json.encode([what, fields], order="sorted")).digest()[:16]


def _is_apps_own_job(db: Reader, engine: Engine, run: Run) -> bool:
    """Whether a run is the app's own code, which works for no particular owner and was not started by a model."""
    programs = engine.finalizer.programs
    return run.owner == DEFAULT and all(programs[each.kind].works_in_client for each in runs.lineage(db, run))


def serves(
    *methods: Method[..., A, R],
) -> Callable[[Callable[[Api, Caller, A], Awaitable[R]]], Callable[[Api, Caller, A], Awaitable[R]]]:
    """Mark a function as the one that answers these rows of the method table. mypy checks that it fits."""

    def mark(function: Callable[[Api, Caller, A], Awaitable[R]]) -> Callable[[Api, Caller, A], Awaitable[R]]:
        function.__dict__["methods"] = methods
        return function

    return mark


def routes(api: object) -> Iterator[tuple[AnyMethod, Function]]:
    for name, function in vars(type(api)).items():
        for method in getattr(function, "methods", ()):
            yield method, getattr(api, name)
