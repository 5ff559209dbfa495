"""The index finds every trigger that a plain search would."""

import random
from fnmatch import fnmatchcase

from kernova_client.protocol.events import Event
from kernova_client.protocol.rules import Target
from kernova_client.protocol.triggers import Trigger
from kernovad.automation.trigger_index import TriggerIndex
from kernovad.automation.triggers import _wants

VALUES = ["a", "b", 1, 1.0, True, None, ["a", 1], {"x": 1}]


def test_it_agrees_with_a_plain_search_as_triggers_come_and_go():
    chance, index, live, matched = random.Random(1), TriggerIndex(), {}, 0

    def text(letters):
        return "".join(chance.choices(letters, k=chance.randint(1, 4)))

    def fields():
        return {path: chance.choice(VALUES) for path in chance.sample("xy", chance.randint(0, 2))}

    for _ in range(2000):
        id, owner = chance.randrange(60), chance.choice([None, "ann", "bob"])
        if chance.random() < 0.2:
            index.remove(("app", str(id)))
            live.pop(id, None)
        else:
            target = Target("ask", None)
            live[id] = Trigger(
                name=str(id), app="app", owner=owner, target=target, event=text("ab*"), filter=fields()
            )
            index.add(id, live[id])
        event = Event(1, text("ab"), None, fields(), None, owner, None)
        expected = {
            id for id, spec in live.items() if fnmatchcase(event.type, spec.event) and _wants(spec, event)
        }
        assert {id for id in index.candidates(event) if _wants(live[id], event)} == expected
        matched += len(expected)
    assert matched > 1000
