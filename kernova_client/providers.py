"""An app's own model providers: one written in Python, or a hosted one with its own key."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import msgspec

from kernova_client._json import camel_keys, to_json
from kernova_client.errors import InvalidParams
from kernova_client.protocol.models import ModelRef, ProviderReply, ProviderRequest


@runtime_checkable
class ModelProvider(Protocol):
    """Serves the models `<id>/...` from this process. It may also have `default_model` and `context_size`."""

    id: str

    def complete(self, request: ProviderRequest, /) -> Any:
        """Give text, a `ProviderReply` or a dictionary of its fields. May be plain or async.

        To stream, be a generator of text, which may end with a reply that holds tool calls or usage.
        Raise `ModelUnavailable` to be retried.
        """


@dataclass(frozen=True)
class HostedModel:
    """A hosted model that carries its own key."""

    provider: str
    model: str
    api_key: str | None = field(repr=False)
    max_retries: int | None


Model = ModelRef | Mapping[str, Any] | ModelProvider | HostedModel
"""Whatever is accepted where a model is."""


def google(
    model_id: str, *, api_key: str | None = None, retry: int | Mapping[str, int] | None = None
) -> HostedModel:
    """A Gemini model. With no key, the daemon reads `GEMINI_API_KEY`, then `GOOGLE_API_KEY`.

    `retry` is a number of retries, or `{"max_retries": n}`.
    """
    if isinstance(retry, Mapping):
        if unknown := retry.keys() - {"max_retries"}:
            raise InvalidParams(f"`retry` takes only max_retries, and not {min(unknown)}.", field="retry")
        retry = retry.get("max_retries")
    return HostedModel("gemini", model_id, api_key, retry)


def as_reply(given: object) -> ProviderReply:
    if isinstance(given, str):
        return ProviderReply(text=given)
    fields = to_json(given)
    if isinstance(fields, dict):
        fields = camel_keys(fields)
        if isinstance(fields.get("usage"), dict):
            fields["usage"] = camel_keys(fields["usage"])
    try:
        return msgspec.convert(fields, ProviderReply)
    except msgspec.ValidationError as error:
        raise InvalidParams(f"A reply is text or {{text, tool_calls, usage}}: {error}.") from None
