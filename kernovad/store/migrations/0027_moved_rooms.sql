-- Rooms to which their service has given a new id. A row outlives its channel, as the room's owner does.
CREATE TABLE moved_rooms (
    channel TEXT NOT NULL,
    room    TEXT NOT NULL,
    new_id  TEXT NOT NULL,
    PRIMARY KEY (channel, room),
    UNIQUE (channel, new_id)
) STRICT, WITHOUT ROWID;
