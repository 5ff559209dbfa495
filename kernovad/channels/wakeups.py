"""Wakes the messages that wait for a handler or a recipient, when a channel or a handler is redefined."""

from kernova_client.protocol.apps import Named
from kernovad.channels.catalog import CHANNELS, SUBSCRIBERS
from kernovad.channels.programs import MESSAGE
from kernovad.engine import Engine, runs
from kernovad.kinds.send import SEND
from kernovad.store import Reader

_WAITERS = {SUBSCRIBERS.kind: MESSAGE.kind, CHANNELS.kind: SEND.kind}


def wake_waiting(db: Reader, engine: Engine, changed: Named) -> None:
    if kind := _WAITERS.get(changed.kind):
        for topic in runs.awaited_topics(db, kind):
            engine.wake(topic)
