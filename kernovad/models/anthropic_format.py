"""Reads replies in Anthropic's Messages format, and keeps their blocks in order when they are sent back."""

import json
from dataclasses import dataclass, field
from typing import Any

from kernova_client.protocol.messages import Message, ToolCall
from kernovad.models.reader import Json, ReplyReader, ServerError, as_text, token_count
from kernovad.models.request import Completion, ModelRequest, OnText, Tokens

_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "pause_turn": "length",
    "refusal": "content_filter",
}


@dataclass(slots=True)
class _Block:
    start: Json
    pieces: list[str] = field(default_factory=list)
    """Of its text, its thoughts or its input."""
    signature: list[str] = field(default_factory=list)


class MessagesReader(ReplyReader):
    format = "Messages"

    def __init__(self, request: ModelRequest, on_text: OnText | None) -> None:
        super().__init__(request, on_text)
        self._blocks: dict[int, _Block] = {}
        self._usage: Json = {}

    def add(self, event: Json) -> None:
        match event["type"]:
            case "content_block_delta":
                self._add_delta(self._blocks[event["index"]], event["delta"])
            case "content_block_start":
                self._start_block(event["index"], event["content_block"])
            case "message_start":
                self._add_message(event["message"])
            case "message":
                self._add_message(event)
            case "message_delta":
                self._add_ending(event["delta"].get("stop_reason"), event.get("usage"))
            case "message_stop":
                self.is_done = True
            case "error":
                raise ServerError(event["error"])

    def completion(self) -> Completion:
        calls, thinking = [], []
        order: list[str | int] = []
        for block in self._blocks.values():
            start, text = block.start, "".join(block.pieces)
            if start["type"] == "tool_use":
                arguments = text or json.dumps(start.get("input") or {}, ensure_ascii=False)
                calls.append(ToolCall(as_text(start["id"]), as_text(start["name"]), arguments))
                order.append("tool_use")
            elif start["type"] == "redacted_thinking":
                thinking.append({"type": "redacted_thinking", "data": as_text(start["data"])})
                order.append("thinking")
            elif start["type"] == "thinking":
                thinking.append({"type": "thinking", "thinking": text, "signature": "".join(block.signature)})
                order.append("thinking")
            elif start["type"] == "text":
                order.append(len(text))
        if not thinking:
            return self._completion(calls, {})
        thoughts = "\n\n".join(filter(None, (block.get("thinking") for block in thinking)))
        return self._completion(
            calls, {"thinking_blocks": thinking, "block_order": order, "reasoning_content": thoughts}
        )

    def _add_message(self, message: Json) -> None:
        for index, block in enumerate(message["content"]):
            self._start_block(index, block)
        self._add_ending(message.get("stop_reason"), message.get("usage"))

    def _start_block(self, index: int, start: Json) -> None:
        block = self._blocks[index] = _Block(start)
        self.size += 1
        self._add_delta(block, start)

    def _add_delta(self, block: _Block, delta: Json) -> None:
        if piece := delta.get("text"):
            self._add_text(piece)
        elif piece := delta.get("thinking"):
            self._add_reasoning(piece)
        elif piece := delta.get("partial_json"):
            self.size += len(piece)
        if piece:
            block.pieces.append(piece)
        if signature := delta.get("signature"):
            block.signature.append(signature)

    def _add_ending(self, stop_reason: str | None, usage: Json | None) -> None:
        if stop_reason:
            self.finish_reason = _FINISH_REASONS.get(stop_reason, as_text(stop_reason))
        self._usage |= {name: count for name, count in (usage or {}).items() if count}
        read = token_count(self._usage, "cache_read_input_tokens")
        written = token_count(self._usage, "cache_creation_input_tokens")
        self.tokens = Tokens(
            token_count(self._usage, "input_tokens") + read + written,
            token_count(self._usage, "output_tokens"),
            read,
            written,
            token_count(self._usage.get("output_tokens_details"), "thinking_tokens"),
        )


def restore_blocks(wire_messages: list[Json], messages: list[Message]) -> None:
    """Put each turn's blocks back as they came. litellm moves thinking to the front, and Anthropic refuses that.

    A message's `block_order` has a word for each thinking block and call, and a length for each block of text.
    """
    by_signature = {
        _identity(message.extra["thinking_blocks"][0]): message
        for message in messages
        if "block_order" in message.extra
    }
    for wire in wire_messages:
        if wire["role"] == "assistant" and (message := by_signature.get(_identity(wire["content"][0]))):
            wire["content"] = _in_order(message, wire["content"]) or wire["content"]


def _identity(block: Json) -> Any:
    return block.get("signature") or block.get("data")


def _in_order(message: Message, blocks: list[Json]) -> list[Json] | None:
    """None if the message is no longer as it came, as when middleware has changed it."""
    order = message.extra["block_order"]
    by_kind = {
        "thinking": list(message.extra["thinking_blocks"]),
        "tool_use": [block for block in blocks if block["type"] == "tool_use"],
    }
    text = "".join(block.get("text", "") for block in blocks)
    is_whole = sum(entry for entry in order if isinstance(entry, int)) == len(message.content)
    if not is_whole or text.strip() != message.content.strip():
        return None
    if any(order.count(kind) != len(found) for kind, found in by_kind.items()):
        return None
    ordered, at = [], 0
    for entry in order:
        if isinstance(entry, str):
            ordered.append(by_kind[entry].pop(0))
            continue
        if (piece := message.content[at : at + entry]).strip():
            ordered.append({"type": "text", "text": piece})
        at += entry
    return ordered
