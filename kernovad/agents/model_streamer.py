"""Sends an agent's model request, streams the reply if the run may have followers, and adds it to the run's feed."""

import contextlib

from msgspec import structs

from kernovad.agents.loop_state import LoopState
from kernovad.engine import Effect, StepCall, steps
from kernovad.feed.drafts import Draft
from kernovad.feed.events import trace
from kernovad.feed.feeds import RunFeeds
from kernovad.kinds import preview
from kernovad.models import ModelReply, ModelRequest, Models
from kernovad.models.chat_format import reasoning_in
from kernovad.store import Tx
from kernovad.threads import log, turns


class ModelStreamer:
    def __init__(self, models: Models, feeds: RunFeeds) -> None:
        self._models = models
        self._feeds = feeds

    async def complete(self, call: StepCall, state: LoopState, request: ModelRequest) -> Effect[ModelReply]:
        # Text that has been streamed cannot be taken back, so what may yet be changed is not streamed.
        is_final = state.is_final
        shows_thinking = self._feeds.thinking.has_subscriber(call.run.owner)
        draft = None
        if shows_thinking or (is_final and self._may_be_followed(call, state)):
            draft = self._feeds.open_draft(call, is_final=is_final)
            charge = await self._stream(call, request, draft, shows_thinking=shows_thinking)
        else:
            charge = await self._models.complete(call, request)

        def record(tx: Tx) -> ModelReply:
            reply = charge(tx)
            if state.ask.trace and (thought := reasoning_in(reply.message.extra)):
                trace(tx, call.run, state.ask, "thought", {"text": thought})
            self.publish(tx, call, state, reply, draft)
            if state.ask.trace:
                calls = [each.name for each in reply.message.tool_calls]
                data = {"model": reply.model, "text": preview(reply.message.content), "toolCalls": calls}
                trace(tx, call.run, state.ask, "llm_call", data | {"usage": reply.usage})
            return reply

        return record

    def publish(
        self, tx: Tx, call: StepCall, state: LoopState, reply: ModelReply, draft: Draft | None = None
    ) -> None:
        """Show a reply to the run's followers and the thread's readers, once no middleware can change it."""
        run, ask = call.run, state.ask
        if turns.is_inner_call(call.key):
            return
        # An answer that was not streamed needs no row, since followers get it from the run's output.
        if not state.is_reviewed and (draft or reply.message.tool_calls or ask.sent):
            self._feeds.record(tx, call, reply.message.content, draft)
        if reply.message.tool_calls and ask.sent:
            call.on_record(lambda tx: log.catch_up(tx, run, ask, turns.rounds(steps.of_run(tx, run.id))))

    def _may_be_followed(self, call: StepCall, state: LoopState) -> bool:
        ask = state.ask
        has_handle = ask.stream or ask.submitted or (ask.sent and not ask.is_waking)
        return has_handle or any(follower.wants_text for follower in self._feeds.followers_of(call.run))

    async def _stream(
        self, call: StepCall, request: ModelRequest, draft: Draft, *, shows_thinking: bool
    ) -> Effect[ModelReply]:
        if shows_thinking:
            request = structs.replace(request, on_reasoning=draft.write_reasoning)
        try:
            with self._feeds.thinking.showing(draft) if shows_thinking else contextlib.nullcontext():
                charge = await self._models.complete(call, request, draft.write_answer)
        except BaseException:
            self._feeds.close(draft)
            raise
        call.on_record(lambda tx: tx.after_commit(lambda: self._feeds.close(draft)))
        return charge
