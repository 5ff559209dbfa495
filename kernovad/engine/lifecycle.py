"""What any transaction can do to a run: start it, signal it, post to it, charge it."""

import operator
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from msgspec import Struct, structs

from kernova_client.errors import ChainLimit
from kernova_client.protocol.base import DEFAULT, new_id
from kernova_client.protocol.runs import Usage
from kernovad import events
from kernovad.auth import ensure_owner
from kernovad.engine import runs, steps
from kernovad.engine.runs import Run
from kernovad.kinds import Program
from kernovad.store import Tx, dump, load

A = TypeVar("A")

FOREGROUND = "foreground"
BACKGROUND = "background"
NESTED = "nested"
"""The lane of children. It has no limit: a child runs in the slot that its parent is not using."""

# A point of priority is worth this much age, so `low` work that has waited ten minutes ranks as `medium`.
_MS_PER_PRIORITY = 60_000
MAX_LEVEL = 16
_MAX_DEPTH = 8
_MAX_CHAIN = 100


class RunOptions(Struct, frozen=True, kw_only=True):
    run_id: str | None = None
    name: str = ""
    """What lists call it: its agent, its handler."""
    owner: str = DEFAULT
    app: str = DEFAULT
    instance: str | None = None
    key: str | None = None
    fingerprint: bytes | None = None
    priority: int = 0
    lane: str | None = None
    background: bool = False
    """Nobody is waiting for it."""
    delay_ms: int = 0
    timeout_ms: int | None = None
    parent: Run | None = None
    """Gives the run its owner and its chain, and is charged for it."""
    parent_key: str | None = None
    caused_by: int | None = None
    follows: Run | None = None
    """The run that caused this one. Each such hop counts against the limits of their chain."""
    breadth: Literal["counted", "free", "new_chain"] = "counted"
    """Whether it counts among the runs of that chain. It is a hop deeper in any case."""
    claim: Callable[[Tx, str], bool] | None = None
    """Is given the lane, and says whether the run may begin as soon as it is stored, which saves a commit."""
    is_held: bool = False
    """Its starter will hold it, so it may pass those limits."""
    guest: str | None = None
    user_app: str | None = None
    shared_only: bool = False
    exposed: bool = False
    from_model: bool = False
    """The schema explains these five. All but `user_app` are also inherited from `follows` or `parent`."""


def start(tx: Tx, program: Program[A, Any], input: A, options: RunOptions) -> str:
    run_id = options.run_id or new_id("run")
    parent = options.parent
    if parent and (triggered := _started_by_trigger(tx, parent, program.kind, options)):
        return triggered.id
    owner = parent.owner if parent else options.owner
    background = options.background or bool(parent and parent.background)
    lane = program.lane(input) if program.lane else options.lane
    lane = lane or (NESTED if parent else BACKGROUND if background else FOREGROUND)
    source = options.follows or parent
    caused_by = options.caused_by or (source.caused_by if source else None)
    ready_at = tx.now + options.delay_ms
    deadline = ready_at + options.timeout_ms if options.timeout_ms else None
    chain_id, depth = _place_in_chain(tx, run_id, options)
    is_claimed = bool(options.claim and not options.delay_ms and options.claim(tx, lane))
    if not parent:
        ensure_owner(tx, owner)
    runs.insert(
        tx,
        {
            "id": run_id,
            "kind": program.kind,
            "version": program.version,
            "name": options.name,
            "status": "running" if is_claimed else "pending",
            "started_at": tx.now if is_claimed else None,
            "owner": owner,
            "app": options.app,
            "instance": options.instance,
            "key": options.key,
            "fingerprint": options.fingerprint,
            "lane": lane,
            "priority": options.priority,
            "rank": rank_of(ready_at, options.priority),
            "background": background,
            "parent_id": parent.id if parent else None,
            "parent_key": options.parent_key,
            "root_id": parent.root_id if parent else run_id,
            "level": parent.level + 1 if parent else 0,
            "caused_by": caused_by,
            "source_id": source.id if source else None,
            "joins_triggers": program.joins_triggers,
            "chain_id": chain_id,
            "depth": depth,
            "created_at": tx.now,
            "wake_at": ready_at if options.delay_ms else None,
            "timeout_ms": options.timeout_ms,
            "deadline": deadline,
            "input": dump(input),
            **_provenance(tx, options, source, owner),
        },
    )
    data = {"kind": program.kind, "name": options.name, **program.describe_input(input)}
    events.append(
        tx, f"{program.event}.{program.created}", data, owner=owner, run_id=run_id, caused_by=caused_by
    )
    if is_claimed:
        tx.notify(runs.CLAIMED, run_id)
    elif options.delay_ms:
        tx.notify(runs.DUE, ready_at)
    else:
        tx.notify(runs.READY, lane)
    if deadline:
        tx.notify(runs.DUE, deadline)
    return run_id


