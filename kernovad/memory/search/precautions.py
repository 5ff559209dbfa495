"""Facts that must come up with a kind of request, though they resemble no such request.

To a small embedder, "allergic to peanuts" is no nearer to "order me some food" than a birthday is. But it can tell that
one is about an allergy and the other about food. So the link is given here, by examples of each side.
"""

from typing import NamedTuple


class Precaution(NamedTuple):
    requests: tuple[str, ...]
    facts: tuple[str, ...]


PRECAUTIONS = (
    Precaution(
        (
            "Order some food.",
            "Cook a meal for dinner.",
            "Bake a cake, or make a snack.",
            "Buy groceries to eat.",
        ),
        ("I have a food allergy.", "I am intolerant to gluten or dairy.", "I do not eat meat."),
    ),
    Precaution(
        ("What medicine should I take?", "Pills for pain or a cold."),
        ("I am allergic to it.", "I take daily medication for a chronic illness."),
    ),
)
EXAMPLES = [text for each in PRECAUTIONS for text in (*each.requests, *each.facts)]
