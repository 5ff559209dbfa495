from itertools import islice

from kernovad.causes import causes


def test_a_circle_of_causes_is_walked_once():
    outer, inner = ValueError("outer"), OSError("inner")
    outer.__cause__, inner.__context__ = inner, outer
    assert list(islice(causes(outer), 5)) == [outer, inner]
