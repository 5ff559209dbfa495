"""The agent loop."""

import itertools
from typing import Any, cast

from kernova_client.errors import ModelCallLimit, ToolDenied
from kernovad.agents import limits
from kernovad.agents.loop_state import EXECUTE, PREPARE, Exchange, LoopState, RunSnapshot
from kernovad.agents.middleware.programs import call_model, call_tool
from kernovad.agents.review.programs import Reviewer
from kernovad.engine import Context
from kernovad.kinds.ask import QUESTION, Answer, AskInput, Question
from kernovad.models import ModelReply
from kernovad.threads import lock, turns
from kernovad.threads.steering import PUBLISH, TAKE_STEERING
from kernovad.threads.turns import PREPARE_KEY
from kernovad.tools.programs import ToolUse


async def agent_loop(ctx: Context, ask: AskInput) -> Answer:
    if ask.sent or (ask.thread_id and not await ctx.step(lock.ACQUIRE_KEY, lock.ACQUIRE, ask)):
        # In place of the lock, a sent ask may be given the answer of a run that took its message up.
        granted = await ctx.wait(lock.SIGNAL, cast(Any, bool | Answer))
        if isinstance(granted, Answer):
            return granted

    snapshot = await ctx.step(PREPARE_KEY, PREPARE, ask)
    state, reviewer = LoopState(ask, snapshot, []), Reviewer(ctx)
    if snapshot.custom:
        if ask.in_fork:
            await _require_approval_to_repeat(ctx, ask)
        return await ctx.step("execute", EXECUTE, state)

    for count in itertools.count():
        is_at_limit = count and count % snapshot.max_model_calls == 0
        if is_at_limit and (reviewer.best or not await limits.may_make_more_calls(ctx, ask, count)):
            break
        if ask.asks_at_limits:
            await limits.secure_budget(ctx, limits.Progress(snapshot.model, count))
        takes_steering = ask.sent or (ask.fork is not None and count in ask.fork.heard)
        if takes_steering and (steering := await ctx.step(f"hear:{count}", TAKE_STEERING, ask)):
            state.steering[count] = steering
            reviewer.forget()

        key = f"model:{count}"
        reply = await call_model(ctx, key, state, state.middleware)
        if uses := _tool_uses(ask, snapshot, reply):
            calls = [
                call_tool(ctx, turns.call_key(count, n), state, use, state.middleware)
                for n, use in enumerate(uses)
            ]
            state.exchanges.append(Exchange(key, await ctx.gather(calls)))
            if ask.sent:
                await ctx.step(f"results:{count}", PUBLISH, ask)
        elif retry_prompt := await reviewer.review(count, state, reply):
            state.exchanges.append(Exchange(key, [], retry_prompt))
        else:
            break

    if reviewer.best is None:
        raise ModelCallLimit(
            f"The agent made {count} model calls without reaching an answer. "
            "Simplify the goal, or raise limits.model_calls."
        )
    return reviewer.best


async def _require_approval_to_repeat(ctx: Context, ask: AskInput) -> None:
    message = f"The code of `{ask.agent}` may repeat, in this fork, what it did for the original. Approve to run it."
    question = Question(message, {"goal": ask.goal}, "forked")
    if not (await ctx.child("fork", QUESTION, question, ask.agent)).approved:
        raise ToolDenied(f"Running `{ask.agent}` again in a fork was not approved.")


def _tool_uses(ask: AskInput, snapshot: RunSnapshot, reply: ModelReply) -> list[ToolUse]:
    return [
        ToolUse(
            name=call.name,
            arguments=call.arguments,
            toolset=snapshot.toolset,
            cut_off=reply.finish_reason == "length",
            thread_id=ask.thread_id,
            metadata=ask.metadata,
            dry_run=ask.dry_run,
            in_fork=ask.in_fork,
        )
        for call in reply.message.tool_calls
    ]
