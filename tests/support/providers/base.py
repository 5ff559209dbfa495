"""Servers on 127.0.0.1 that speak the wire formats of OpenAI, Anthropic, Gemini and Ollama.

Each refuses what the real one would, for the model that Kernova defaults to.
All take the same script, of `Say`s, and show each request as a `Heard`.
"""

import json
import re
from dataclasses import dataclass, field

import pytest
from aiohttp import web

KEY = "right-key-0123"
SIGNATURE = "c2lnbmF0dXJl"
THOUGHT = "Let me think about it."
TOKENS_IN, TOKENS_OUT = 1000, 200
TOKENS_CACHED, TOKENS_THOUGHT = 800, 50
"""Parts of those, where a server tells them apart."""


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)
    """Names with their arguments, as dictionaries or as raw text."""
    thinks: bool = False
    """It signs its reasoning, and demands the signature back with the calls' results."""
    cut_off: bool = False
    refuses: bool = False
    broken: bool = False
    """The stream stops before its end."""


@dataclass
class Heard:
    body: dict
    tools: list
    results: list
    images: list
    temperature: float | None
    max_tokens: int | None
    signed: bool
    headers: dict = field(default_factory=dict)


def only(*names):
    """Run a test with these values of the fixture `server`, and not with all."""
    return pytest.mark.parametrize("server", names, indirect=True)


class Refused(Exception):
    pass


def require(condition, rule):
    if not condition:
        raise Refused(rule)


def as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def pieces(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]


def event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


class Provider:
    """With its script used up, it answers with the tool results that it was sent, or else `ok`."""

    content_type = "text/event-stream"
    base = ""
    transport = None
    demands_signatures = True
    tool_name = r"[a-zA-Z0-9_-]{1,64}"

    keep_alive = ": keep-alive\n\n"

    def __init__(self, **attributes):
        self.script = []
        self.heard = []
        self.violations = []
        self.attempts = 0
        self._demands_signature = False
        vars(self).update(attributes)

    @property
    def settings(self):
        """Those of a daemon whose default model is this server's."""
        provider = {"base_url": self.url, "api_key": KEY} | (
            {"transport": self.transport} if self.transport else {}
        )
        return {
            "models": {"default": f"{self.name}/{self.model}"},
            "providers": {self.name: provider},
        }

    async def __aenter__(self):
        app = web.Application(client_max_size=2**27)
        app.router.add_route("*", "/{path:.*}", self.serve)
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}{self.base}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def serve(self, http):
        self.attempts += 1
        body = await http.json()
        if refusal := self.turn_away(http, body):
            return refusal
        try:
            heard = self.hear(http, body)
            require(all(re.fullmatch(self.tool_name, name) for name in heard.tools), "a bad tool name")
            require(len(set(heard.tools)) == len(heard.tools), "two tools of one name")
            require(heard.signed or not (heard.results and self._demands_signature), "a missing signature")
        except (Refused, LookupError, ValueError) as rule:
            self.violations.append(repr(rule))
            return self.error(400, repr(rule))
        heard.headers = http.headers
        self.heard.append(heard)
        say = self.script.pop(0) if self.script else Say(" | ".join(heard.results) or "ok")
        say = say(heard) if callable(say) else say
        if isinstance(say, web.StreamResponse):
            return say
        self._demands_signature = say.thinks and self.demands_signatures
        if not (body.get("stream") or "streamGenerateContent" in http.path):
            return web.json_response(self.whole(say))
        events = list(self.events(say))
        return web.Response(
            text="".join(events[: -self.closing_events] if say.broken else events),
            content_type=self.content_type,
        )

    def error(self, status, message, **headers):
        return web.json_response(self.error_body(status, message), status=status, headers=headers)
