"""The body of an agent's model call: build the request, send it, and shrink it if the server finds it too long."""

import itertools

from msgspec import structs

from kernova_client.protocol.models import ContextTooLong
from kernovad.agents.loop_state import CALL_MODEL, LoopState
from kernovad.agents.middleware.steps import amended
from kernovad.agents.model_streamer import ModelStreamer
from kernovad.agents.prompt.builder import Prompt, PromptBuilder
from kernovad.agents.prompt.rendering import joined
from kernovad.engine import Effect, Engine, Retry, StepCall
from kernovad.kinds.ask import Answer
from kernovad.models import ModelReply, ModelRequest, Models
from kernovad.models.ticks import next_stage
from kernovad.store import Tx

_MAX_SHRINKS = 6
_PAYLOAD_TOO_LARGE = 413


class ModelCalls:
    def __init__(self, models: Models, prompts: PromptBuilder, streamer: ModelStreamer) -> None:
        self._models = models
        self._prompts = prompts
        self._streamer = streamer

    def bind(self, engine: Engine) -> None:
        self._finalizer = engine.finalizer
        engine.bind(CALL_MODEL, self._call_model)

    async def request_for(self, call: StepCall, state: LoopState) -> ModelRequest:
        """The next model request, as middleware is shown it."""
        request = (await self._build(call, state)).request
        return request if state.request is None else amended(request, state.request)

    async def _call_model(self, call: StepCall, state: LoopState) -> Effect[ModelReply]:
        model, prompt, guessed_size = state.snapshot.model, await self._prompt(call, state), None
        call.on_record(lambda tx: prompt.record(tx, call, len(state.exchanges)))
        for shrinks in itertools.count():
            request = prompt.request
            self._prompts.require_fit(request)
            if prompt.layout.is_joined:
                request = structs.replace(request, messages=joined(request.messages))
            try:
                record_reply = await self._streamer.complete(call, state, request)
                break
            except ContextTooLong as error:
                smaller, guessed_size = await self._shrink(call, state, prompt, error)
                if smaller is None or shrinks == _MAX_SHRINKS:
                    raise
                if call.begun(object) is not None:
                    # A provider in a client gives the same outcome again within one attempt, so start another.
                    if call.attempt > _MAX_SHRINKS:
                        raise
                    await self._models.learn_context_size(model, guessed_size)
                    raise Retry(error, 0) from None
                prompt = smaller
        # A guess is kept only once it has worked, or one overlong goal would shrink everybody's prompts.
        if guessed_size:
            await self._models.learn_context_size(model, guessed_size)

        def record(tx: Tx) -> ModelReply:
            reply = record_reply(tx)
            # With nothing left for the loop to do, the run ends in the same commit, and saves an fsync.
            if state.is_final and not reply.message.tool_calls:
                answer = Answer(reply.message.content, cut_off=reply.finish_reason == "length")
                call.on_record(lambda tx: self._finalizer.complete(tx, call.run, answer))
            return reply

        return record

    async def _build(self, call: StepCall, state: LoopState) -> Prompt:
        """A document is read when a prompt first holds it. From then on, the prompt has its Markdown."""
        await next_stage()
        prompt = self._prompts.build(call, state)
        await next_stage()
        while await self._models.read_documents(call.run.owner, prompt.request):
            prompt = self._prompts.build(call, state)
        return prompt

    async def _prompt(self, call: StepCall, state: LoopState) -> Prompt:
        prompt = await self._build(call, state)
        if state.request is None:
            return prompt
        request = amended(prompt.request, state.request)
        request.model = self._models.choose(request.model, app=call.run.app)
        prompt.layout.is_joined = self._models.is_server(request.model, call.run.app)
        return structs.replace(prompt, request=request)

    async def _shrink(
        self, call: StepCall, state: LoopState, refused: Prompt, error: ContextTooLong
    ) -> tuple[Prompt | None, int | None]:
        """A smaller request, if there can be one, and the context size that it guesses, if that is worth keeping."""
        model, sent, limit = refused.request.model, refused.tokens, error.data.get("limit")
        limit = limit if isinstance(limit, int) and limit > 0 else None
        # A fallback's refusal says nothing of the model that was asked for.
        is_own = error.data.get("model", model) == model
        if is_own:
            await self._models.learn_context_size(model, limit)
        if state.request is not None:
            return None, None
        if limit and (smaller := self._prompts.build(call, state, limit)).tokens < sent:
            return smaller, None
        # The server named no limit, or it counts more tokens than we do. Either way, it takes less than was sent.
        smaller = self._prompts.build(call, state, sent)
        # Nor does a refusal of bytes, or of files, whose tokens we cannot count, say anything of the context.
        has_files = any(message.attachments for message in refused.request.messages)
        reveals_context_size = is_own and not (has_files or error.data.get("status") == _PAYLOAD_TOO_LARGE)
        return smaller if smaller.tokens < sent else None, sent if reveals_context_size else None
