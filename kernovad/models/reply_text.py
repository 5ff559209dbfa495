"""Cleans a reply's text, whole or as it streams: takes out inline thoughts, and fixes broken surrogate pairs."""

from typing import Any

import msgspec
from msgspec import structs

from kernova_client.errors import ModelUnavailable
from kernova_client.protocol.messages import Message, ToolCall
from kernovad.models import model_info
from kernovad.models.chat_format import INLINE_REASONING, reasoning_in
from kernovad.models.request import Completion, ModelRequest, OnText, Send

_THINK_END = "</think>"
_TAGS = {
    "<think>": _THINK_END,
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|end|><|start|>assistant<|channel|>final<|message|>",
}
_BEFORE_A_QUOTED_TAG = (" ", "`", "(")
_MAX_NESTING = 32


class TextCleaner:
    def __init__(self) -> None:
        self._open_in_template: set[str] = set()
        """Models whose last reply began in mid-thought, because their chat template writes the opening tag."""

    async def complete(self, send: Send, request: ModelRequest, on_text: OnText | None) -> Completion:
        model, stream = request.model, None
        if on_reasoning := request.on_reasoning:
            request = structs.replace(request, on_reasoning=lambda text: on_reasoning(_fix_surrogates(text)))
        if on_text:
            closer = _THINK_END if model in self._open_in_template else None
            stream = _AnswerStream(on_text, request.on_reasoning, closer)
        completion = await send(request, stream.write if stream else None)

        message = _storable(model, completion.message)
        parts = _split(message.content, cut_off=completion.finish_reason == "length")
        self._open_in_template.discard(model)
        if parts is None and (parts := _split_unopened(model, message)):
            self._open_in_template.add(model)
        if parts:
            thoughts, message.content = parts[0].strip(), parts[1].lstrip()
            message.extra = message.extra | ({INLINE_REASONING: thoughts} if thoughts else {})
        if stream:
            stream.close(message.content)
        return structs.replace(completion, message=message)


def _split(text: str, *, cut_off: bool) -> tuple[str, str] | None:
    """The thoughts and the answer. Only a tag that opens the reply counts, so one that an answer quotes stays."""
    text = text.lstrip()
    opener = next(filter(text.startswith, _TAGS), None)
    if opener is None:
        return None
    thoughts, closed, answer = text.removeprefix(opener).partition(_TAGS[opener])
    is_about_the_tag = not (closed or cut_off) and thoughts.startswith(" ")
    return None if is_about_the_tag else (thoughts, answer)


def _split_unopened(model: str, message: Message) -> tuple[str, str] | None:
    thoughts, closed, answer = message.content.partition(_THINK_END)
    if not closed or "<think>" in thoughts or reasoning_in(message.extra):
        return None
    is_quoted = thoughts.endswith(_BEFORE_A_QUOTED_TAG) or thoughts.count("`") % 2 or thoughts.count('"') % 2
    has_no_template = model_info.about(model).get("litellm_provider") in ("anthropic", "openai", "gemini")
    return None if is_quoted or answer.startswith("'") or has_no_template else (thoughts, answer)


class _AnswerStream:
    """Passes on the answer's pieces, and holds back whatever may yet prove to be a thought or half a pair."""

    def __init__(self, on_text: OnText, on_reasoning: OnText | None, closer: str | None) -> None:
        self._on_text = on_text
        self._on_reasoning = on_reasoning or (lambda _text: None)
        self._closer = closer
        """While thoughts are coming, the tag that will end them."""
        self._has_thought = False
        self._is_answering = False
        self._blanks: list[str] = []
        self._held = ""
        self._half_pair = ""

    def write(self, text: str) -> None:
        if self._half_pair or not text.isascii():
            text, self._half_pair = self._half_pair + text, ""
            if "\ud800" <= text[-1] <= "\udbff":
                text, self._half_pair = text[:-1], text[-1]
            text = _fix_surrogates(text)
        if self._is_answering:
            self._on_text(text)
        elif self._closer:
            self._think(self._held + text, self._closer)
        else:
            self._begin(self._held + text)

    def close(self, answer: str) -> None:
        if not self._is_answering and answer.strip():
            self._on_text(answer)
        elif self._half_pair:
            self._on_text(_fix_surrogates(self._half_pair))

    def _begin(self, text: str) -> None:
        self._held = start = text.lstrip()
        self._blanks.append(text[: len(text) - len(start)])
        openers = () if self._has_thought else _TAGS
        if opener := next(filter(start.startswith, openers), None):
            self._think(start.removeprefix(opener), _TAGS[opener])
        elif start and not any(opener.startswith(start) for opener in openers):
            self._is_answering = True
            self._on_text(start if self._has_thought else "".join(self._blanks) + start)

    def _think(self, text: str, closer: str) -> None:
        thoughts, closed, answer = text.partition(closer)
        if not closed:
            thoughts, self._held = text[: 1 - len(closer)], text[1 - len(closer) :]
        if thoughts:
            self._on_reasoning(thoughts)
        self._closer, self._has_thought = None if closed else closer, True
        if closed:
            self._begin(answer)


def _storable(model: str, message: Message) -> Message:
    """Text must be valid Unicode to be stored, and a provider's own fields must be shallow enough to be read back."""
    try:
        if message.extra or any(call.extra for call in message.tool_calls):
            return msgspec.convert(
                _fix_surrogates_in(msgspec.to_builtins(message, str_keys=True), _MAX_NESTING), Message
            )
    except RecursionError:
        raise ModelUnavailable(f"The reply of {model} has fields that are nested too deeply.") from None
    calls = [
        ToolCall(_fix_surrogates(call.id), _fix_surrogates(call.name), _fix_surrogates(call.arguments))
        for call in message.tool_calls
    ]
    return structs.replace(message, content=_fix_surrogates(message.content), tool_calls=calls)


def _fix_surrogates(text: str) -> str:
    """Joins the halves of each surrogate pair, and puts U+FFFD for a half that stands alone."""
    return (
        text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    )


def _fix_surrogates_in(value: Any, levels: int) -> Any:
    if isinstance(value, str):
        return _fix_surrogates(value)
    if not levels:
        raise RecursionError
    if isinstance(value, dict):
        return {_fix_surrogates(name): _fix_surrogates_in(each, levels - 1) for name, each in value.items()}
    return [_fix_surrogates_in(each, levels - 1) for each in value] if isinstance(value, list) else value
