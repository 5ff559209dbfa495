"""Finding the triggers that an event may fire, at a cost that does not grow with the number of the others."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from kernova_client.protocol.events import Event
from kernova_client.protocol.triggers import Trigger
from kernovad.automation.cron import tick_period
from kernovad.events import filters, log

_MAX_CACHED_TYPES = 4096

_Name = tuple[str, str]
"""A trigger's app and name."""
_ByOwner = dict[str | None, dict[_Name, int]]
_ByFilter = dict[str, dict[Hashable, _ByOwner]]
"""By one path of the filter and a value that it may have. A trigger with no such path is under "" and None."""


class TriggerIndex:
    def __init__(self) -> None:
        self.ticks: Counter[str] = Counter()
        """How many triggers listen for each event such as `schedule.5m`."""
        self.on_ticks_changed: list[Callable[[], object]] = []
        self._specs: dict[_Name, Trigger] = {}
        self._by_prefix: dict[str, dict[str, _ByFilter]] = {}
        """Patterns, by their text before the first `*`."""
        self._by_type: dict[str, list[_ByFilter]] = {}

    def __bool__(self) -> bool:
        return bool(self._specs)

    def add(self, id: int, spec: Trigger) -> None:
        name, pattern = (spec.app, spec.name), log.canonical(spec.event)
        self.remove(name)
        self._specs[name] = spec
        patterns = self._by_prefix.setdefault(pattern.partition("*")[0], {})
        if pattern not in patterns:
            self._by_type.clear()
        path, values = _indexed_filter(spec)
        by_value = patterns.setdefault(pattern, {}).setdefault(path, {})
        for value in values:
            by_value.setdefault(value, {}).setdefault(spec.owner, {})[name] = id
        self._count_tick(spec.event, 1)

    def remove(self, name: _Name) -> None:
        if (spec := self._specs.pop(name, None)) is None:
            return
        pattern, (path, values) = log.canonical(spec.event), _indexed_filter(spec)
        for value in values:
            _delete(self._by_prefix, [pattern.partition("*")[0], pattern, path, value, spec.owner, name])
        self._by_type.clear()
        self._count_tick(spec.event, -1)

    def names(self) -> list[_Name]:
        return list(self._specs)

    def has_type(self, type: str) -> bool:
        return bool(self._matching(type))

    def candidates(self, event: Event) -> Iterator[int]:
        """The ids of the triggers that match the event's type and owner, and one entry of their filters."""
        for by_filter in self._matching(event.type):
            for path, by_value in by_filter.items():
                by_owner = by_value.get(_key(filters.field(event.data, path)) if path else None, {})
                for owner in list(by_owner) if event.owner is None else (None, event.owner):
                    yield from by_owner.get(owner, {}).values()

    def _matching(self, type: str) -> list[_ByFilter]:
        if type not in self._by_type:
            if len(self._by_type) >= _MAX_CACHED_TYPES:
                self._by_type.clear()
            self._by_type[type] = [
                by_filter
                for length in range(len(type) + 1)
                for pattern, by_filter in self._by_prefix.get(type[:length], {}).items()
                if log.matches(pattern, type)
            ]
        return self._by_type[type]

    def _count_tick(self, pattern: str, change: int) -> None:
        if tick_period(pattern):
            self.ticks += Counter({pattern: change})
            for listener in self.on_ticks_changed:
                listener()


def _key(value: object) -> Hashable:
    return value if isinstance(value, str | int | float) else None


def _indexed_filter(spec: Trigger) -> tuple[str, set[Hashable]]:
    """One path of the filter, if possible not that of a flag, and the keys of the values that pass it."""
    for path, wanted in sorted(spec.filter.items(), key=lambda entry: isinstance(entry[1], bool)):
        if path:
            return path, {
                _key(each) for each in ([wanted, *wanted] if isinstance(wanted, list) else [wanted])
            }
    return "", {None}


def _delete(tree: dict[Any, Any], path: list[Any]) -> None:
    """Delete a leaf of nested dictionaries, and the branches that this leaves empty."""
    key, *rest = path
    if rest:
        _delete(tree[key], rest)
    if not (rest and tree[key]):
        del tree[key]
