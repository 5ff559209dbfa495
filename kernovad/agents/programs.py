"""The agent loop."""

from typing import Any, cast

from kernova_client.errors import ModelCallLimit
from kernovad.agents.middleware.programs import act, think
from kernovad.agents.review.programs import Reviewer
from kernovad.agents.turn import BRIEF, EXECUTE, HEAR, QUEUE, TELL, Briefing, Exchange, Turn
from kernovad.engine import Context
from kernovad.kinds.ask import Answer, AskInput
from kernovad.memory import turns
from kernovad.models import ModelReply
from kernovad.tools.programs import ToolUse


async def agent_loop(ctx: Context, ask: AskInput) -> Answer:
    if ask.sent:
        # In place of its turn, it may be given the answer of a run that took its message up.
        shared = await ctx.wait(turns.KEY, cast(Any, bool | Answer))
        if isinstance(shared, Answer):
            return shared
    elif ask.thread_id and not await ctx.step("queue", QUEUE, ask):
        await ctx.wait(turns.KEY, bool)
    briefing = await ctx.step("brief", BRIEF, ask)

    exchanges: list[Exchange] = []
    turn, reviewer = Turn(ask, briefing, exchanges), Reviewer(ctx)
    if briefing.custom:
        return await ctx.step("execute", EXECUTE, turn)

    for count in range(briefing.max_model_calls):
        if ask.sent and (heard := await ctx.step(f"hear:{count}", HEAR, ask)):
            turn.heard[count] = heard
            reviewer.forget()
        key = f"model:{count}"
        reply = await think(ctx, key, turn)
        if uses := _tool_uses(ask, briefing, reply):
            if ask.sent:
                await ctx.step(f"calls:{count}", TELL, Exchange(key, []))
            calls = [act(ctx, f"tool:{count}:{n}", turn, use) for n, use in enumerate(uses)]
            exchanges.append(Exchange(key, await ctx.gather(calls)))
            if ask.sent:
                await ctx.step(f"results:{count}", TELL, exchanges[-1])
        elif objection := await reviewer.object_to(count, turn, reply):
            exchanges.append(Exchange(key, [], objection))
        else:
            break

    if reviewer.best is None:
        raise ModelCallLimit(
            f"The agent made {briefing.max_model_calls} model calls without reaching an answer. "
            "Simplify the goal, or raise limits.model_calls."
        )
    return reviewer.best


def _tool_uses(ask: AskInput, briefing: Briefing, reply: ModelReply) -> list[ToolUse]:
    return [
        ToolUse(
            name=call.name,
            arguments=call.arguments,
            toolset=briefing.toolset,
            cut_off=reply.finish_reason == "length",
            thread_id=ask.thread_id,
            metadata=ask.metadata,
            dry_run=ask.dry_run,
        )
        for call in reply.message.tool_calls
    ]
