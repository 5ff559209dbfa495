"""Talking to llama.cpp's server, in such a way that users' text stays text."""

import re
from typing import TYPE_CHECKING

from msgspec import structs

from kernovad.models.endpoint import Endpoint
from kernovad.models.request import Completion, ModelRequest, OnText, Tokens

if TYPE_CHECKING:
    from kernovad.models.direct import DirectTransport

# The shapes that models give their control tokens: <|im_start|>, </s>, <start_of_turn>, [INST].
_MARKER = re.compile(r"<[^<>\s]{1,64}>|\[[^\[\]<>\s]{1,64}\]")
_ZERO_WIDTH_SPACE = "\u200b"


class Llama:
    def __init__(self, direct: "DirectTransport", endpoint: Endpoint, model: str) -> None:
        self.tokens = Tokens(0, 0)
        """Those of every completion so far."""
        self._direct = direct
        self._endpoint = endpoint
        self._model = model

    async def complete(
        self, request: ModelRequest, on_text: OnText | None = None, **options: object
    ) -> Completion:
        """llama.cpp reads control tokens anywhere in a prompt, so those in the messages are broken up."""
        markers = {marker for message in request.messages for marker in _MARKER.findall(message.content)}
        if controls := markers and await self._single_tokens(markers):

            def defused(match: re.Match[str]) -> str:
                return match[0][0] + _ZERO_WIDTH_SPACE + match[0][1:] if match[0] in controls else match[0]

            messages = [structs.replace(m, content=_MARKER.sub(defused, m.content)) for m in request.messages]
            request = structs.replace(request, messages=messages)
        completion = await self._direct.complete(self._endpoint, request, on_text, **options)
        if used := completion.tokens:
            self.tokens = Tokens(self.tokens.input + used.input, self.tokens.output + used.output)
        return completion

    async def _single_tokens(self, markers: set[str]) -> set[str]:
        """Each model has control tokens of its own, and only its tokenizer knows them."""
        question = {"content": "\n".join(markers), "parse_special": True, "with_pieces": True}
        answer = await self._direct.post(self._endpoint, "../tokenize", self._model, question)
        return markers & {token["piece"] for token in answer["tokens"] if isinstance(token["piece"], str)}
