"""From a server's refusal to an error that names the cause and the setting to change."""

import email.utils
import re
import time

from kernova_client.errors import ModelAuthError, ModelError, ModelUnavailable
from kernova_client.protocol.models import ContextTooLong, ModelNotFound
from kernovad.kinds import preview
from kernovad.models.endpoint import Endpoint

# Each of these comes as a plain 400 from some provider, so only the words tell them apart.
_BAD_KEY = re.compile(r"api.key.(not.valid|invalid|expired)|(invalid|incorrect|missing).{0,12}api.key", re.I)
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown) model|model\b.{0,80}(not found|not exist)", re.I)
_TOO_LONG = re.compile(
    r"context.(length|window|size)|(prompt|input) is too long|input token count|maximum prompt length", re.I
)
_ERROR_TEXT = re.compile(r"""["'](?:message|error)["']:\s*(["'])((?:\\.|(?!\1).)+)\1""")
_PASSING = (408, 409, 429)
_READ_CHARS = 10_000


def explanation(endpoint: Endpoint, body: str) -> str:
    """The message in an error's body, which litellm may have wrapped in words of its own."""
    body = " ".join(endpoint.redact(body)[:_READ_CHARS].split())
    found = _ERROR_TEXT.search(body)
    return preview(found[2] if found else body).rstrip(".")


def refusal(endpoint: Endpoint, model: str, status: int, body: str, retry_after: str | None) -> ModelError:
    said = f"{endpoint} answered {status}: {explanation(endpoint, body)}."
    body = body[:_READ_CHARS]
    if status in (401, 403) or (status != 429 and _BAD_KEY.search(body)):
        return ModelAuthError(f"{said} {endpoint.key_advice}", status=status)
    if status in _PASSING or status >= 500:
        return ModelUnavailable(said, status=status, retryAfterMs=_retry_after_ms(retry_after))
    if status == 413 or _TOO_LONG.search(body):
        return too_long(model, said)
    if status == 404 or _NO_MODEL.search(body):
        advice = f"Check the name `{model}` in `model=`, models.default or KERNOVA_MODEL"
        if endpoint.provider == "ollama":
            advice += f", or run `ollama pull {model.partition('/')[2]}`"
        elif endpoint.base_url:
            advice += f", and providers.{endpoint.provider}.base_url"
        return ModelNotFound(f"{said} {advice}.", status=status)
    return ModelError(said, status=status)


def too_long(model: str, said: str) -> ContextTooLong:
    room = "raise models.local.context_size" if model.startswith("local/") else "choose a larger `model`"
    return ContextTooLong(
        f"The request is too long for {model}. {said} Shorten the goal or the instructions, lower "
        f"limits.tool_result_chars or `max_tokens`, or {room}."
    )


def unreachable(endpoint: Endpoint, cause: str) -> ModelUnavailable:
    return ModelUnavailable(
        f"No reply from the model server at {endpoint}: {explanation(endpoint, cause)}. Is it up?"
    )


def broken_off(endpoint: Endpoint) -> ModelUnavailable:
    return ModelUnavailable(f"The reply from {endpoint} stopped halfway.")


def _retry_after_ms(header: str | None) -> int | None:
    """`Retry-After` is either seconds or a date."""
    if header is None:
        return None
    try:
        return max(0, round(float(header) * 1000))
    except (ValueError, OverflowError):
        date = email.utils.parsedate_tz(header)
        return max(0, round((email.utils.mktime_tz(date) - time.time()) * 1000)) if date else None
