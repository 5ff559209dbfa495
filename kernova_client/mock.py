"""A model for users' tests: it needs no network, and records what it is asked."""

import itertools
import re
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from typing import Any

from kernova_client._functions import call_function
from kernova_client.errors import InvalidParams, ModelError
from kernova_client.protocol.models import ProviderReply, ProviderRequest
from kernova_client.providers import as_reply

Reply = str | Mapping[str, Any] | ProviderReply | Callable[[ProviderRequest], Any]
Replies = Reply | Sequence[Reply]

_WORD = re.compile(r"\s*\S+|\s+")


class MockModel:
    id = "mock"
    default_model = "model"
    _is_mock = True

    def __init__(self, response: Replies | None, handlers: Mapping[Any, Replies]) -> None:
        self.calls: list[ProviderRequest] = []
        """Every request so far, oldest first."""
        self.script(response, handlers)

    def script(self, response: Replies | None = None, handlers: Mapping[Any, Replies] | None = None) -> None:
        """Replace the replies. The arguments are those of `mock_model`."""
        handlers = handlers or {}
        self._scripts = [(_compiled(pattern), _script(replies)) for pattern, replies in handlers.items()]
        if response is not None or not handlers:
            self._scripts.append((re.compile(""), _script("ok" if response is None else response)))

    async def complete(self, request: ProviderRequest) -> AsyncIterator[str | ProviderReply]:
        self.calls.append(request)
        last_message = next(
            (message.content for message in reversed(request.messages) if message.role == "user"), ""
        )
        script = next((script for pattern, script in self._scripts if pattern.search(last_message)), None)
        if script is None:
            raise ModelError(
                f"No handler of the mock matches {last_message[:200]!r}. Add one, or give it a `response`."
            )
        given = next(script)
        reply = as_reply(await call_function(given, request) if callable(given) else given)
        for word in _WORD.findall(reply.text) if request.stream else ():
            yield word
        yield reply


def mock_model(response: Replies | None = None, handlers: Mapping[Any, Replies] | None = None) -> MockModel:
    """A scripted model, accepted wherever a model is.

    The first handler whose regular expression is found in the last user message replies, or else `response`.
    A reply is text, `{text, tool_calls, usage}`, or a function of the request that gives either.
    A list of replies is used in order, one for each call, and then starts again.
    """
    return MockModel(response, handlers or {})


def _compiled(pattern: str | re.Pattern[str]) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise InvalidParams(f"{pattern!r} is not a regular expression: {error}.", field="handlers") from None


def _script(replies: Replies) -> Iterator[Reply]:
    listed = replies if isinstance(replies, list | tuple) else [replies]
    if not listed:
        raise InvalidParams("A mock's list of replies is empty.")
    return itertools.cycle([reply if callable(reply) else as_reply(reply) for reply in listed])
