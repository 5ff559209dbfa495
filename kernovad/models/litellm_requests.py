"""Has litellm write a request for Anthropic's Messages or OpenAI's Responses, which the direct transport sends.

Only litellm's translation classes are used. `tests/models/test_requests.py` compares what they write with what
`litellm.acompletion` sends, and so fails if a release changes them.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import msgspec

from kernova_client.errors import ModelError
from kernovad.models import errors, model_info
from kernovad.models.anthropic_format import restore_blocks
from kernovad.models.chat_format import extra_body, request_body
from kernovad.models.endpoint import Endpoint
from kernovad.models.litellm_transport import litellm
from kernovad.models.reader import Json
from kernovad.models.request import ModelRequest

# isort: split
# These come last, because the module above prepares litellm's import.
from litellm.completion_extras.litellm_responses_transformation.transformation import (
    LiteLLMResponsesTransformationHandler,
)
from litellm.types.router import GenericLiteLLMParams

_CACHED = {"type": "ephemeral"}

_anthropic = litellm.AnthropicConfig()
_responses = litellm.OpenAIResponsesAPIConfig()
_chat_to_responses: Any = LiteLLMResponsesTransformationHandler()
_RESPONSES_OPTIONS = GenericLiteLLMParams(drop_params=True)


def messages_request(endpoint: Endpoint, request: ModelRequest) -> tuple[Json, dict[str, str]]:
    """The body and the headers. It always asks for a stream, as Anthropic advises for replies that may be long."""
    name, messages, options = _chat_parts(request, stream=True)
    response_format = options.pop("response_format", None)
    with _reporting_faults(endpoint, request):
        params = _anthropic.map_openai_params(options, {}, name, True) | {"cache_control": _CACHED}
        if model_info.about(request.model).get("thinking_always_on"):
            # If the prompt has changed after all, it is better to lose old thoughts than the thread.
            binding = {"prefix_mismatch_behavior": "drop_block"}
            params["thinking"] = {"type": "adaptive", "display": "summarized", "block_binding": binding}
        # A schema that Anthropic cannot enforce, such as a map, is left to the prompt, and the answer is checked.
        if response_format and _can_enforce(name, response_format["json_schema"]["schema"]):
            format = _anthropic.map_response_format_to_anthropic_output_format(response_format)
            params["output_config"] = params.get("output_config", {}) | {"format": format}
        headers = _anthropic.validate_environment(
            headers=dict(endpoint.headers),
            model=name,
            messages=messages,
            optional_params=params,
            litellm_params={},
            # Given no key, litellm would take whichever it finds in the environment.
            api_key=endpoint.api_key.reveal() if endpoint.api_key else "none",
        )
        body = _anthropic.transform_request(name, messages, params, {"drop_params": True}, headers)
        restore_blocks(body["messages"], request.messages)
    # The marker above caches a conversation. This one caches what all of an agent's conversations begin with.
    if shared := body.get("system") or body.get("tools"):
        shared[-1]["cache_control"] = _CACHED
    return body | extra_body(request), headers


def responses_request(endpoint: Endpoint, request: ModelRequest, *, stream: bool) -> Json:
    name, messages, options = _chat_parts(request, stream=stream)
    info = model_info.about(request.model)
    for tool in options.get("tools", ()):
        # Left unset, it lets OpenAI make every optional argument a required one.
        tool["function"]["strict"] = False
    if messages[0]["role"] == "system" and info.get("supports_prompt_cache_breakpoint"):
        marked = {
            "type": "text",
            "text": messages[0]["content"],
            "prompt_cache_breakpoint": {"mode": "explicit"},
        }
        messages[0]["content"] = [marked]
    options["store"] = False
    if info.get("supports_reasoning") or not info:
        options["include"] = ["reasoning.encrypted_content"]
    with _reporting_faults(endpoint, request):
        settings = {"drop_params": True, "custom_llm_provider": "openai"}
        bridged = _chat_to_responses.transform_request(name, messages, options, settings, {}, None)
        known = set(_responses.get_supported_openai_params(name)) - {"model", "input"}
        params = _responses.map_openai_params(
            {key: bridged[key] for key in bridged if key in known}, name, True
        )
        body: Json = _responses.transform_responses_api_request(
            name, bridged["input"], params, _RESPONSES_OPTIONS, {}
        )
    for item in body["input"]:
        # By OpenAI's types, an assistant's parts belong only in an item that has an id and a status.
        if item.get("role") == "assistant":
            item["content"] = "".join(part.get("text", "") for part in item["content"])
    if request.on_reasoning and info.get("supports_reasoning"):
        body["reasoning"] = body.get("reasoning", {}) | {"summary": "auto"}
    return body | extra_body(request)


def _chat_parts(request: ModelRequest, *, stream: bool) -> tuple[str, list[Any], Json]:
    # A copy, since litellm changes the schemas that it is given.
    options: Json = msgspec.to_builtins(request_body(request, stream=stream))
    options.pop("stream_options", None)
    return options.pop("model"), options.pop("messages"), options


def _can_enforce(name: str, schema: Json) -> bool:
    return (
        _anthropic.uses_native_structured_output(name) and _anthropic.native_output_schema(schema) is not None
    )


@contextlib.contextmanager
def _reporting_faults(endpoint: Endpoint, request: ModelRequest) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = errors.explanation(endpoint, str(error))
        raise ModelError(f"The request cannot be written for {request.model}: {cause}.", status=400) from None
