"""Turns a server's error into one of ours, which names the cause and the setting to change."""

import email.utils
import json
import re
import time
from collections.abc import Mapping

from kernova_client.errors import ModelAuthError, ModelError, ModelUnavailable
from kernova_client.protocol.models import ContextTooLong, ModelNotFound, ModelRefused
from kernovad.kinds import preview
from kernovad.models.endpoint import Endpoint

NO_CREDIT = "no_credit"
"""The `data.reason` of a `ModelUnavailable` that waiting will not fix."""

MAX_BODY_CHARS = 10_000

# Each of these comes as a plain 400 from some provider, so only the words tell them apart.
_BAD_KEY = re.compile(r"api.key.(not.valid|invalid|expired)|(invalid|incorrect|missing).{0,12}api.key", re.I)
_NO_CREDIT = re.compile(
    r"insufficient.(quota|balance|credits)|credit.balance|billing_(error|hard_limit|not_active)"
    r"|specified (workspace )?API usage limits|used all available credits",
    re.I,
)
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown) model|model\b.{0,80}(not found|not exist)", re.I)
_TOO_LONG = re.compile(
    r"context.(length|window|size|limit)|(prompt|input) is too long|input token count|maximum prompt length"
    r"|maximum model length|reduce the length of the messages|input tokens exceed",
    re.I,
)
_FILTERED = re.compile(
    r"content_(filter|policy_violation)|content (filtering|management) policy|invalid_prompt"
)
_BAD_REASONING = re.compile(r"signature|encrypted.content|thinking.{0,30}block", re.I)
_BAD_GENERATION = "tool_use_failed"

_CONTEXT_LIMIT = re.compile(
    r"(?:(?:context|prompt|model) (?:length|size|window) (?:is|of)(?: only)? "
    r"|(?:allowed|context size|context length) \("
    r"|n_ctx\W{1,4}|configured limit of |\d > |\d tokens > )(\d[\d,]{2,11})|(\d{3,9}) maximum context length",
    re.I,
)
_RETRY_DELAY = re.compile(r"retryDelay\W{1,8}(\d{1,9}(?:\.\d+)?)s")
_ERROR_TEXT = re.compile(r"""["'](?:message|error)["']:\s*(["'])((?:\\.|(?!\1).)+)\1""")
_TRANSIENT_STATUSES = (408, 409, 429)
_STATUS_OF_TYPE = {"invalid_request_error": 400, "authentication_error": 401, "rate_limit_error": 429}


def explanation(endpoint: Endpoint, body: str) -> str:
    """The message in an error's body, which litellm may have wrapped in words of its own."""
    body = " ".join(endpoint.redact(body)[:MAX_BODY_CHARS].split())
    found = _ERROR_TEXT.search(body)
    return preview(found[2] if found else body).rstrip(".").encode(errors="replace").decode()


def from_response(
    endpoint: Endpoint, model: str, status: int, body: str, headers: Mapping[str, str]
) -> ModelError:
    summary = f"{endpoint} answered {status}: {explanation(endpoint, body)}."
    return _classified(endpoint, model, status, body[:MAX_BODY_CHARS], summary, headers)


def from_event(endpoint: Endpoint, model: str, error: object) -> ModelError:
    """For an error that comes in a stream or a body, after a status of 200."""
    fields = error if isinstance(error, dict) else {}
    codes = (fields.get("status_code"), fields.get("code"), _STATUS_OF_TYPE.get(str(fields.get("type"))))
    status = next((code for code in codes if isinstance(code, int) and 400 <= code < 600), 500)
    body = json.dumps(error, ensure_ascii=False)
    summary = f"{endpoint} sent an error: {explanation(endpoint, body)}."
    return _classified(endpoint, model, status, body[:MAX_BODY_CHARS], summary, {})


def _classified(
    endpoint: Endpoint, model: str, status: int, body: str, summary: str, headers: Mapping[str, str]
) -> ModelError:
    if status == 402 or _NO_CREDIT.search(body):
        return ModelUnavailable(
            f"The account with `{endpoint.provider}` has no credit left. {summary} "
            "Add credit, or set models.fallbacks.",
            status=status,
            reason=NO_CREDIT,
        )
    if status in (401, 403) or (status != 429 and _BAD_KEY.search(body)):
        return ModelAuthError(f"{summary} {endpoint.key_advice}", status=status)
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(body)):
        return too_long(model, summary, context_limit(body))
    if status in (400, 500) and _FILTERED.search(body):
        return ModelRefused(f"The provider's filter refused the request. {summary}", status=status)
    if status in _TRANSIENT_STATUSES or status >= 500 or _BAD_GENERATION in body:
        return ModelUnavailable(summary, status=status, retryAfterMs=_retry_after_ms(headers, body))
    if status == 404 or _NO_MODEL.search(body):
        advice = f"Check the name `{model}` in `model=`, models.default or KERNOVA_MODEL"
        if endpoint.provider == "ollama":
            advice += f", or run `ollama pull {model.partition('/')[2]}`"
        elif endpoint.base_url:
            advice += f", and providers.{endpoint.provider}.base_url"
        return ModelNotFound(f"{summary} {advice}.", status=status)
    return ModelError(summary, status=status)


def is_bad_request(error: ModelError) -> bool:
    """Whether the server refused what the request held. The subclasses name other causes, such as a wrong key."""
    return type(error) is ModelError and "status" in error.data


def is_about_reasoning(error: ModelError) -> bool:
    """Whether the server would not take back its earlier reasoning, as after a change of account or of the prompt."""
    return is_bad_request(error) and bool(_BAD_REASONING.search(error.message))


def is_missing_route(error: ModelError) -> bool:
    return error.data.get("status") in (404, 405, 501) and not _NO_MODEL.search(
        error.message.partition(" Check ")[0]
    )


def context_limit(body: str) -> int | None:
    """The context's size in tokens, if the server's error names it."""
    found = _CONTEXT_LIMIT.search(body[:MAX_BODY_CHARS])
    return (int((found[1] or found[2]).replace(",", "")) or None) if found else None


def too_long(model: str, summary: str, limit: int | None) -> ContextTooLong:
    room = "raise models.local.context_size" if model.startswith("local/") else "choose a larger `model`"
    return ContextTooLong(
        f"The request is too long for {model}. {summary} Shorten the goal or the instructions, lower "
        f"limits.tool_result_chars or `max_tokens`, or {room}.",
        **{"limit": limit} if limit else {},
    )


def unreachable(endpoint: Endpoint, cause: str) -> ModelUnavailable:
    route = f" through the proxy {endpoint.redact(endpoint.proxy)}" if endpoint.proxy else ""
    return ModelUnavailable(
        f"No reply from the model server at {endpoint}{route}: {explanation(endpoint, cause)}. Is it up?"
    )


def broken_off(endpoint: Endpoint) -> ModelUnavailable:
    return ModelUnavailable(f"The reply from {endpoint} stopped halfway.")


def _retry_after_ms(headers: Mapping[str, str], body: str) -> int | None:
    """`Retry-After` is either seconds or a date. Gemini gives its delay in the body."""
    delay = headers.get("retry-after") or next(iter(_RETRY_DELAY.findall(body)), None)
    if delay is None:
        return None
    try:
        return min(max(0, round(float(delay) * 1000)), 10**12)
    except (ValueError, OverflowError):
        date = email.utils.parsedate_tz(delay)
        is_real = date and 1970 <= date[0] <= 9999
        return max(0, round((email.utils.mktime_tz(date) - time.time()) * 1000)) if date and is_real else None
