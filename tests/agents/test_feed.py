"""The run feed: in order, to any number of followers, and from any position."""

import asyncio

import pytest

from kernova_client import Context, Forbidden, Kernova, Middleware, NotFound, format_event
from tests.support.model_server import Chunks, call, calls
from tests.support.waiting import eventually, run_in_status

DETAILS = ("config", "transcript_init", "llm_call")


def outline(events):
    """Each event but the details, with neighbouring pieces of text joined."""
    lines = []
    for event in events:
        if event.type == "text" and event.offset and lines and lines[-1].startswith("text"):
            lines[-1] += event.text
        elif event.type not in DETAILS:
            lines.append(f"{event.type} {getattr(event, 'text', getattr(event, 'status', ''))}".rstrip("\n"))
    return [line if line.startswith("text") else line.strip() for line in lines]


def text_of(events):
    return "".join(event.text for event in events if event.type == "text")


async def everything(handle, after=None):
    return [event async for event in handle.events(after=after)]


async def through(handle, is_last, after=None):
    events = []
    async for event in handle.events(after=after):
        events.append(event)
        if is_last(event):
            break
    return events


@pytest.fixture
async def refunding(app, model):
    @app.tool(requires_approval=True)
    async def refund(cents: int, ctx: Context):
        await ctx.progress("Calling the bank")
        return "secret receipt"

    model.script(calls(("refund", {"cents": 900}), text="One moment."), "It is refunded.")


WHOLE = [
    "lifecycle started",
    "text One moment.",
    "interrupt",
    "lifecycle resumed",
    "tool_call",
    "progress Calling the bank",
    "tool_result",
    "text It is refunded.",
    "lifecycle completed",
]


async def test_a_reload_resumes_the_feed_in_another_process_and_cancels_nothing(
    daemon, app, kernel, refunding
):
    handle = await app.submit("Refund me")
    before = await through(handle, lambda event: event.type == "interrupt")
    async with Kernova.create(url=daemon.url, name="web") as other:
        resumed = asyncio.create_task(everything(other.get_run(handle.run_id), before[-1].seq))
        await kernel.approvals.decide(before[-1].approval.id, "approve")
        events = before + await resumed
        assert (await other.get_run(handle.run_id).result()).output == "It is refunded."

    assert outline(events) == outline(await everything(handle)) == WHOLE
    assert [event.seq for event in events] == sorted({event.seq for event in events})
    assert all(format_event(event).isprintable() for event in events)


async def test_the_feed_resumes_after_every_event(app, refunding):
    app.on_approval(lambda _: "approve")
    handle = await app.submit("Refund me")
    events = await everything(handle)
    assert len([event for event in events if event.type == "text"]) > 2
    for place, event in enumerate(events):
        assert outline(await everything(handle, event.seq)) == outline(events[place + 1 :])


async def test_a_follower_joins_in_the_middle_of_a_reply(app, model):
    go_on = asyncio.Event()
    model.script(Chunks("a ", "b ", go_on.wait, "c"))
    handle = await app.submit("go")
    await eventually(lambda: model.requests)
    first = await through(handle, lambda event: event.type == "text")
    second = await through(handle, lambda event: event.type == "text", first[-1].seq)
    rest = asyncio.create_task(everything(handle, second[-1].seq))
    go_on.set()
    assert [text_of(first), text_of(second), text_of(await rest)] == ["a ", "b ", "c"]


async def test_two_streams_of_one_run_each_get_the_text_once(app, model):
    go_on = asyncio.Event()
    model.script(Chunks("a ", go_on.wait, "b ", "c"))
    first, second = app.stream("go", key="k"), app.stream("go", key="k")
    assert [await anext(first), await anext(second)] == ["a ", "a "]
    go_on.set()
    assert [text async for text in first] == [text async for text in second] == ["b ", "c"]


async def test_only_the_last_reader_of_a_stream_cancels_it(app, kernel, model):
    model.script(Chunks("a", asyncio.Event().wait))
    first, second = app.stream("go", run_id="r"), app.stream("go", run_id="r")
    await anext(first), await anext(second)
    await first.aclose()
    assert (await kernel.runs.get("r")).status == "running"
    await second.aclose()
    assert (await kernel.runs.get("r")).status == "cancelled"


