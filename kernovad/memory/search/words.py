"""Preparing text for the full-text index, and turning a query into search terms."""

import re
import unicodedata

# Scripts that put no spaces between words. Each character is indexed alone, and a query asks for pairs.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
    "\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\U00020000-\U0003ffff\uac00-\ud7af"  # kana, Han, Hangul
)
_CHARACTER = re.compile(f"[{_UNSPACED}]")
_PIECE = re.compile(f"[{_UNSPACED}]+|[^\\s{_UNSPACED}]+")
_CONTRACTION = re.compile(r"['\u2019](?:s|re|ve|ll|d|m)\b|n['\u2019]t\b")
_LANGUAGE = re.compile(r"\b([a-z])(\+\+|#)")
_MAX_TERMS = 48

TOKENIZER = """tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\""""
"""The FTS5 option with which `entry_words` was made."""

_STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but by ca can could did
    do does doing during each for from had has have having he her here hers him his how i if in into is it its
    just me more most much my no nor not of on or other our out over own same shall she should so some such
    than that the their them then there these they this those through to too up us very was we were what when
    where which while who whom whose why will with wo would you your""".split()  # noqa: SIM905
)


def indexable(text: str) -> str:
    return _CHARACTER.sub(r" \g<0> ", _normal(text))


def terms(query: str) -> list[str]:
    """What to look for, each as a quoted FTS5 phrase, so that nothing in a query is ever syntax."""
    found: list[str] = []
    for piece in _PIECE.findall(_CONTRACTION.sub("", _normal(query))):
        if _CHARACTER.match(piece):
            found += [" ".join(piece[at : at + 2]) for at in range(max(len(piece) - 1, 1))]
            continue
        parts = "".join(each if unicodedata.category(each)[0] in "LNM" else " " for each in piece).split()
        found += parts
        if len(parts) > 1:
            # An identifier such as ERR_CONN_4012 counts again as a whole.
            found.append(" ".join(parts))
    meaningful = [term for term in found if term not in _STOP_WORDS] or found
    return [f'"{term}"' for term in dict.fromkeys(meaningful)][:_MAX_TERMS]


def _normal(text: str) -> str:
    """FTS5 would read C++, C# and C as one word."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _LANGUAGE.sub(lambda match: match[1] + ("sharp " if match[2] == "#" else "plusplus "), folded)
