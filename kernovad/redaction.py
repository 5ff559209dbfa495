"""Removing credentials from text that others will read: an error's message, or a listing of the settings."""

import re
from typing import Any

from kernova_client.protocol.base import Failure

HIDDEN = "<secret>"

_SECRET_WORD = (
    r"(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|signature|"
    r"(?:api|access|account|private|auth)[-_]?key)"
)
_SECRET_FLAG = re.compile(rf"--?(?:[\w-]*(?:{_SECRET_WORD}|key|auth)|pass|pat)", re.IGNORECASE)

# The first group of each is kept, and the rest of the match is hidden.
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # A URL's password, which may hold a raw `@` or `/`; or a token in place of its user.
        r"(://[^\s/:@]{0,256}:)(?!\d{1,5}(?:[/?]|\s|$))\S{1,512}(?=@[\w\[])",
        r"(https?://)[^\s/:@?]{1,512}(?=@)",
        r"([?&;](?:key|auth|sig|code|pass|appid|jwt|[\w.-]{1,40}[-_]key)=)[^\s&#\"']+",
        # `name=value`, as in a query, a DSN or an environment; and `"name": "value"`.
        rf"((?:{_SECRET_WORD}|(?-i:_KEY))\s?=\s?)(?:'[^']{{0,512}}'|\"[^\"]{{0,512}}\"|\{{[^}}]{{0,512}}\}}|[^\s&;\"']+)",
        rf"((?:{_SECRET_WORD}|authorization|cookie)\\?[\"']\s?:\s?b?\\?[\"'])[^\"']+",
        r"(\b(?:authorization|x-[\w-]{0,40}(?:key|token)|api-key): ?(?:(?:bearer|basic|token) )?)[^\s\"']+",
        r"(\bbearer )(?=[\w.~+/-]{0,64}\d)[\w.~+/=-]{8,}",
        # Services whose URLs hold the credential in their path.
        r"(/bot)\d{3,}:[\w-]+",
        r"(hooks\.slack\.com/\w+/|/api/webhooks/)[\w/-]+",
        # Keys with a well-known prefix.
        r"\b()(?-i:(?:sk|rk)[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_|knv_|whsec_|AIza|AKIA|SG\.|eyJ)[\w.-]{15,}[\w-]",
    )
]
_OPAQUE_SEGMENT = re.compile(r"(?<=/)(?=[\w=-]{0,256}\d)[\w=-]{24,}(?=[/?]|$)")


def redact(text: str) -> str:
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return text


def redact_value(value: Any) -> Any:
    """A JSON value, with every string in it redacted."""
    if isinstance(value, dict):
        return {name: redact_value(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [redact_value(each) for each in value]
    return redact(value) if isinstance(value, str) else value


def redact_failure(failure: Failure) -> Failure:
    return Failure(failure.code, redact(failure.message), redact_value(failure.data))


def redact_url(url: str) -> str:
    """For a URL that is known to be a service's own, where a long random part of the path is likely its key."""
    return (
        _OPAQUE_SEGMENT.sub(HIDDEN, redact(url)) if url.startswith(("http://", "https://")) else redact(url)
    )


def redact_arguments(arguments: list[str]) -> list[str]:
    """A command line, in which a flag such as `--token` says that its value is secret."""
    shown = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        flag, equals, _ = argument.partition("=")
        if _SECRET_FLAG.fullmatch(before) and not argument.startswith("--"):
            shown.append(HIDDEN)
        elif equals and _SECRET_FLAG.fullmatch(flag):
            shown.append(f"{flag}={HIDDEN}")
        else:
            shown.append(redact_url(argument))
    return shown
