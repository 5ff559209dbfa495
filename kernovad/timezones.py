"""Time zones: an owner's own, or else the setting `timezone`, or else the machine's."""

import contextlib
import functools
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from kernova_client.errors import InvalidParams
from kernovad.auth import OWNER_REMOVED, ensure_owner
from kernovad.config.settings import is_timezone
from kernovad.config.zone_names import zone_name
from kernovad.store import Store, Tx


class Timezones:
    def __init__(self, store: Store, default: str | None) -> None:
        self._default = default
        # Every ask needs its owner's zone, so they are kept in memory.
        self._of_owners: dict[str, str | None] = dict(
            store.reader.all("SELECT id, timezone FROM owners WHERE timezone IS NOT NULL")
        )
        store.listen(OWNER_REMOVED, self._owner_removed)

    def chosen(self, owner: str | None) -> str | None:
        """The zone that has been set for this owner or for the daemon, if any."""
        return self._of_owners.get(owner or "") or self._default

    def name_of(self, owner: str, speaker: str | None = None) -> str:
        """An IANA name. On a machine whose zone has no name, it is the present offset, such as `+0100`.

        An owner that has no zone, such as a room, takes that of the person who is speaking.
        """
        chosen = self._of_owners.get(owner) or self.chosen(speaker)
        return chosen or _machine_zone() or f"{datetime.now().astimezone():%z}"

    def adopt(self, tx: Tx, owner: str, name: str) -> None:
        """Take a chat service's word for the zone of an owner who has none."""
        if not self._of_owners.get(owner) and is_timezone(name):
            self.set(tx, owner, name)

    def set(self, tx: Tx, owner: str, name: str | None) -> None:
        name = name and zone_name(name)
        if name is not None and not is_timezone(name):
            raise InvalidParams(
                f"There is no time zone `{name}`. Give an IANA name, such as `Europe/Paris`.",
                field="timezone",
            )
        ensure_owner(tx, owner)
        tx.execute("UPDATE owners SET timezone = ? WHERE id = ?", (name, owner))
        tx.after_commit(lambda: self._of_owners.update({owner: name}))

    def _owner_removed(self, owner: str) -> None:
        self._of_owners.pop(owner, None)


def zone(name: str) -> tzinfo:
    """The zone for a result of `Timezones.name_of`."""
    return (name[0] in "+-" and datetime.strptime(name, "%z").tzinfo) or ZoneInfo(name)


@functools.cache
def _machine_zone() -> str | None:
    import tzlocal

    with contextlib.suppress(LookupError, ValueError):
        name = tzlocal.get_localzone_name()
        return name if name and is_timezone(name) else None
    return None
