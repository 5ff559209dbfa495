import hashlib
import json
import re

from tests.support.providers.base import (
    KEY,
    THOUGHT,
    TOKENS_CACHED,
    TOKENS_IN,
    TOKENS_OUT,
    TOKENS_THOUGHT,
    Heard,
    Provider,
    as_text,
    event,
    pieces,
    require,
)

BINDING_BETA = "thinking-binding-controls-2026-08-01"


class Anthropic(Provider):
    """The Messages API with Claude Sonnet 5.5, which always thinks and binds each thought to what preceded it."""

    name, model, closing_events = "anthropic", "claude-sonnet-5-5", 3
    too_long = "prompt is too long: 250000 tokens > 200000 maximum"

    def __init__(self, **attributes):
        self.dropped = 0
        """Thinking blocks whose prefix had changed, in requests that asked to have such blocks dropped."""
        self.cache_hits = 0
        self._cache = set()
        super().__init__(**attributes)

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
        self._check_parameters(http, body)
        blocks, unanswered = [], set()
        for message in body["messages"]:
            require(message["role"] in ("user", "assistant"), "a wrong role")
            content = _blocks(message["content"])
            require(content, "an empty message")
            require(all(block.get("text", "x").strip() for block in content), "a blank text block")
            answered = {block["tool_use_id"] for block in content if block["type"] == "tool_result"}
            require(answered == unanswered, "results that do not follow their calls")
            uses = [block for block in content if block["type"] == "tool_use"]
            require(all(isinstance(use["input"], dict) for use in uses), "an input that is no object")
            require(all(re.fullmatch(r"[\w-]+", use["id"], re.ASCII) for use in uses), "a bad id of a call")
            unanswered = {use["id"] for use in uses}
            blocks += content
        require(body["messages"][-1]["role"] == "user", "an assistant's prefill")
        tools = body.get("tools", ())
        require(all(tool["input_schema"]["type"] == "object" for tool in tools), "a schema that is no object")
        return Heard(
            body,
            tools=[tool["name"] for tool in tools],
            results=[block["content"] for block in blocks if block["type"] == "tool_result"],
            images=[block["source"]["data"] for block in blocks if block["type"] == "image"],
            temperature=body.get("temperature"),
            max_tokens=body["max_tokens"],
            signed=self._check_prefixes(body) > 0,
        )

    def _check_parameters(self, http, body):
        thinking = body.get("thinking", {"type": "adaptive"})
        require(not body.keys() & {"temperature", "top_p", "top_k"}, "a sampling parameter")
        require(thinking["type"] == "adaptive", "thinking that is not adaptive")
        require(body.get("tool_choice", {}).get("type") not in ("any", "tool"), "forced tool use")
        if "block_binding" in thinking:
            require(BINDING_BETA in http.headers.get("anthropic-beta", ""), "block_binding without its beta")
        schema = (body.get("output_config", {}).get("format") or body.get("output_format") or {}).get(
            "schema"
        )
        require(_is_closed(schema), "an object in the output's schema that is not closed")

    def _check_prefixes(self, body):
        """Walk the prompt, to check each thinking block's signature and to look in the cache."""
        binding = body.get("thinking", {}).get("block_binding", {})
        prefix = hashlib.sha256(_canonical([body.get("tools"), _blocks(body.get("system", []))]))
        valid, is_cached = 0, False
        for message in body["messages"]:
            before = prefix.hexdigest()
            for block in _blocks(message["content"]):
                if block["type"] != "thinking":
                    prefix.update(_canonical([message["role"], block]))
                    is_cached |= prefix.hexdigest() in self._cache
                elif (block["thinking"], block["signature"]) == (THOUGHT, before):
                    valid += 1
                else:
                    require(
                        binding.get("prefix_mismatch_behavior") == "drop_block",
                        "Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
                    )
                    self.dropped += 1
        self._signature = prefix.hexdigest()
        self._input = {"input_tokens": TOKENS_IN}
        if "cache_control" in body:
            self._cache.add(self._signature)
            self.cache_hits += is_cached
            part = "cache_read_input_tokens" if is_cached else "cache_creation_input_tokens"
            self._input = {"input_tokens": TOKENS_IN - TOKENS_CACHED, part: TOKENS_CACHED}
        return valid

    def whole(self, say):
        content = [{"type": "thinking", "thinking": THOUGHT, "signature": self._signature}]
        content += [{"type": "text", "text": say.text}] * bool(say.text)
        content += [self._use(n, name, args) for n, (name, args) in enumerate(say.calls)]
        return self._message(content, self._stop(say), self._output)

    def events(self, say):
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(THOUGHT)]
        deltas.append({"type": "signature_delta", "signature": self._signature})
        blocks = [({"type": "thinking", "thinking": ""}, deltas)]
        if say.text:
            blocks.append(
                ({"type": "text", "text": ""}, [{"type": "text_delta", "text": p} for p in pieces(say.text)])
            )
        for n, (name, args) in enumerate(say.calls):
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(as_text(args))]
            blocks.append((self._use(n, name, {}), deltas))

        yield event("message_start", message=self._message([], None, {"output_tokens": 1}))
        for index, (block, deltas) in enumerate(blocks):
            yield event("content_block_start", index=index, content_block=block)
            yield from (event("content_block_delta", index=index, delta=delta) for delta in deltas)
            yield event("content_block_stop", index=index)
        yield event("message_delta", delta={"stop_reason": self._stop(say)}, usage=self._output)
        yield event("message_stop")

    keep_alive = event("ping")
    _output = {"output_tokens": TOKENS_OUT, "output_tokens_details": {"thinking_tokens": TOKENS_THOUGHT}}

    def _message(self, content, stop_reason, output):
        envelope = {"id": "msg_1", "type": "message", "role": "assistant", "model": self.model}
        return envelope | {
            "content": content,
            "stop_reason": stop_reason,
            "stop_sequence": None,
            "usage": self._input | output,
        }

    def _use(self, n, name, arguments):
        input = arguments if isinstance(arguments, dict) else {}
        return {"type": "tool_use", "id": f"toolu_{self.attempts}_{n}", "name": name, "input": input}

    def _stop(self, say):
        if say.refuses:
            return "refusal"
        return "max_tokens" if say.cut_off else "tool_use" if say.calls else "end_turn"


def _blocks(content):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [{name: value for name, value in block.items() if name != "cache_control"} for block in blocks]


def _canonical(value):
    return json.dumps(value, sort_keys=True).encode()


def _is_closed(schema):
    if isinstance(schema, list):
        return all(map(_is_closed, schema))
    if not isinstance(schema, dict):
        return True
    is_open = schema.get("type") == "object" and schema.get("additionalProperties") is not False
    return not is_open and _is_closed(list(schema.values()))
