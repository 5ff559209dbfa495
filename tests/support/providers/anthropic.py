import json

from tests.support.providers.base import (
    KEY,
    SIGNATURE,
    THOUGHT,
    TOKENS_IN,
    TOKENS_OUT,
    Heard,
    Provider,
    as_text,
    pieces,
    require,
)


class Anthropic(Provider):
    name, model, closing_events = "anthropic", "claude-haiku-4-5", 3
    too_long = "prompt is too long: 250000 tokens > 200000 maximum"
    _thinking = {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}

    def error_body(self, status, message):
        kinds = {401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error"}
        return {
            "type": "error",
            "error": {"type": kinds.get(status, "invalid_request_error"), "message": message},
        }

    def turn_away(self, http, body):
        if http.headers.get("x-api-key") != KEY:
            return self.error(401, "invalid x-api-key")
        return self.error(404, f"model: {body['model']}") if body["model"] != self.model else None

    def hear(self, http, body):
        require(http.path == "/v1/messages" and http.headers["anthropic-version"], "a wrong path")
        blocks, unanswered = [], set()
        for message in body["messages"]:
            require(message["role"] in ("user", "assistant"), "a wrong role")
            content = message["content"]
            content = [{"type": "text", "text": content}] if isinstance(content, str) else content
            require(all(block.get("text") != "" for block in content), "an empty text block")
            answered = {block["tool_use_id"] for block in content if block["type"] == "tool_result"}
            require(answered == unanswered, "results that do not follow their calls")
            uses = [block for block in content if block["type"] == "tool_use"]
            require(all(isinstance(use["input"], dict) for use in uses), "an input that is no object")
            unanswered = {use["id"] for use in uses}
            blocks += content
        tools = body.get("tools", ())
        require(all(tool["input_schema"]["type"] == "object" for tool in tools), "a schema that is no object")
        return Heard(
            body,
            tools=[tool["name"] for tool in tools],
            results=[block["content"] for block in blocks if block["type"] == "tool_result"],
            images=[block["source"]["data"] for block in blocks if block["type"] == "image"],
            temperature=body.get("temperature"),
            max_tokens=body["max_tokens"],
            signed=[block for block in blocks if block["type"] == "thinking"] == [self._thinking],
        )

    def whole(self, say):
        content = [self._thinking] * say.thinks + [{"type": "text", "text": say.text}] * bool(say.text)
        content += [self._use(n, name, args) for n, (name, args) in enumerate(say.calls)]
        return self._message(content, self._stop(say), TOKENS_OUT)

    def events(self, say):
        blocks = []
        if say.thinks:
            deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(THOUGHT)]
            deltas.append({"type": "signature_delta", "signature": SIGNATURE})
            blocks.append(({"type": "thinking", "thinking": ""}, deltas))
        if say.text:
            blocks.append(
                ({"type": "text", "text": ""}, [{"type": "text_delta", "text": p} for p in pieces(say.text)])
            )
        for n, (name, args) in enumerate(say.calls):
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(as_text(args))]
            blocks.append((self._use(n, name, {}), deltas))

        yield self._event("message_start", message=self._message([], None, 1))
        for index, (block, deltas) in enumerate(blocks):
            yield self._event("content_block_start", index=index, content_block=block)
            yield from (self._event("content_block_delta", index=index, delta=delta) for delta in deltas)
            yield self._event("content_block_stop", index=index)
        yield self._event(
            "message_delta", delta={"stop_reason": self._stop(say)}, usage={"output_tokens": TOKENS_OUT}
        )
        yield self._event("message_stop")

    def _event(self, kind, **fields):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    def _message(self, content, stop_reason, tokens_out):
        envelope = {"id": "msg_1", "type": "message", "role": "assistant", "model": self.model}
        usage = {"input_tokens": TOKENS_IN, "output_tokens": tokens_out}
        return envelope | {
            "content": content,
            "stop_reason": stop_reason,
            "stop_sequence": None,
            "usage": usage,
        }

    def _use(self, n, name, arguments):
        input = arguments if isinstance(arguments, dict) else {}
        return {"type": "tool_use", "id": f"toolu_{self.attempts}_{n}", "name": name, "input": input}

    def _stop(self, say):
        return "max_tokens" if say.cut_off else "tool_use" if say.calls else "end_turn"
