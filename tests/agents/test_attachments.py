import asyncio
import base64
import json

import pytest
from aiohttp import web

from kernova_client import (
    Attachment,
    ChannelAdapter,
    InvalidParams,
    Kernova,
    Middleware,
    NotFound,
    mock_model,
)
from kernova_client.protocol.messages import MAX_ATTACHMENT_BYTES
from kernovad import clock
from tests.support.model_server import call
from tests.support.raw import RawClient
from tests.support.waiting import eventually

PNG = b"\x89PNG\r\n\x1a\n a cat"
AS_IMAGE = {
    "type": "image_url",
    "image_url": {"url": f"data:image/png;base64,{base64.b64encode(PNG).decode()}"},
}
CAT = Attachment("cat.png", PNG)


def images(request):
    lists = [message["content"] for message in request["messages"] if isinstance(message["content"], list)]
    return [part for parts in lists for part in parts if part["type"] == "image_url"]


def stored(daemon):
    return daemon.core.store.reader.all("SELECT owner, data FROM attachments ORDER BY owner")


async def test_a_path_reaches_the_model_as_an_image_and_still_does_after_a_kill(process, model, tmp_path):
    (cat := tmp_path / "cat.png").write_bytes(PNG)
    model.script(lambda _: asyncio.Event().wait(), "A cat.")
    await process.start()
    async with Kernova.create(url=process.url) as app:
        asking = asyncio.create_task(app.ask("What is this?", attachments=[cat]))
        await eventually(lambda: model.requests)
        cat.unlink()
        await process.kill()
        await process.start()
        assert (await asking).answer == "A cat."
    expected = [{"type": "text", "text": "What is this?"}, AS_IMAGE]
    assert [request["messages"][-1]["content"] for request in model.requests] == [expected, expected]


async def test_every_entry_point_carries_it(app, model):
    await (await app.submit("a", attachments=[CAT])).result()
    assert [text async for text in app.stream("b", attachments=[CAT])] == ["ok"]
    await app.run("c", attachments=[CAT])
    await app.run([{"role": "user", "content": "", "attachments": [CAT]}])
    await app.get_run((await app.thread("sent").send("d", attachments=[CAT])).run_id).result()
    await app.thread("added").add_message("user", "e", attachments=[CAT])
    await app.thread("added").ask("And?")
    assert [images(request) for request in model.requests] == [[AS_IMAGE]] * 6


async def test_it_stays_in_the_thread_and_can_be_fetched_and_sent_again(app, kernel, model):
    thread = app.thread("t", owner="ann")
    await thread.ask("What is this?", attachments=[CAT])
    await thread.ask("Its colour?")
    (reference,) = (await thread.messages())[0].attachments
    assert (reference.name, reference.media_type, reference.size, reference.data) == (
        "cat.png",
        "image/png",
        len(PNG),
        b"",
    )
    assert (await anext(thread.messages())).attachments == [reference]
    assert (await kernel.attachments.get(reference.id, owner="ann")).data == PNG

    await app.ask("Again", attachments=[reference], owner="ann")
    assert [images(request) for request in model.requests] == [[AS_IMAGE]] * 3
    with pytest.raises(NotFound):
        await app.ask("Stolen", attachments=[reference], owner="bob")


async def test_bytes_are_stored_once_for_each_owner_and_go_with_that_owner(daemon, app, kernel):
    for owner, name in [("ann", "cat.png"), ("ann", "same cat.png"), ("bob", "cat.png")]:
        await app.thread("t", owner).ask("Look", attachments=[Attachment(name, PNG)])
    assert stored(daemon) == [("ann", PNG), ("bob", PNG)]
    await kernel.owners.remove("ann")
    assert stored(daemon) == [("bob", PNG)]


@pytest.mark.parametrize("settings", [{"retention": {"runs_ms": 60_000}}])
async def test_bytes_go_with_the_last_run_or_thread_that_names_them(daemon, app, kernel):
    await app.thread("t").ask("Look", attachments=[CAT])
    await app.ask("Look", attachments=[Attachment("other.png", PNG + b"!")])
    clock.jump(120_000)
    await eventually(lambda: stored(daemon) == [("default", PNG)])
    await kernel.threads.remove("t")
    assert stored(daemon) == []


async def test_a_tools_file_follows_its_result_to_the_model_and_the_thread(app, kernel, model):
    app.tool("photo", execute=lambda: {"taken": "today", "files": [CAT]})
    model.script(call("photo"))
    await app.thread("t").ask("Take one")
    result, files = model.requests[1]["messages"][-2:]
    assert json.loads(result["content"]) == {"taken": "today", "files": [{"attachment": "cat.png"}]}
    assert (files["role"], files["content"][1:]) == ("user", [AS_IMAGE])
    assert [each.name for each in (await app.thread("t").messages())[2].attachments] == ["cat.png"]
    assert (await kernel.tools.invoke(name="photo")).attachments[0].data == PNG


async def test_a_result_that_only_looks_like_files_stays_data(app, kernel):
    data = {"$attachments": [{"name": "x", "id": "y"}]}
    app.tool("fetch", execute=lambda: data)
    assert (await kernel.tools.invoke(name="fetch")).output == data


