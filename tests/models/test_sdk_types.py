"""Our requests, checked against the types in each provider's own SDK."""

import collections.abc
import json
import types
import typing

import pytest
import typing_extensions

from kernova_client import Attachment
from kernova_client.protocol.models import ModelSettings
from tests.support.providers.anthropic import Anthropic
from tests.support.providers.base import (
    Say,
    only,
)
from tests.support.providers.responses import Responses

PDF = Attachment("a.pdf", b"%PDF-1.4 x")
IMAGE = Attachment("cat.png", b"\x89PNG\r\n\x1a\n")
SETTINGS = {"top_p": 0.5, "stop": ["END"], "seed": 7, "tool_choice": "add", "parallel_tool_calls": False}


@pytest.fixture
def settings(server):
    return server.settings


def faults(value, hint, path="body"):
    """Where a value departs from an SDK's type. Unlike Pydantic, this reports unknown fields, and reads iterables."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return min((faults(value, each, path) for each in arguments), key=len)
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        return faults(value, arguments[0], path)
    if origin is typing.Literal:
        return [] if value in arguments else [f"{path} is {value!r}"] * 100
    if typing_extensions.is_typeddict(hint) and isinstance(value, dict):
        hints = typing.get_type_hints(hint, include_extras=True)
        needed = {name for name, each in hints.items() if typing.get_origin(each) is typing.Required}
        found = [
            f"{path}.{name} is missing or unknown" for name in (needed - {*value}) | ({*value} - {*hints})
        ]
        return found + [
            x for name in {*value} & {*hints} for x in faults(value[name], hints[name], f"{path}.{name}")
        ]
    is_sequence = (
        isinstance(origin, type) and issubclass(origin, collections.abc.Iterable) and len(arguments) == 1
    )
    if isinstance(value, list) and (is_sequence or "SequenceNotStr" in str(origin)):
        return [fault for n, each in enumerate(value) for fault in faults(each, arguments[0], f"{path}[{n}]")]
    plain = {float: (int, float), typing.Any: object}.get(hint, dict if origin is dict else hint)
    is_plain = isinstance(plain, type | tuple) and not typing_extensions.is_typeddict(hint)
    return [] if is_plain and isinstance(value, plain) else [f"{path} is no {hint}"] * 100


def sdk_type(server):
    if isinstance(server, Anthropic):
        from anthropic.types.beta.message_create_params import MessageCreateParamsStreaming as Params
    elif isinstance(server, Responses):
        from openai.types.responses.response_create_params import ResponseCreateParamsStreaming as Params
    else:
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming as Params
    return Params


@only("direct", "responses", "anthropic")
async def test_requests_fit_the_types_of_the_providers_sdk(app, server, added):
    options = {
        "temperature": 0.5,
        "max_tokens": 4000,
        "thinking_level": "minimal",
        "model_settings": ModelSettings(**SETTINGS),
    }
    server.script = [Say("Adding.", [("add", {"a": 1})]), Say("One."), Say("no"), Say('{"n": 1}')]
    [token async for token in app.stream("Add.", attachments=[IMAGE, PDF], thread_id="t", **options)]
    schema = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 0}}, "required": ["n"]}
    assert (await app.ask("As JSON.", thread_id="t", output=schema)).output == {"n": 1}
    assert "JVBERi0xLjQgeA==" in json.dumps(server.heard[0].body)
    assert "json_schema" in json.dumps(server.heard[-1].body)
    for heard in server.heard:
        assert set(faults(heard.body | {"stream": True}, sdk_type(server))) == set()
    assert faults(server.heard[0].body | {"made_up": 1}, sdk_type(server))
