"""The app under test: its definitions and its handlers.

Each piece of work is a job, with a name such as `job-ask-7-12` that goes wherever the work goes.
"""

import asyncio
import random
import re
from typing import Annotated

from msgspec import Meta

from kernova_client import Complete, Context, Process, WebhookChannelAdapter, workflow
from tests.campaign import files

APP = "shop"
HOOK_SECRET = "known to the campaign"
SCHEDULES = ("tick", "report")
EFFECTS = ("charge", "ship", "tick", "orders", "stamp", "wrap", "seal", "reserve", "release")
"""Those of a tool, a task or action, a schedule, a message handler, and a step of each kind of replayed code."""
PROMISE = "I will remind you of"
SIGNALS = ("first", "second")

_JOB = re.compile(r"job-([a-z]+)-\d+-\d+")
# A lost client uses a retry, and the campaign is not about running out of them.
RETRIES = 100

ORDER = workflow(
    "order",
    [
        {"id": "charge", "type": "tool", "config": {"tool_id": "charge"}},
        {"id": "sign", "type": "approval", "config": {"message": "Ship {{input.job}}?"}},
        {
            "id": "both",
            "type": "parallel",
            "config": {
                "branches": [
                    {"id": "ship", "type": "action", "config": {"action": "ship", "input": "{{input}}"}},
                    {"id": "tell", "type": "agent", "config": {"goal": "Look up {{input.job}}"}},
                    {"id": "rest", "type": "delay", "config": {"delay_ms": 50}},
                ]
            },
        },
        {"id": "left", "type": "event", "config": {"event": "shipped", "filter": {"job": "{{input.job}}"}}},
    ],
    output="{{steps.left.output.job}}",
)


class Packing(Process):
    effect = None
    """Set by `serve_handlers`."""

    async def call(self, arguments, ctx: Context):
        while self.state["boxes"] < 3:
            self.state["boxes"] += 1
            await self.save()
        await ctx.step(f"seal {arguments['job']}", Packing.effect, "seal", arguments["job"])
        return await ctx.use_tool("charge", arguments)


def job_in(text):
    return found[0] if (found := _JOB.search(text)) else None


def kind_of(job):
    return _JOB.match(job)[1]


def sleep_ms(job):
    """Long enough for a durable function to leave memory; for every other one, also to outlast a slow restart."""
    return 700 if int(job[-1]) % 2 else 4000


def answer_to(job, result):
    return f"About {job}, the tool said: {result}"


def define_rules(app, receiver_url):
    """What needs no handler, and so is defined once."""
    app.agent("clerk", tools=["*"])
    app.workflow(ORDER)
    app.trigger("placed", "order.placed", goal="Take this order.", agent="clerk")
    app.schedule("report", "* * * * * *", goal="Report.", agent="clerk", misfire="all", overlap="allow")
    app.channel("orders", WebhookChannelAdapter(secret=HOOK_SECRET, url=receiver_url))


def serve_handlers(app, ledger, fuse, version):
    """Each process has a `version` of its own, so replayed code always meets calls that older code made."""

    async def effect(action, job, ctx: Context, **details):
        await asyncio.sleep(random.uniform(0, 0.02))
        fuse.reach("before", [f"the effect {action}"])
        ledger.note("effect", action=action, job=job, run=ctx.run_id, **details)
        fuse.reach("after", [f"the effect {action}"])
        await asyncio.sleep(random.uniform(0, 0.02))
        return f"{action} {job}"

    Packing.effect = effect

    @app.tool
    async def charge(job: str, ctx: Context, version: int = 0):
        return await effect("charge", job, ctx)

    @app.tool
    async def label(job: str, ctx: Context, version: int):
        return await effect("label", job, ctx)

    async def execute(intent, ctx):
        job = intent.goal
        await ctx.use_tool("label", {"job": job, "version": version}, key="label")
        await ctx.use_tool("charge", {"job": job, "version": version})
        return await ctx.step(f"stamp {job}", effect, "stamp", job)

    async def kernel(intent, ctx):
        yield Complete(await ctx.step(f"wrap {intent.goal}", effect, "wrap", intent.goal))

    app.agent("coded", execute=execute).agent("kernel", kernel=kernel)

    async def reserve_and_wait(job, ctx):
        ledger.note("drawn", job=job, number=await ctx.step("draw", random.random, idempotent=True))
        await ctx.step(f"reserve {job}", effect, "reserve", job)
        ledger.note("slept", job=job)
        await ctx.sleep("cool-off", sleep_ms(job))
        ledger.note("woke", job=job)
        # The last must time out: it would take a signal that had been stored twice.
        return [*[await ctx.receive("go") for _ in SIGNALS], await ctx.receive("go", timeout_ms=20)]

    async def layaway(input, ctx):
        received = await reserve_and_wait(input["job"], ctx)
        await ctx.step(f"release {input['job']}", effect, "release", input["job"])
        return received

    async def layaway_with_survey(input, ctx):
        received = await reserve_and_wait(input["job"], ctx)
        await ctx.step("survey", str, input["job"], idempotent=True)
        await ctx.step(f"release {input['job']}", effect, "release", input["job"])
        return received

    app.workflow("layaway")(layaway_with_survey if version % 2 else layaway)

    @app.tool
    async def quote(job: str, release: Annotated[int, Meta(le=version)], ctx: Context):
        return await effect("quote", job, ctx, made_for=release, served_by=version)

    @app.tool(idempotent=True)
    async def scan(job: str):
        return files.note(job, "scan")

    @app.tool(idempotent=True)
    async def track(job: str, ctx: Context):
        for place in ("depot", "van"):
            await ctx.progress(f"It is in the {place}.")
        return f"track {job}"

    @app.tool(requires_approval=True)
    async def refund(job: str, ctx: Context):
        return await effect("refund", job, ctx)

    @app.tool(idempotent=True)
    async def lookup(job: str):
        await asyncio.sleep(random.uniform(0, 0.02))
        return f"lookup {job}"

    @app.tool(idempotent=True)
    async def pack(job: str):
        return Packing(boxes=0)

    @app.task
    async def bill(payload, ctx: Context):
        return await ctx.use_tool("charge", payload)

    @app.task
    async def ship(payload, ctx: Context):
        shipped = await effect("ship", payload["job"], ctx)
        await app.get_kernel().events.publish("shipped", payload)
        return shipped

    @app.schedule("tick", "* * * * * *", misfire="all", overlap="allow")
    async def tick(ctx: Context):
        await effect("tick", ctx.run_id, ctx)

    @app.on_message
    async def route(message, ctx: Context):
        await effect("orders", job_in(message.content), ctx)
        return {"agent": "clerk", "input": message.content}
