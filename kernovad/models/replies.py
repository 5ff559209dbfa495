"""Only a whole reply is an answer. Every model call passes this check, whatever its transport or purpose."""

from kernova_client.errors import ModelError, ModelUnavailable
from kernova_client.protocol.models import EmptyReply, ModelRefused, ReplyTruncated
from kernovad.kinds import preview
from kernovad.models.request import ModelReply, ModelRequest

_SYNONYMS = {
    **dict.fromkeys(("max_tokens", "max_output_tokens", "model_length"), "length"),
    **dict.fromkeys(
        ("refusal", "safety", "recitation", "prohibited_content", "blocklist", "spii", "sensitive"),
        "content_filter",
    ),
    **dict.fromkeys(
        ("abort", "insufficient_system_resource", "network_error", "malformed_function_call"), "error"
    ),
}


def normalized_finish_reason(reason: str | None) -> str | None:
    """The word that Chat Completions has for it, where a server has its own."""
    return reason and _SYNONYMS.get(reason.lower(), reason.lower())


def error_in(reply: ModelReply, request: ModelRequest) -> ModelError | None:
    """A reply that was cut off among its calls passes: they do not run, and the model is told why."""
    model, text, calls = reply.model, reply.message.content, reply.message.tool_calls
    is_blank = not text or text.isspace()
    if reply.finish_reason == "content_filter":
        quoted = "" if is_blank else f" It said: {preview(text)}"
        return ModelRefused(
            f"{model} refused to answer, or its provider's filter stopped it.{quoted}", text=text
        )
    if reply.finish_reason == "error":
        return ModelUnavailable(f"The server of {model} failed in the middle of its reply.")
    if calls:
        return None
    if reply.finish_reason == "length" and is_blank:
        return ReplyTruncated(
            f"{model} reached its token limit before it began to answer. Raise `max_tokens`, which counts thinking "
            "too, or lower `thinking_level`.",
            text="",
        )
    if reply.finish_reason == "length" and not request.allow_partial:
        return ReplyTruncated(
            f"The reply of {model} was cut off at its token limit. Raise `max_tokens`, or accept what came with "
            "`allow_partial=True`.",
            text=text,
        )
    return (
        EmptyReply(f"{model} replied with no text and no tool call. Ask again, or choose another `model`.")
        if is_blank
        else None
    )
