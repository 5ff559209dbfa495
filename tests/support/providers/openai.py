import json
import re

from tests.support.providers.base import (
    KEY,
    THOUGHT,
    TOKENS_IN,
    TOKENS_OUT,
    Heard,
    Provider,
    as_text,
    pieces,
    require,
)


class OpenAI(Provider):
    """Chat Completions, with a model that does not reason."""

    name, model, base, closing_events = "openai", "gpt-4o", "/v1", 3
    too_long = (
        "This model's maximum context length is 128000 tokens. However, your messages resulted in 200000."
    )

    def error_body(self, status, message):
        return {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": None}}

    def turn_away(self, http, body):
        if http.headers.get("Authorization") != f"Bearer {KEY}":
            return self.error(401, f"Incorrect API key provided: {http.headers.get('Authorization')}")
        if body["model"] != self.model:
            return self.error(
                404, f"The model `{body['model']}` does not exist or you do not have access to it."
            )
        return None

    def hear(self, http, body):
        require(http.path == "/v1/chat/completions", "a wrong path")
        require(len(body.get("tools", ())) <= 128, "more than 128 tools")
        messages, unanswered = body["messages"], []
        for message in messages:
            if message["role"] == "tool":
                unanswered.remove(message["tool_call_id"])
                continue
            require(not unanswered, "a call without its result")
            for call in message.get("tool_calls") or ():
                json.loads(call["function"]["arguments"])
                require(re.fullmatch(self.tool_name, call["function"]["name"]), "a bad name in the history")
                unanswered.append(call["id"])
        require(not unanswered, "a call without its result")
        parts = [
            part
            for message in messages
            if isinstance(message.get("content"), list)
            for part in message["content"]
        ]
        return Heard(
            body,
            tools=[tool["function"]["name"] for tool in body.get("tools", ())],
            results=[message["content"] for message in messages if message["role"] == "tool"],
            images=[part["image_url"]["url"].partition(",")[2] for part in parts if "image_url" in part],
            temperature=body.get("temperature"),
            max_tokens=body.get("max_tokens") or body.get("max_completion_tokens"),
            signed=any(message.get("reasoning_content") == THOUGHT for message in messages),
        )

    def whole(self, say):
        message = {"role": "assistant", "content": say.text or None}
        if say.calls:
            message["tool_calls"] = [
                self._call(n, name, as_text(args)) for n, (name, args) in enumerate(say.calls)
            ]
        if say.thinks:
            message["reasoning_content"] = THOUGHT
        choice = {"index": 0, "message": message, "finish_reason": self._finish(say)}
        return self._envelope("chat.completion", [choice], usage=self._usage)

    def events(self, say):
        deltas = [{"role": "assistant"}]
        deltas += [{"reasoning_content": piece} for piece in pieces(THOUGHT * say.thinks)]
        deltas += [{"content": piece} for piece in pieces(say.text)]
        # Every call has the index 0, as some compatible servers send them.
        for n, (name, args) in enumerate(say.calls):
            deltas.append({"tool_calls": [{"index": 0, **self._call(n, name, "")}]})
            deltas += [
                {"tool_calls": [{"index": 0, "function": {"arguments": p}}]} for p in pieces(as_text(args))
            ]
        choices = [{"index": 0, "delta": delta} for delta in deltas]
        for choice in (*choices, {"index": 0, "delta": {}, "finish_reason": self._finish(say)}):
            yield f"data: {json.dumps(self._envelope('chat.completion.chunk', [choice]))}\n\n"
        yield f"data: {json.dumps(self._envelope('chat.completion.chunk', [], usage=self._usage))}\n\n"
        yield "data: [DONE]\n\n"

    _usage = {
        "prompt_tokens": TOKENS_IN,
        "completion_tokens": TOKENS_OUT,
        "total_tokens": TOKENS_IN + TOKENS_OUT,
    }

    def _envelope(self, kind, choices, **more):
        return {
            "id": "chatcmpl-1",
            "object": kind,
            "created": 1,
            "model": self.model,
            "choices": choices,
            **more,
        }

    def _call(self, n, name, arguments):
        id = f"call_{self.attempts}_{n}"
        return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}

    def _finish(self, say):
        if say.refuses:
            return "content_filter"
        return "length" if say.cut_off else "tool_calls" if say.calls else "stop"


class Strict(OpenAI):
    """A server of one's own, such as vLLM with a Qwen template. It takes no field that it does not know."""

    name, model = "strict", "qwen3"
    context_size = None
    """In tokens of four characters."""

    def turn_away(self, http, body):
        tokens = len(json.dumps([body["messages"], body.get("tools")])) // 4
        if self.context_size and tokens > self.context_size:
            limit = f"This model's maximum context length is {self.context_size} tokens."
            return self.error(400, f"{limit} However, you requested {tokens} tokens.")
        return super().turn_away(http, body)

    def hear(self, http, body):
        messages = body["messages"]
        turns = messages[messages[0]["role"] == "system" :]
        require(all(each["role"] != "system" for each in turns), "System message must be at the beginning.")
        require(turns[0]["role"] == "user", "No user query found in messages.")
        for message in messages:
            fields = {"role", "content", "tool_calls", "tool_call_id", "reasoning_content"}
            require(message.keys() <= fields, f"Extra inputs are not permitted: {message.keys() - fields}")
            for call in message.get("tool_calls") or ():
                require(call.keys() == {"id", "type", "function"}, "Extra inputs are not permitted in a call")
            if message["role"] == "assistant" and not message.get("tool_calls"):
                require((message["content"] or "").strip(), "An assistant message must have content.")
        return super().hear(http, body)
