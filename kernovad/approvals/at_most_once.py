"""The one way to make a side effect: it is never made twice, unless a person approves.

The effect's step commits a note before it acts. If it is interrupted after that, it fails with `outcome_unknown`,
and the run asks for approval to make it again. A result that arrives meanwhile settles the question.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar, cast

from msgspec import Struct

from kernova_client.errors import OutcomeUnknown
from kernova_client.protocol.base import Value
from kernovad.approvals.programs import Decision, await_decision
from kernovad.engine import Context, Effect, Engine, Run, Step, StepCall, StepFailed, steps
from kernovad.handlers import Outcome, late_outcome
from kernovad.store import Reader, Tx

A = TypeVar("A")
R = TypeVar("R")


class PendingApproval(Value, tag="held"):
    """A step's result when a person must decide first."""

    approval_id: str
    about: Literal["permission", "doubt"]
    """Whether to make a call at all; or whether to make it again, after an unknown outcome."""


class UnknownOutcome(Struct, Generic[A], frozen=True):
    args: A
    key: str
    """The step that was interrupted."""
    cause: str


class Unapproved(Struct, Generic[A], frozen=True):
    """A call that will not be made, or not made again."""

    args: A
    key: str
    was_attempted: bool
    decision: Decision | None
    """None if its result arrived before anyone was asked."""


@dataclass(frozen=True)
class SideEffect(Generic[A, R]):
    """A kind of side effect, by the steps that record it."""

    call: Step[A, R | PendingApproval]
    question: Step[UnknownOutcome[A], PendingApproval | None]
    settle: Step[Unapproved[A], R]
    approved: Callable[[A, Decision], A]
    """The arguments for the next attempt, given what the approver changed."""

    @classmethod
    def declare(
        cls, call: Step[A, Any], result: Any, approved: Callable[[A, Decision], A] = lambda args, _: args
    ) -> "SideEffect[A, R]":
        family = call.name.partition(".")[0]
        question = Step(f"{family}.question", UnknownOutcome, cast(Any, PendingApproval | None))
        return cls(call, question, Step(f"{family}.settle", Unapproved, result), approved)

    def bind(
        self,
        engine: Engine,
        *,
        request_approval: Callable[[Tx, Run, UnknownOutcome[A]], str],
        settle: Callable[[Tx, Run, Unapproved[A], Outcome | None], R],
    ) -> None:
        """`settle` gives the effect's result, or raises. It is passed the result that came late, if one did."""

        async def question(call: StepCall, unknown: UnknownOutcome[A]) -> Effect[PendingApproval | None]:
            def ask(tx: Tx) -> PendingApproval | None:
                if _late_result(tx, call.run, unknown.key):
                    return None
                return PendingApproval(request_approval(tx, call.run, unknown), "doubt")

            return ask

        async def settle_step(call: StepCall, unapproved: Unapproved[A]) -> Effect[R]:
            return lambda tx: settle(tx, call.run, unapproved, _late_result(tx, call.run, unapproved.key))

        engine.bind(self.question, question)
        engine.bind(self.settle, settle_step)


def attempt_keys(key: str) -> Iterator[str]:
    """`key`, `key:1`, `key:2` and so on."""
    return itertools.chain([key], (f"{key}:{attempt}" for attempt in itertools.count(1)))


async def at_most_once(ctx: Context, effect: SideEffect[A, R], args: A, keys: Iterator[str]) -> tuple[str, R]:
    """Take a side effect to its end, each attempt under the next key. Return its result, with that result's key."""
    while True:
        key = next(keys)
        pending: PendingApproval | None
        try:
            result = await ctx.step(key, effect.call, args)
        except StepFailed as failed:
            if failed.failure.code != OutcomeUnknown.code:
                raise
            unknown = UnknownOutcome(args, key, failed.failure.message)
            pending = await ctx.step(f"{key}:unknown", effect.question, unknown)
        else:
            if not isinstance(result, PendingApproval):
                return key, result
            pending = result

        decision = await await_decision(ctx, pending.approval_id) if pending else None
        if decision is None or decision.status != "approved":
            unapproved = Unapproved(args, key, pending is None or pending.about == "doubt", decision)
            return f"{key}:settle", await ctx.step(f"{key}:settle", effect.settle, unapproved)
        args = effect.approved(args, decision)


def ask_again(tx: Tx, run: Run) -> None:
    """When a run that failed over an unknown outcome is retried, the question about it is put anew."""
    if run.failed_step and run.failed_step.endswith(":settle"):
        steps.forget(tx, run.id, run.failed_step.removesuffix(":settle") + ":unknown")


def _late_result(db: Reader, run: Run, key: str) -> Outcome | None:
    late = late_outcome(db, run.id, key)
    return late if late and not late.interrupted else None