def _provenance(tx: Tx, options: RunOptions, source: Run | None, owner: str) -> dict[str, Any]:
    """The columns that say where a run's work comes from, less those at their defaults."""
    exposed, from_model = runs.provenance(tx, source.id) if source else (False, False)
    columns = {
        "guest": options.guest or (source and source.guest),
        "user_app": options.user_app,
        "shared_only": options.shared_only or bool(source and source.shared_only and source.owner == owner),
        "exposed": options.exposed or exposed,
        "from_model": options.from_model or from_model,
    }
    return {name: value for name, value in columns.items() if value not in (None, False)}


def rank_of(ready_at: int, priority: int) -> int:
    """A run's place in a queue: the lowest goes first."""
    return ready_at - priority * _MS_PER_PRIORITY


def _started_by_trigger(tx: Tx, parent: Run, kind: str, options: RunOptions) -> Run | None:
    # A step that awaits a child learns of its end through the child's `parent_key`, which a trigger's run lacks.
    if not parent.joins_triggers or parent.caused_by is None or options.parent_key:
        return None
    return runs.fired_by(tx, parent.caused_by, kind, options.app, options.name)


def _place_in_chain(tx: Tx, run_id: str, options: RunOptions) -> tuple[str, int]:
    parent, follows = options.parent, options.follows
    if parent and parent.level >= MAX_LEVEL:
        raise ChainLimit(f"Runs are nested {MAX_LEVEL} deep. Look for work that starts itself again.")
    if follows is None:
        return (parent.chain_id, parent.depth) if parent else (run_id, 0)
    is_too_wide = options.breadth == "counted" and runs.chain_length(tx, follows.chain_id) >= _MAX_CHAIN
    if not options.is_held and (follows.depth >= _MAX_DEPTH or is_too_wide):
        raise ChainLimit(
            f"The chain that began with {follows.chain_id} has reached {_MAX_DEPTH} hops or {_MAX_CHAIN} runs. "
            "Look for work that starts itself again."
        )
    return run_id if options.breadth == "new_chain" else follows.chain_id, follows.depth + 1


def signal(tx: Tx, run_id: str, key: str, value: object) -> bool:
    """Answer a run's wait, now or in advance. The first answer wins, and a timeout is an answer."""
    won = steps.settle(tx, run_id, key, steps.WAIT, dump(value))
    if won:
        runs.wake(tx, run_id)
    return won


def expect(tx: Tx, run_id: str, key: str, due: int) -> None:
    """Fix the time at which a wait that the run has yet to reach will time out."""
    steps.save(tx, run_id, steps.Record(key, steps.WAIT, "started", 1, tx.now, due_at=due))


def post(tx: Tx, run_id: str, inbox: str, value: object) -> None:
    """Leave a value for the run's next `drain`."""
    steps.post(tx, run_id, inbox, dump(value))


def emit_event(tx: Tx, run: Run, type: str, data: object) -> int:
    """Append an event that belongs to a run."""
    return events.append(tx, type, data, owner=run.owner, run_id=run.id, caused_by=run.caused_by)


def charge(tx: Tx, run: Run, usage: Usage) -> None:
    """Add to the usage of a run and of its ancestors."""
    run_id: str | None = run.id
    while run_id:
        spent, parent_id = runs.usage(tx, run_id)
        sums = map(operator.add, structs.astuple(load(spent, Usage) or Usage()), structs.astuple(usage))
        runs.set_usage(tx, run_id, dump(Usage(*sums)))
        run_id = parent_id
