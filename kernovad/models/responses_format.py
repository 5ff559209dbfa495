"""Reads replies in OpenAI's Responses format."""

from kernova_client.protocol.messages import ToolCall
from kernovad.models.reader import Json, ReplyReader, ServerError, as_text, token_count
from kernovad.models.request import Completion, ModelRequest, OnText, Tokens


class ResponsesReader(ReplyReader):
    format = "Responses"

    def __init__(self, request: ModelRequest, on_text: OnText | None) -> None:
        super().__init__(request, on_text)
        self._items: list[Json] = []

    def add(self, event: Json) -> None:
        match event.get("type"):
            case "response.output_text.delta":
                self._add_text(event["delta"])
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self._add_reasoning(event["delta"])
            case "response.function_call_arguments.delta" | "response.refusal.delta":
                self.size += len(event["delta"])
            case "response.output_item.done":
                self._items.append(event["item"])
                self.size += 1
            case "response.completed" | "response.incomplete" | "response.failed":
                self._finish(event["response"])
            case "error":
                raise ServerError(event.get("error") or event)
            case None:
                self._finish(event)

    def completion(self) -> Completion:
        if self.finish_reason is None:
            raise ValueError("it ended before its last event")
        calls = [
            ToolCall(as_text(item.get("call_id") or ""), as_text(item["name"]), as_text(item["arguments"]))
            for item in self._of_type("function_call")
        ]
        extra: Json = {}
        # Nothing is stored at OpenAI, so reasoning can be sent back only with its encrypted content.
        if sealed := [item for item in self._of_type("reasoning") if item.get("encrypted_content")]:
            extra["reasoning_items"] = [
                {
                    "id": as_text(item["id"]),
                    "summary": [{"type": "summary_text", "text": text} for text in _texts(item, "summary")],
                    "encrypted_content": as_text(item["encrypted_content"]),
                }
                for item in sealed
            ]
        if thoughts := [
            text for item in self._of_type("reasoning") for text in _texts(item, "summary", "content")
        ]:
            extra["reasoning_content"] = "\n\n".join(thoughts)
        if phases := [item["phase"] for item in self._of_type("message") if item.get("phase")]:
            extra["phase"] = phases[-1]
        if self.finish_reason == "stop" and calls:
            self.finish_reason = "tool_calls"
        return self._completion(calls, extra)

    def _finish(self, response: Json) -> None:
        if usage := response.get("usage"):
            self.tokens = Tokens(
                token_count(usage, "input_tokens"),
                token_count(usage, "output_tokens"),
                token_count(usage.get("input_tokens_details"), "cached_tokens"),
                token_count(usage.get("input_tokens_details"), "cache_write_tokens"),
                token_count(usage.get("output_tokens_details"), "reasoning_tokens"),
            )
        status = response.get("status")
        if response.get("error") or status in ("failed", "cancelled", "queued", "in_progress"):
            raise ServerError(response.get("error") or f"The response is {status}")
        self._items = response["output"] or self._items
        parts = [part for item in self._of_type("message") for part in item["content"]]
        text = "".join(part["text"] for part in parts if part["type"] == "output_text")
        self._add_text(text[sum(map(len, self._text)) :])

        reason = (response.get("incomplete_details") or {}).get("reason")
        refusals = [part["refusal"] for part in parts if part["type"] == "refusal"]
        self._text += refusals
        if refusals or reason == "content_filter":
            self.finish_reason = "content_filter"
        else:
            self.finish_reason = "length" if status == "incomplete" else "stop"
        self.is_done = True

    def _of_type(self, type: str) -> list[Json]:
        return [item for item in self._items if item["type"] == type]


def _texts(item: Json, *fields: str) -> list[str]:
    return [as_text(part["text"]) for field in fields for part in item.get(field) or ()]
