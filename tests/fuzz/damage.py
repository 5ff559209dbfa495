"""Ways to spoil a message, as a value or as bytes."""

import itertools

_ODD_VALUES = [
    *(None, True, False, 0, -1, 1.5, 2**31, 2**63 - 1, 2**63, -(2**63) - 1, 10**30, 10**400, 1e308),
    *(
        "",
        " ",
        "\0",
        "7",
        "inf",
        "東京",
        "\u2028",
        "x" * 600,
        [],
        {},
        [[]],
        [None],
        ["x"],
        {"": {}},
        {"text": 1},
    ),
]
_ODD_BYTES = [
    *(
        b"\n",
        b"\r",
        b"\0",
        b"\xff",
        b"\xc3",
        b"\xef\xbb\xbf",
        b"\\",
        b"\\ud800",
        b'"',
        b",",
        b":",
        b"[",
        b"}",
    ),
    *(b"NaN", b"1e999", b"-", b"null", b"[" * 200, b"data:", b"[DONE]"),
]


def spoil_value(chance, value):
    """A copy with one part replaced or left out."""
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.1:
        return chance.choice(_ODD_VALUES)
    copy, at = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del copy[at]
    else:
        copy[at] = spoil_value(chance, value[at])
    return copy


def every_spoiling(value):
    """Each part in turn replaced by each odd value."""
    yield from _ODD_VALUES
    for at in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for spoilt in every_spoiling(value[at]):
            copy = value.copy()
            copy[at] = spoilt
            yield copy


def spoil_bytes(chance, data):
    start = chance.randrange(len(data) + 1)
    end = start + chance.choice([0, 0, 1, 1, 5, len(data)])
    middle = chance.choice([b"", chance.randbytes(1), chance.choice(_ODD_BYTES), data[start:end] * 2])
    return data[:start] + middle + data[end:]


def pieces(chance, whole, most):
    """`whole`, cut anywhere."""
    cuts = sorted(chance.randrange(len(whole) + 1) for _ in range(chance.randrange(most)))
    return [whole[start:end] for start, end in itertools.pairwise([0, *cuts, len(whole)]) if start < end]
