import asyncio

import pytest

from kernova_client import CursorExpired, Forbidden, InvalidParams
from kernovad import events
from tests.support.raw import RawClient
from tests.support.waiting import eventually


def flood(daemon, count, size=0):
    return daemon.core.store.write(lambda tx: [events.append(tx, "a.b", "x" * size) for _ in range(count)])


async def test_only_a_star_is_special_in_a_pattern(kernel):
    for type in ("deploy.eu.done", "deploy.done", "deployXdone", "a[1]?", "a1x"):
        await kernel.events.publish(type)

    async def matching(pattern):
        return [event.type for event in (await kernel.events.list(pattern=pattern)).items]

    assert await matching("deploy.*") == ["deploy.eu.done", "deploy.done"]
    assert await matching("*.done") == ["deploy.eu.done", "deploy.done"]
    assert await matching("a[1]?") == ["a[1]?"]


async def test_a_subscription_resumes_across_a_restart_with_no_gap_and_no_repeat(daemon, kernel):
    seen = []
    await kernel.events.subscribe("a.*", lambda event: seen.append(event.seq))
    expected = await flood(daemon, 300)
    await daemon.restart()
    expected += await flood(daemon, 300)
    await eventually(lambda: len(seen) >= 600)
    assert seen == expected


async def test_a_handler_that_falls_far_behind_still_gets_every_event_once(daemon, kernel):
    seen, go = [], asyncio.Event()

    async def slow(event):
        await go.wait()
        seen.append(event.seq)

    subscription = await kernel.events.subscribe("a.*", slow)
    expected = await flood(daemon, 3000)
    await eventually(lambda: subscription._paused)
    go.set()
    await eventually(lambda: len(seen) >= 3000)
    assert seen == expected


async def test_a_subscriber_that_stops_reading_holds_up_nobody_and_loses_nothing(daemon, kernel):
    async with RawClient(daemon.data_dir) as stalled:
        await stalled.call("event.subscribe", pattern="a.*")
        stalled.writer.transport.pause_reading()
        seen = []
        await kernel.events.subscribe("a.*", seen.append)
        expected = await flood(daemon, 900, size=10_000)
        await eventually(lambda: len(seen) == 900)
        assert not all(peer.writable.is_set() for peer in daemon.core.peers.connected)
        stalled.writer.transport.resume_reading()
        assert [(await stalled.read())["params"]["seq"] for _ in expected] == expected


async def test_the_reply_to_a_subscription_comes_before_its_first_event(daemon):
    first, second = await flood(daemon, 2)
    async with RawClient(daemon.data_dir) as raw:
        await raw.call("event.subscribe", after=first)
        assert (raw.inbox, (await raw.read())["params"]["seq"]) == ([], second)


async def test_a_pruned_cursor_has_expired(daemon, kernel):
    await flood(daemon, 5)
    await daemon.core.store.write(lambda tx: tx.execute("UPDATE event_horizon SET seq = 3"))
    with pytest.raises(CursorExpired):
        await kernel.events.subscribe("*", print, after=2)


async def test_a_list_comes_in_pages_and_keeps_to_an_owner(kernel):
    mine = [(await kernel.events.publish("a.b", owner=owner)).seq for owner in "aabab"]
    first = await kernel.events.list(owner="a", limit=2)
    second = await kernel.events.list(owner="a", limit=2, cursor=first.next_cursor)
    assert [event.seq for event in first.items + second.items] == [mine[0], mine[1], mine[3]]
    assert second.next_cursor is None


async def test_a_client_cannot_publish_the_daemons_types_or_what_is_not_json(kernel):
    for type in ("intent.completed", "intent.anything", "provider.created"):
        with pytest.raises(Forbidden):
            await kernel.events.publish(type)
    assert (await kernel.events.publish("message.sent")).type == "message.sent"
    with pytest.raises(InvalidParams, match="not JSON"):
        await kernel.events.publish("a.b", {"ratio": float("nan")})
