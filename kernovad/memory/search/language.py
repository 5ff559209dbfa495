"""Whether a text is in a language other than English. This loads a small classifier, so call it off the loop."""

import functools
from collections.abc import Sequence
from typing import Any

_SAMPLE_CHARS = 500
# A name or a greeting looks a little like many languages, so one of them must stand far above English.
_MIN_ODDS = 50
_MIN_PROBABILITY = 0.3
_FOREIGN_SHARE = 0.1
# Filler text passes for Latin, and casual English for Nigerian Pidgin.
_AS_ENGLISH = ("en", "la", "pcm")


def is_foreign(text: str) -> bool:
    ranked = _classifier().rank(text[:_SAMPLE_CHARS])
    (language, probability), english = ranked[0], dict(ranked)["en"]
    return bool(language not in _AS_ENGLISH and probability >= max(_MIN_PROBABILITY, english * _MIN_ODDS))


def has_much_foreign(texts: Sequence[str]) -> bool:
    return sum(map(is_foreign, texts)) >= max(len(texts) * _FOREIGN_SHARE, 1)


@functools.cache
def _classifier() -> Any:
    from py3langid import langid

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
