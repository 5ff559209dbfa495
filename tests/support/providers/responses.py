import json

from tests.support.providers.base import (
    SIGNATURE,
    THOUGHT,
    TOKENS_CACHED,
    TOKENS_IN,
    TOKENS_OUT,
    TOKENS_THOUGHT,
    Heard,
    as_text,
    event,
    pieces,
    require,
)
from tests.support.providers.openai import OpenAI


class Responses(OpenAI):
    """OpenAI with GPT-6 Sol, which reasons, and so takes tools only through the Responses API."""

    model = "gpt-6-sol"
    too_long = "Your input exceeds the context window of this model. Please adjust your input and try again."
    keep_alive = event("keepalive")

    def hear(self, http, body):
        require(not body.keys() & {"temperature", "top_p", "max_tokens"}, "an unsupported parameter")
        self._is_chat = http.path != "/v1/responses"
        if self._is_chat:
            require("tools" not in body, "function tools with reasoning in Chat Completions")
            return super().hear(http, body)
        require(not body.keys() & {"stop", "seed"}, "an unknown parameter")
        require(body.get("reasoning", {}).get("effort") != "minimal", "an effort that the model lacks")
        require(body.get("max_output_tokens", 16) >= 16, "max_output_tokens below its minimum")
        require(len(body.get("tools", ())) <= 128, "more than 128 tools")
        items, unanswered = body["input"], set()
        for item, following in zip(items, [*items[1:], {}], strict=True):
            kind = item.get("type", "message")
            if kind == "function_call":
                json.loads(item["arguments"])
                require(len(item["call_id"]) <= 64, "a call's id that is too long")
                unanswered.add(item["call_id"])
            elif kind == "function_call_output":
                unanswered.remove(item["call_id"])
            elif kind == "reasoning":
                require(item["encrypted_content"] == SIGNATURE, "reasoning that cannot be decrypted")
                is_followed = following.get("type") in ("function_call", "reasoning")
                require(is_followed or following.get("role") == "assistant", "reasoning that nothing follows")
        require(not unanswered, "a call without its output")
        parts = [part for item in items if isinstance(item.get("content"), list) for part in item["content"]]
        return Heard(
            body,
            tools=[tool["name"] for tool in body.get("tools", ())],
            results=[_text(item["output"]) for item in items if item.get("type") == "function_call_output"],
            images=[part["image_url"].partition(",")[2] for part in parts if part["type"] == "input_image"],
            temperature=None,
            max_tokens=body.get("max_output_tokens"),
            signed=any(item.get("type") == "reasoning" for item in items),
        )

    def whole(self, say):
        if self._is_chat:
            return super().whole(say)
        reason = "content_filter" if say.refuses else "max_output_tokens" if say.cut_off else None
        usage = {
            "input_tokens": TOKENS_IN,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": TOKENS_CACHED},
            "output_tokens": TOKENS_OUT,
            "output_tokens_details": {"reasoning_tokens": TOKENS_THOUGHT},
            "total_tokens": TOKENS_IN + TOKENS_OUT,
        }
        return self._response("incomplete" if reason else "completed", self._items(say)) | {
            "incomplete_details": reason and {"reason": reason},
            "usage": usage,
        }

    def events(self, say):
        if self._is_chat:
            yield from super().events(say)
            return
        whole = self.whole(say)
        yield event("response.created", response=self._response("in_progress", []))
        for index, item in enumerate(whole["output"]):
            place = {"item_id": item["id"], "output_index": index}
            if item["type"] == "reasoning":
                empty, kind, text = {"summary": []}, "reasoning_summary_text", THOUGHT
                place["summary_index"] = 0
            elif item["type"] == "message":
                empty, kind, text = {"content": []}, "output_text", say.text
                place["content_index"] = 0
            else:
                empty, kind, text = {"arguments": ""}, "function_call_arguments", item["arguments"]
            yield event("response.output_item.added", output_index=index, item=item | empty)
            yield from (event(f"response.{kind}.delta", **place, delta=piece) for piece in pieces(text))
            yield event("response.output_item.done", output_index=index, item=item)
        yield event(f"response.{whole['status']}", response=whole)

    def _response(self, status, output):
        envelope = {"id": "resp_1", "object": "response", "created_at": 1, "model": self.model}
        return envelope | {"status": status, "output": output, "error": None}

    def _items(self, say):
        n = self.attempts
        summary = [{"type": "summary_text", "text": THOUGHT}]
        items = [{"type": "reasoning", "id": f"rs_{n}", "summary": summary, "encrypted_content": SIGNATURE}]
        if say.text:
            content = [{"type": "output_text", "text": say.text, "annotations": []}]
            message = {"type": "message", "id": f"msg_{n}", "role": "assistant", "status": "completed"}
            items.append(
                message | {"content": content, "phase": "commentary" if say.calls else "final_answer"}
            )
        for at, (name, arguments) in enumerate(say.calls):
            ids = {"id": f"fc_{n}_{at}", "call_id": f"call_{n}_{at}"}
            items.append({"type": "function_call", **ids, "name": name, "arguments": as_text(arguments)})
        return items


def _text(output):
    return output if isinstance(output, str) else "".join(part.get("text", "") for part in output)