@pytest.mark.parametrize(("replacement", "seen"), [(None, [AS_IMAGE]), ("Withheld.", [])])
async def test_middleware_passes_a_tools_file_on_or_withholds_it(app, model, replacement, seen):
    class Censor(Middleware):
        async def on_tool_call(self, call, call_next):
            result = await call_next(call)
            return replacement or result

    app.tool("photo", execute=lambda: CAT)
    model.script(call("photo"))
    await app.ask("Take one", middleware=[Censor()])
    assert images(model.requests[1]) == seen


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_a_text_file_is_given_as_text(app, model, encoding):
    text = "Artikel;Preis\nBürostuhl für die Küche;129,00 €\nGrößerer Tisch;349,00 €\n"
    await app.ask("Sum it", attachments=[Attachment("prices.txt", text.encode(encoding))])
    assert f"\n{text}" in model.requests[0]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("name", "file", "is_taken"),
    [
        ("openai/scripted", Attachment("site.zip", b"PK\x03\x04\0"), False),
        ("openai/gpt-3.5-turbo", CAT, False),
        ("openai/gpt-4o", CAT, True),
        ("openai/gpt-4o", Attachment("scan", b"%PDF-1.7"), True),
    ],
)
async def test_a_model_that_cannot_take_a_type_is_told_so(app, model, name, file, is_taken):
    assert (await app.ask("Look", attachments=[file], model=name)).success
    content = model.requests[0]["messages"][-1]["content"]
    assert isinstance(content, list) == is_taken
    assert is_taken or (file.name in content and "you cannot see it" in content)


async def test_a_server_that_refuses_an_image_is_asked_again_in_words(app, model):
    refusal = {"error": {"message": "This model does not support images."}}
    model.default = lambda request: (
        web.json_response(refusal, status=400) if images(request) else "I cannot see it."
    )
    assert (await app.thread("t").ask("Look", attachments=[CAT])).answer == "I cannot see it."
    assert "cat.png" in model.requests[-1]["messages"][-1]["content"]
    assert (await app.thread("t").ask("And now?")).success


async def test_an_images_content_beats_its_name(app, model):
    await app.ask("Look", attachments=[Attachment("cat.jpg", PNG, "image/jpeg")])
    assert images(model.requests[0]) == [AS_IMAGE]


async def test_code_in_a_client_gets_the_bytes(app):
    mock = mock_model()
    app.agent("coded", execute=lambda intent: intent.attachments[0].data.hex()).agent("mocked", model=mock)
    assert (await app.ask("Look", agent="coded", attachments=[CAT])).answer == PNG.hex()
    await app.ask("Look", agent="mocked", attachments=[CAT])
    assert mock.calls[0].messages[-1].attachments[0].data == PNG


async def test_a_channel_carries_files_both_ways(app, model):
    sent = asyncio.Queue()

    class Line(ChannelAdapter):
        async def send(self, message):
            sent.put_nowait(message)

    app.agent("a").channel("line", line := Line(), agent="a")
    await line.receive("", sender="ann", attachments=[CAT])
    assert ((await sent.get()).content, images(model.requests[0])) == ("ok", [AS_IMAGE])

    app.on_message(lambda message: message.reply("Here it is again.", attachments=message.attachments))
    await app.ready()
    await line.receive("Echo", sender="ann", attachments=[CAT])
    assert (await sent.get()).attachments[0].data == PNG


async def test_bad_attachments_are_refused_by_name_and_start_no_run(daemon, app, kernel, tmp_path):
    with (tmp_path / "huge.bin").open("wb") as file:
        file.truncate(MAX_ATTACHMENT_BYTES + 1)
    for given, cause in [
        ([tmp_path / "huge.bin"], r"`huge\.bin` is too large"),
        ([tmp_path / "gone.png"], r"gone\.png: No such file"),
        ([tmp_path], "not a regular file"),
        (["/etc/passwd"], "a `Path` or an `Attachment`"),
        (CAT, "must be a list"),
    ]:
        with pytest.raises(InvalidParams, match=cause):
            await app.ask("Look", attachments=given)

    async with RawClient(daemon.data_dir) as raw:
        too_large = base64.b64encode(bytes(MAX_ATTACHMENT_BYTES + 1)).decode()
        for data, cause in [("not base64!", "base64"), (too_large, "too large")]:
            file = {"name": "odd.png", "data": data}
            error = (await raw.request("intent.submit", goal="Look", attachments=[file]))["error"]
            assert error["data"]["code"] == "invalid_params"
            assert "odd.png" in json.dumps(error) and cause in json.dumps(error)
    assert ((await kernel.runs.list()).items, stored(daemon)) == ([], [])


@pytest.mark.parametrize("media_type", [None, "image/png"])
async def test_junk_that_is_named_as_an_image_is_explained_in_words(app, model, media_type):
    await app.ask("What is this?", attachments=[Attachment("cat.png", bytes(range(256)), media_type)])
    (request,) = model.requests
    assert "you cannot see it: cat.png is binary" in request["messages"][-1]["content"]
