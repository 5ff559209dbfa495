"""Estimating tokens with no tokenizer, since every model has its own."""

import string

_LETTERS = (string.ascii_letters + " ").encode()
_ASCII = bytes(range(128))


def count(text: str) -> int:
    """Four letters to a token; a token for each digit or sign; two bytes to a token in other scripts."""
    data = text.encode()
    others = data.translate(None, _LETTERS)
    foreign = len(others.translate(None, _ASCII))
    return (len(data) - len(others) + 3) // 4 + len(others) - foreign // 2