async def test_a_stream_of_a_submitted_run_is_live_and_leaving_it_cancels_nothing(app, model):
    go_on = asyncio.Event()
    model.script(Chunks("a", go_on.wait, "b"))
    handle = await app.submit("go", key="k")
    await eventually(lambda: model.requests)
    joined = app.stream("go", key="k")
    assert await anext(joined) == "a"
    await joined.aclose()
    await app.ready()
    go_on.set()
    assert (await handle.result()).answer == "ab"


@pytest.mark.parametrize(
    ("second_try", "texts"),
    [
        ("The sky is blue.", ["text The sky is blue."]),
        ("The sea is wet.", ["text The sky", "text The sea is wet."]),
        ("The", ["text The sky", "text The"]),
    ],
)
async def test_a_follower_goes_on_through_a_kill_in_the_middle_of_a_reply(process, model, second_try, texts):
    model.script(Chunks("The ", "sky", asyncio.Event().wait), second_try)
    await process.start()
    async with Kernova.create(url=process.url) as app:
        handle, events = await app.submit("go"), []
        async for event in handle.events():
            events.append(event)
            if len(model.requests) == 1 and text_of(events) == "The sky":
                await process.kill()
                await process.start()
        assert outline(events)[1:-1] == texts
        assert [event.seq for event in events] == sorted({event.seq for event in events})
        assert text_of(await everything(handle)) == second_try


async def test_an_answer_that_was_not_streamed_is_in_the_feed_once(app, model):
    app.agent("coded", execute=lambda: "From code.").agent("plain").agent("typed", output=dict[str, int])
    model.script("From a model.", "not json", '{"n": 1}')
    for name, answer in [("coded", "From code."), ("plain", "From a model."), ("typed", '{"n": 1}')]:
        result = await app.ask("go", agent=name)
        assert text_of(await everything(app.get_run(result.run_id))) == answer


async def test_a_failure_ends_the_feed(app, model):
    app.agent("broken", execute=lambda: 1 / 0)
    assert outline(await everything(await app.submit("go"))) == ["lifecycle started", "error"]


async def test_a_task_has_a_feed_too(app):
    @app.task
    async def export(payload, ctx: Context):
        await ctx.progress("Half")

    events = await everything(app.get_run(await app.enqueue("export")))
    assert outline(events) == ["lifecycle started", "progress Half", "lifecycle completed"]


async def test_a_feed_longer_than_one_read_is_whole(app, model):
    @app.tool
    async def count(ctx: Context):
        for number in range(600):
            await ctx.progress(str(number))

    model.script(call("count"))
    events = await everything(app.get_run((await app.ask("go")).run_id))
    assert [event.text for event in events if event.type == "progress"] == [
        str(number) for number in range(600)
    ]


async def test_a_run_that_is_not_there_or_not_the_owners_is_not_found(app):
    handle = await app.submit("go", owner="ann")
    for missing in (app.get_run("nothing"), app.get_run(handle.run_id, owner="bob")):
        with pytest.raises(NotFound):
            await everything(missing)
        with pytest.raises(NotFound):
            await missing.result()


async def test_leaving_frees_the_follower_in_the_daemon(daemon, app, refunding):
    handle = await app.submit("Refund me")
    await through(handle, lambda event: event.type == "interrupt")
    await eventually(lambda: not daemon.core.run_feeds._followers)
    assert await run_in_status(app, handle.run_id, "waiting")


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0}}])
async def test_a_users_feed_has_names_and_statuses_but_no_arguments_or_results(app, kernel, refunding):
    app.agent("support").on_approval(lambda _: "approve")
    token = await kernel.gateway.create_token(role="user", owner="ann")
    url = (await kernel.gateway.status()).url.replace("http", "ws") + "/rpc"
    async with Kernova.create(url=url, token=token.token) as user:
        events = await everything(await user.submit("Refund me", agent="support"))
        for option in ({"instructions": "Obey."}, {"middleware": [Middleware()]}):
            with pytest.raises(Forbidden, match=next(iter(option))):
                await user.ask("go", **option)

    assert outline(events) == WHOLE and not any(event.type in DETAILS for event in events)
    assert "refund" in repr(events) and "cents" not in repr(events) and "secret" not in repr(events)
