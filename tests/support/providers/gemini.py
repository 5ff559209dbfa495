import json
import re

from tests.support.providers.base import (
    KEY,
    SIGNATURE,
    TOKENS_IN,
    TOKENS_OUT,
    Heard,
    Provider,
    pieces,
    require,
)


class Gemini(Provider):
    name, model, base, closing_events = "gemini", "gemini-3.8-flash", "/v1beta", 1
    tool_name = r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,63}"
    too_long = "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576)."

    def error_body(self, status, message):
        kinds = {404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
        return {
            "error": {"code": status, "message": message, "status": kinds.get(status, "INVALID_ARGUMENT")}
        }

    def turn_away(self, http, body):
        if http.headers.get("x-goog-api-key", http.query.get("key")) != KEY:
            return self.error(400, "API key not valid. Please pass a valid API key.")
        if not http.path.startswith(f"/v1beta/models/{self.model}:"):
            return self.error(404, f"{http.path} is not found for API version v1beta.")
        return None

    def hear(self, http, body):
        # The API takes field names in either case.
        def field(table, name):
            return table.get(name) or table.get(re.sub("_(.)", lambda match: match[1].upper(), name))

        def having(parts, name):
            return [field(part, name) for part in parts if field(part, name)]

        parts, unanswered = [], []
        for content in body["contents"]:
            require(content.get("role", "user") in ("user", "model"), "a wrong role")
            answered = [response["name"] for response in having(content["parts"], "function_response")]
            require(answered == unanswered, "responses that do not follow their calls")
            unanswered = [call["name"] for call in having(content["parts"], "function_call")]
            parts += content["parts"]
        config = field(body, "generation_config") or {}
        return Heard(
            body,
            tools=[
                each["name"]
                for tool in body.get("tools", ())
                for each in field(tool, "function_declarations")
            ],
            results=[str(*each["response"].values()) for each in having(parts, "function_response")],
            images=[each["data"] for each in having(parts, "inline_data")],
            temperature=config.get("temperature"),
            max_tokens=field(config, "max_output_tokens"),
            signed=SIGNATURE in having((p for p in parts if field(p, "function_call")), "thought_signature"),
        )

    def whole(self, say):
        return self._response([{"text": say.text}] * bool(say.text) + self._calls(say), say)

    def events(self, say):
        for part in [{"text": piece} for piece in pieces(say.text)] + self._calls(say):
            yield f"data: {json.dumps(self._response([part], None))}\r\n\r\n"
        yield f"data: {json.dumps(self._response([{'text': ''}], say))}\r\n\r\n"

    def _calls(self, say):
        calls = [{"functionCall": {"name": name, "args": args}} for name, args in say.calls]
        if say.thinks:
            calls[0]["thoughtSignature"] = SIGNATURE
        return calls

    def _response(self, parts, finished):
        candidate, usage = {"content": {"role": "model", "parts": parts}, "index": 0}, {}
        if finished:
            reason = "SAFETY" if finished.refuses else "MAX_TOKENS" if finished.cut_off else "STOP"
            candidate["finishReason"] = reason
            usage = {"candidatesTokenCount": TOKENS_OUT}
        usage |= {"promptTokenCount": TOKENS_IN, "totalTokenCount": TOKENS_IN + sum(usage.values())}
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": self.model}
