"""At a budget or at the limit on model calls, a chat's run asks whether to go on, and keeps what it has done."""

from typing import Any, cast

from msgspec import Struct

from kernova_client.errors import ModelCallLimit
from kernova_client.protocol.base import Value
from kernova_client.protocol.spend import BudgetExceeded
from kernovad import approvals
from kernovad.budgets.caps import Budgets, Extension
from kernovad.engine import Context, Effect, Engine, Step, StepCall
from kernovad.kinds.ask import AskInput
from kernovad.models.pricing import Pricing
from kernovad.store import Tx
from kernovad.threads.history import request_approval


class Progress(Struct, frozen=True):
    model: str
    calls: int


class BudgetQuestion(Value):
    approval_id: str
    extension: Extension


ASK_ABOUT_CALLS = Step("limit.calls", int, str)
CHECK_BUDGET: Step[Progress, BudgetQuestion | None] = Step(
    "limit.budget", Progress, cast(Any, BudgetQuestion | None)
)
EXTEND_BUDGET = Step("limit.extend", Extension, bool)


async def may_make_more_calls(ctx: Context, ask: AskInput, calls: int) -> bool:
    if not ask.asks_at_limits:
        return False
    approval_id = await ctx.step(f"limit:{calls}", ASK_ABOUT_CALLS, calls)
    return (await approvals.await_decision(ctx, approval_id)).status == "approved"


async def secure_budget(ctx: Context, progress: Progress) -> None:
    """If more is not granted, the model call that follows is refused as any other would be."""
    key = f"budget:{progress.calls}"
    question = await ctx.step(key, CHECK_BUDGET, progress)
    if question and (await approvals.await_decision(ctx, question.approval_id)).status == "approved":
        await ctx.step(f"{key}:extend", EXTEND_BUDGET, question.extension)


class LimitSteps:
    def __init__(self, pricing: Pricing, budgets: Budgets, approval_timeout_ms: int) -> None:
        self._pricing = pricing
        self._budgets = budgets
        self._approval_timeout_ms = approval_timeout_ms

    def bind(self, engine: Engine) -> None:
        engine.bind(ASK_ABOUT_CALLS, self._ask_about_calls)
        engine.bind(CHECK_BUDGET, self._check_budget)
        engine.bind(EXTEND_BUDGET, self._extend_budget)

    async def _ask_about_calls(self, call: StepCall, calls: int) -> Effect[str]:
        message = f"This work has made {calls} model calls, and is not finished. Approve to let it go on."
        return lambda tx: self._ask(tx, call, ModelCallLimit.code, message)

    async def _check_budget(self, call: StepCall, progress: Progress) -> Effect[BudgetQuestion | None]:
        # A sender whose share is spent must not be able to send the operator a question with each message.
        may_ask = progress.calls or call.run.guest is None
        needed = (
            self._budgets.extension(call.run, free=self._pricing.is_free(progress.model)) if may_ask else None
        )
        if needed is None:
            return lambda _tx: None
        message, extension = needed
        return lambda tx: BudgetQuestion(self._ask(tx, call, BudgetExceeded.code, message), extension)

    async def _extend_budget(self, call: StepCall, extension: Extension) -> Effect[bool]:
        def extend(tx: Tx) -> bool:
            self._budgets.extend(tx, call.run, extension)
            return True

        return extend

    def _ask(self, tx: Tx, call: StepCall, reason: str, message: str) -> str:
        question = approvals.Question(
            step_key=call.key,
            tool=call.run.name,
            arguments={},
            reason=reason,
            message=message,
            timeout_ms=self._approval_timeout_ms,
        )
        return request_approval(tx, call.run, question)
