import json

from aiohttp import web

from tests.support.providers.base import (
    THOUGHT,
    TOKENS_IN,
    TOKENS_OUT,
    Heard,
    Provider,
    pieces,
    require,
)


class Ollama(Provider):
    name, model, content_type, closing_events = "ollama", "qwen3:4b", "application/x-ndjson", 1
    too_long = "the input length exceeds the context length"
    context_length = 40960
    shown = 0
    keep_alive = "\n"
    others = {"nomic-embed-text:latest": ["embedding"], "gemma3:4b": ["completion", "vision"]}
    """The capabilities of the models that were pulled beside `model`."""

    async def serve(self, http):
        if http.path == "/api/tags":
            return web.json_response({"models": [{"name": name} for name in (*self.others, self.model)]})
        if http.path == "/api/show":
            if capabilities := self.others.get((await http.json()).get("model")):
                return web.json_response({"capabilities": capabilities})
            self.shown += 1
            info = {"general.architecture": "qwen3", "qwen3.context_length": self.context_length}
            return self.turn_away(http, await http.json()) or web.json_response(
                {"model_info": info, "capabilities": ["completion", "tools"]}
            )
        return await super().serve(http)

    def error_body(self, status, message):
        return {"error": message}

    def turn_away(self, http, body):
        model = body.get("model") or body["name"]
        return self.error(404, f"model '{model}' not found") if model != self.model else None

    def hear(self, http, body):
        require(http.path == "/api/chat", "a wrong path")
        messages, options = body["messages"], body["options"]
        require(
            all(isinstance(message.get("content", ""), str) for message in messages),
            "content that is no text",
        )
        calls = [call for message in messages for call in message.get("tool_calls", ())]
        require(
            all(isinstance(call["function"]["arguments"], dict) for call in calls),
            "arguments that are no object",
        )
        # The real server would drop the start of the prompt, and say nothing.
        require(len(json.dumps(messages)) // 4 < options.get("num_ctx", 2048), "a prompt larger than num_ctx")
        return Heard(
            body,
            tools=[tool["function"]["name"] for tool in body.get("tools", ())],
            results=[message["content"] for message in messages if message["role"] == "tool"],
            images=[image for message in messages for image in message.get("images", ())],
            temperature=options.get("temperature"),
            max_tokens=options.get("num_predict"),
            signed=any(message.get("thinking") == THOUGHT for message in messages),
        )

    def whole(self, say):
        fields = {"content": say.text} | ({"thinking": THOUGHT} if say.thinks else {})
        return self._line(fields | ({"tool_calls": self._calls(say)} if say.calls else {}), say)

    def events(self, say):
        messages = [{"thinking": piece} for piece in pieces(THOUGHT * say.thinks)]
        messages += [{"content": piece} for piece in pieces(say.text)]
        messages += [{"tool_calls": [call]} for call in self._calls(say)]
        yield from (json.dumps(self._line(message, None)) + "\n" for message in messages)
        yield json.dumps(self._line({}, say)) + "\n"

    def _calls(self, say):
        return [{"function": {"name": name, "arguments": args}} for name, args in say.calls]

    def _line(self, fields, finished):
        message = {"role": "assistant", "content": "", **fields}
        line = {
            "model": self.model,
            "created_at": "2026-01-01T00:00:00Z",
            "message": message,
            "done": bool(finished),
        }
        if finished:
            line["done_reason"] = "length" if finished.cut_off else "stop"
            line |= {"prompt_eval_count": TOKENS_IN, "eval_count": TOKENS_OUT}
        return line
