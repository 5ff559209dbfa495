"""The agent loop."""

from msgspec import Struct

from kernova_client.errors import ModelCallLimit
from kernova_client.protocol.base import Value
from kernovad.engine import Context, Step
from kernovad.kinds.ask import Answer, AskInput
from kernovad.memory import turns
from kernovad.models import ModelReply
from kernovad.tools.programs import ToolUse, use_tool


class Briefing(Value, kw_only=True, omit_defaults=True):
    """All that can change between runs, fixed once for this one."""

    model: str
    toolset: str
    max_model_calls: int
    thread: int | None = None
    history_through: int = 0
    memories: list[str] = []
    """The ids of the entries that bear on the goal."""


class Exchange(Struct, frozen=True):
    """The keys of a model's reply and of its calls' results."""

    reply: str
    results: list[str]


class Turn(Struct, frozen=True):
    ask: AskInput
    briefing: Briefing
    exchanges: list[Exchange]


QUEUE = Step("thread.queue", AskInput, bool)
BRIEF = Step("agent.brief", AskInput, Briefing)
THINK = Step("model.call", Turn, ModelReply)


async def agent_loop(ctx: Context, ask: AskInput) -> Answer:
    if ask.thread_id and not await ctx.step("queue", QUEUE, ask):
        await ctx.wait(turns.KEY, bool)
    briefing = await ctx.step("brief", BRIEF, ask)

    exchanges: list[Exchange] = []
    for turn in range(briefing.max_model_calls):
        reply = await ctx.step(f"model:{turn}", THINK, Turn(ask, briefing, exchanges))
        if not reply.message.tool_calls:
            return Answer(reply.message.content)

        uses = [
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
        results = await ctx.gather([use_tool(ctx, f"tool:{turn}:{n}", use) for n, use in enumerate(uses)])
        exchanges.append(Exchange(f"model:{turn}", results))

    raise ModelCallLimit(
        f"The agent made {briefing.max_model_calls} model calls without reaching an answer. "
        "Simplify the goal, or raise limits.model_calls."
    )
