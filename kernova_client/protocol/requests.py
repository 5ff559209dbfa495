"""The options of a request to an agent. Every way to start a turn takes this one struct, and passes it on whole."""

from typing import Any, Literal

from kernova_client.protocol.agents import MaxTokens, Temperature
from kernova_client.protocol.base import Name, Starting, Timeout
from kernova_client.protocol.messages import Attachments
from kernova_client.protocol.models import ModelRef, ModelSettings, ThinkingLevel

IntentType = Literal["query", "action", "observation"]


class RequestOptions(Starting, kw_only=True):
    agent: Name | None = None
    type: IntentType = "query"
    thread_id: Name | None = None
    instructions: str | None = None
    """Added to the agent's own, for this run."""
    model: ModelRef | None = None
    temperature: Temperature | None = None
    max_tokens: MaxTokens | None = None
    thinking_level: ThinkingLevel | None = None
    model_settings: ModelSettings | None = None
    """Each that is given replaces the agent's."""
    allow_partial: bool | None = None
    """Accept an answer that was cut off at a token limit. The result's `finishReason` is then `length`."""
    output: dict[str, Any] | None = None
    """A JSON Schema for the answer, in place of the agent's own."""
    metadata: dict[str, Any] = {}
    timeout_ms: Timeout | None = None
    dry_run: bool = False
    trace: bool = False
    """Put each model call's details in the run's feed. It is always on for `submit`, `run` and `send`."""


class Request(RequestOptions, kw_only=True):
    """The options, with what the daemon turns into something else when it accepts a request."""

    attachments: Attachments = []
    middleware: bool = False
    """Put each model and tool call through this connection's `middleware` handler, named by the run's id."""
    max_output_tokens: MaxTokens | None = None
    """Another name for `maxTokens`."""


class ChannelRequestOptions(RequestOptions, kw_only=True):
    """The options for the run that answers a channel's message. The message decides the rest."""

    def __post_init__(self) -> None:
        for name in ("owner", "key", "run_id", "parent"):
            if getattr(self, name) is not None:
                raise ValueError(f"The message decides `{name}`, so leave it out")
