"""An agent's model call, streamed only if someone is listening."""

import contextlib

from msgspec import structs

from kernovad.engine import Effect, StepCall
from kernovad.events import LiveText
from kernovad.events.thinking import Thinking
from kernovad.models import ModelReply, ModelRequest, Models
from kernovad.models.request import OnText


class Speaker:
    def __init__(self, models: Models, live: LiveText, thinking: Thinking) -> None:
        self._models = models
        self._live = live
        self._thinking = thinking

    async def complete(self, call: StepCall, request: ModelRequest, *, stream: bool) -> Effect[ModelReply]:
        run = call.run
        listeners: list[OnText] = []

        def write(text: str) -> None:
            for listener in listeners:
                listener(text)

        with contextlib.ExitStack() as stack:
            if stream:
                listeners.append(stack.enter_context(self._live.writing(run.id, call.key)))
            if self._thinking.is_heard(run.owner):
                draft = stack.enter_context(self._thinking.drafting(run.id, run.owner, run.name, call.key))
                listeners.append(draft.answer)
                request = structs.replace(request, on_reasoning=draft.reason)
            return await self._models.complete(call, request, write if listeners else None)
