"""The app whose work the stored folders hold, and its model.

Every stored folder depends on what is here, so add to it, and change nothing.
"""

import asyncio
import contextlib
import json

from aiohttp import web

from kernova_client import (
    ChannelAdapter,
    Complete,
    Context,
    Interrupt,
    Middleware,
    Process,
    define_kernel,
)
from tests.support.model_server import calls, tool_results

APP = "office"
HOOK_SECRET = "the hook's secret"


class Office:
    """While a folder is being made, whatever is given the word "stuck" never returns, and "flaky" fails."""

    def __init__(self, *, is_making):
        self.effects = []
        self.stuck = []
        self._is_making = is_making

    async def pause(self, text):
        if self._is_making and "stuck" in text:
            self.stuck.append(text)
            await asyncio.Event().wait()

    async def effect(self, text):
        self.effects.append(text)
        await self.pause(text)
        return text

    async def outlast(self, text):
        """An effect whose result comes only after the daemon has given up on it."""
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        return await self.effect(text)

    async def reply(self, request):
        """A goal such as `pay a, sign b` has the model call those tools in turn, and then report."""
        system = request["messages"][0]["content"]
        goal = next(each["content"] for each in reversed(request["messages"]) if each["role"] == "user")
        if "Break the user's goal into a plan" in system:
            return json.dumps({"steps": [{"description": "Begin"}, {"description": "End"}]})
        if "You grade" in system:
            await self.pause("stuck grade")
            return json.dumps({"feedback": "Fine.", "score": 1})
        offered = [each["function"]["name"] for each in request.get("tools", ())]
        wanted = [part.partition(" ")[::2] for part in goal.split(", ") if part.split()[0] in offered]
        if wanted[len(results := tool_results(request)) :]:
            name, what = wanted[len(results)]
            return calls((name, {"task" if name.startswith("delegate") else "what": what}))
        if not results:
            await self.pause(goal)
        if self._is_making and "flaky" in goal:
            return web.json_response({}, status=503, headers={"Retry-After": "30"})
        return f"Done: {' and '.join(results)}" if results else "Noted."

    def serve(self, app):
        office = self

        @app.tool
        async def pay(what: str):
            return await office.effect(f"paid {what}")

        @app.tool(requires_approval=True)
        async def sign(what: str):
            return await office.effect(f"signed {what}")

        @app.tool(timeout_ms=200)
        async def haggle(what: str):
            return await office.outlast(f"haggled over {what}")

        @app.tool(idempotent=True)
        async def look(what: str):
            await office.pause(what)
            return f"saw {what}"

        @app.tool(idempotent=True)
        async def count(what: str):
            return Counting(what=what, reached=0)

        class Counting(Process):
            async def call(self):
                while self.state["reached"] < 2:
                    if self.state["reached"]:
                        await office.pause(self.state["what"])
                    self.state["reached"] += 1
                    await office.effect(f"counted to {self.state['reached']} in {self.state['what'][6:]}")
                    await self.save()
                return self.state

        @app.task(idempotent=True)
        async def file(what):
            await office.pause(what)
            if office._is_making and "flaky" in what:
                raise RuntimeError("The cabinet is locked.")
            return f"filed {what}"

        @app.task(idempotent=False)
        async def post(what):
            return await office.effect(f"posted {what}")

        @app.task(idempotent=True)
        async def bind(what, ctx: Context):
            await ctx.step("fold", office.effect, "folded the pages")
            return await ctx.step("glue", office.effect, f"glued {what}")

        @app.schedule("sweep", "0 0 1 1 *", timezone="UTC", idempotent=True)
        async def sweep():
            await office.pause("stuck sweep")
            return "swept"

        async def write(intent, ctx: Context):
            return await ctx.complete(f"{await ctx.use_tool('pay', {'what': 'the author'})}: {intent.goal}")

        @define_kernel
        async def edit(intent):
            yield Complete((yield Interrupt("Publish?", {"text": intent.goal})).data["text"])

        class Intercom(ChannelAdapter):
            async def send(self, message):
                return await office.effect(f"told {message.recipient} {message.content}")

        @app.on_message(channel="intercom", idempotent=True)
        async def route(message):
            await office.pause(message.sender)
            return {"agent": "clerk"}

        app.agent("author", execute=write, tools=["pay"]).agent("editor", kernel=edit)
        app.channel("intercom", Intercom())

    def serve_rarely(self, app):
        """Handlers whose client is away when the folder is stored."""
        office = self

        @app.tool
        async def visit(what: str):
            return await self.effect(f"visited {what}")

        @app.task(idempotent=False)
        async def wire(what):
            return await self.effect(f"wired {what}")

        class Pager(ChannelAdapter):
            async def send(self, message):
                return await office.effect(f"paged {message.recipient} {message.content}")

        app.channel("pager", Pager())

    def run_with_middleware(self, app):
        """Such a run goes on only when its caller repeats the call."""
        office = self

        class Checking(Middleware):
            async def on_tool_call(self, call, call_next):
                result = await call_next(call)
                await office.pause("stuck middleware")
                return result

        return app.run(
            "pay the middleman", agent="clerk", run_id="ask-in-middleware", middleware=[Checking()]
        )
