"""The `moved_rooms` table: rooms to which their service has given a new id.

Such a room keeps its first id in Kernova, since its owner, thread, schedules and unsent messages are all named by it.
"""

from kernovad.store import Store, Tx
from kernovad.store.replica import replicated


class MovedRooms:
    def __init__(self, store: Store) -> None:
        self._db = store.reader
        self._write = replicated(store.replica, store.write)

    async def record(self, channel: str, room: str, new_id: str) -> None:
        await self._write(lambda tx: _insert(tx, channel, room, new_id))

    def first_id(self, channel: str, id: str) -> str:
        """The id that Kernova uses for the room which the service calls `id`."""
        sql = "SELECT room FROM moved_rooms WHERE channel = ? AND new_id = ?"
        return str(self._db.value(sql, (channel, id)) or id)

    def current_id(self, channel: str, room: str) -> str:
        """The id that the service uses for a room."""
        sql = "SELECT new_id FROM moved_rooms WHERE channel = ? AND room = ?"
        return str(self._db.value(sql, (channel, room)) or room)


def _insert(tx: Tx, channel: str, room: str, new_id: str) -> None:
    # If news of the move was missed, the new id may have a history of its own by now, which must not be hidden.
    if not tx.value("SELECT 1 FROM conversations WHERE address = ?", (f"{channel}:{new_id}",)):
        tx.execute("INSERT OR IGNORE INTO moved_rooms VALUES (?, ?, ?)", (channel, room, new_id))
