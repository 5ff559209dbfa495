"""Voice notes: transcribed by a recorded step, which is charged and budgeted as any model call is."""

import asyncio

import pytest
from aiohttp import web

from kernova_client import Kernova
from kernovad.channels.adapters import http_client
from tests.support.gateway import messages, runs_of, settled
from tests.support.model_server import ModelServer
from tests.support.telegram import ADA, BOB
from tests.support.waiting import eventually

MINUTE_OF_WHISPER_USD = 0.006


@pytest.fixture
async def chat(app, telegram):
    await app.channel("phone", telegram.adapter(allow_from=["*"]), agent="assistant").ready()
    return telegram


def speak(chat, data=b"OggS\0one", **fields):
    return chat.say(voice=chat.file(data, duration=60, mime_type="audio/ogg"), **fields)


async def spent_on_speech(kernel):
    return [
        (each.owner, each.usage) for each in (await kernel.spend.list()).items if "scripted" not in each.model
    ]


def held(text):
    begun, release = asyncio.Event(), asyncio.Event()

    async def transcript():
        begun.set()
        await release.wait()
        return text

    return transcript, begun, release


async def test_a_voice_note_is_transcribed_and_charged_once_across_a_repeat_and_a_kill(
    process, telegram, model
):
    thinking = asyncio.Event()

    async def for_ever(_request):
        thinking.set()
        await asyncio.Event().wait()

    model.transcripts.append("Buy milk")
    model.script(for_ever)
    await process.start()
    async with Kernova.create(url=process.url) as app:
        await app.channel("phone", telegram.adapter(allow_from=["*"]), agent="assistant").ready()
        voice = speak(telegram)
        await thinking.wait()
        await process.kill()
        telegram.push(message=voice)
        await process.start()
        await telegram.message()
        await eventually(lambda: not telegram.updates)
        ((owner, usage),) = await spent_on_speech(app.get_kernel())
    assert (owner, usage.model_calls, usage.cost_usd) == (
        f"phone:{ADA}",
        1,
        pytest.approx(MINUTE_OF_WHISPER_USD),
    )
    assert len(model.speech) == 1 and model.requests[-1]["messages"][-1]["content"].endswith(
        "speech]\nBuy milk"
    )


async def test_a_handler_that_comes_after_a_restart_gets_the_recorded_words(app, daemon, telegram, model):
    seen = []
    async with Kernova.create(url=daemon.url, name="away") as away:
        away.channel("phone", telegram.adapter(allow_from=["*"])).on_message(print)
        await away.ready()
    model.transcripts.append("Buy milk")
    speak(telegram)
    await eventually(lambda: spent_on_speech(app.get_kernel()))
    await daemon.restart()
    async with Kernova.create(url=daemon.url, name="away") as back:
        back.on_message(lambda message: seen.append(message.content))
        await back.ready()
        await eventually(lambda: seen)
    assert "Buy milk" in seen[0] and len(model.speech) == 1


@pytest.mark.parametrize("restarts", [False, True])
async def test_later_messages_wait_for_the_words_and_other_chats_do_not(app, daemon, chat, model, restarts):
    transcript, begun, release = held("Deploy")
    model.transcripts += [transcript, transcript]
    speak(chat)
    await begun.wait()
    chat.say("To staging")
    chat.say("Slowly")
    chat.say("Hello", user=BOB)
    assert (await chat.message())["chat_id"] == str(BOB)
    await eventually(lambda: runs_of(app, "send", status="completed"))
    if restarts:
        await daemon.restart()
    release.set()
    await settled(app)
    prompt = str(model.requests[-1]["messages"])
    assert prompt.index("Deploy") < prompt.index("To staging") < prompt.index("Slowly")


@pytest.mark.parametrize("settings", [{"budgets": {"owner_day": {"usd": MINUTE_OF_WHISPER_USD}}}])
async def test_speech_uses_up_a_budget_and_is_then_not_sent(app, chat, model):
    model.transcripts += ["One", "Two"]
    for count in (1, 2):
        speak(chat, b"OggS\0%d" % count)
        assert "spending limit" in (await chat.message(count))["text"]
    assert len(model.speech) == 1 and model.requests == []


@pytest.mark.parametrize(
    ("replies", "told", "charges"),
    [
        ([web.Response(status=503), "Buy milk"], "Buy milk", 1),
        ([web.Response(status=404)], "could not be transcribed", 0),
        ([web.Response(text="<html>")], "could not be transcribed", 0),
        ([" "], "No words were heard", 1),
    ],
)
async def test_the_model_gets_the_words_or_is_told_why_not(kernel, chat, model, replies, told, charges):
    model.transcripts += replies
    speak(chat)
    await chat.message()
    assert told in str(model.requests[-1]["messages"][-1]["content"])
    assert len(await spent_on_speech(kernel)) == charges


@pytest.mark.parametrize(
    ("settings", "usage", "usd", "unpriced"),
    [
        (
            {"transcription_model": "openai/gpt-4o-transcribe"},
            {"input_tokens": 400, "output_tokens": 100},
            0.002,
            0,
        ),
        ({"transcription_model": "openai/whisper-1"}, {"type": "duration", "seconds": 10}, 0.001, 0),
        ({"transcription_model": "openai/home-made"}, None, 0, 1),
    ],
)
async def test_each_kind_of_usage_is_counted(kernel, chat, model, usage, usd, unpriced):
    model.transcripts.append(web.json_response({"text": "Buy milk", "usage": usage}))
    speak(chat, b"OggS" + bytes(20_000))
    await chat.message()
    ((_, spent),) = await spent_on_speech(kernel)
    assert (spent.cost_usd, spent.unpriced_calls) == (
        pytest.approx(usd),
        unpriced,
    ) and spent.total_tokens >= 100


async def test_a_long_recording_is_given_more_time_and_is_sent_once(chat, model, monkeypatch):
    async def slowly():
        await asyncio.sleep(0.3)
        return "Buy milk"

    monkeypatch.setattr(http_client, "_TIMEOUT_S", 0.1)
    model.transcripts.append(slowly)
    speak(chat, b"OggS" + bytes(800_000))
    await chat.message()
    assert len(model.speech) == 1 and "Buy milk" in str(model.requests[0])


@pytest.mark.parametrize("restarts", [False, True])
async def test_a_trigger_gets_the_words_once_and_in_order(app, daemon, telegram, model, restarts):
    app.channel("phone", telegram.adapter(allow_from=["*"]))
    await app.trigger("note", "channel.message.phone", goal="File it.").ready()
    transcript, begun, release = held("Buy milk")
    model.transcripts += [transcript, transcript]
    speak(telegram)
    await begun.wait()
    telegram.say("And eggs")
    await eventually(lambda: not telegram.updates)
    if restarts:
        await daemon.restart()
    release.set()
    await settled(app)
    spoken, written = await messages(app)
    assert (
        spoken["content"].endswith("Buy milk") and spoken["attachments"] and written["content"] == "And eggs"
    )
    goals = [run.input["goal"] for run in await runs_of(app, "ask")]
    assert len(goals) == 2 and sum("Buy milk" in goal for goal in goals) == 1


@pytest.mark.parametrize(
    ("reply", "told"), [("Buy milk", "Buy milk"), (web.Response(status=404), "could not be")]
)
async def test_a_trigger_and_the_channel_share_one_run_for_a_voice_note(app, chat, model, reply, told):
    await app.trigger("note", "channel.message.phone", agent="assistant", goal="File it.").ready()
    model.transcripts.append(reply)
    speak(chat)
    await chat.message()
    await settled(app)
    (ask,) = await runs_of(app, "ask")
    assert ask.input["goal"].startswith("File it.") and told in ask.input["goal"] and chat.texts == ["ok"]


async def test_a_recording_is_transcribed_whatever_its_name(chat, model):
    for count, (name, type) in enumerate([("PTT-01.opus", "audio/ogg"), ("Our meeting", "audio/mpeg")], 1):
        model.transcripts.append(f"Words {count}")
        chat.say(audio=chat.file(b"\0sound", duration=1, file_name=name, mime_type=type))
        await chat.message(count)
        assert model.requests[-1]["messages"][-1]["content"].endswith(f"speech]\nWords {count}")


@pytest.fixture
async def elsewhere():
    async with ModelServer() as server:
        yield server


class TestAnAgentWithItsOwnProvider:
    @pytest.fixture
    def settings(self, elsewhere):
        return {"providers": {name: {"base_url": elsewhere.url, "api_key": "k"} for name in ("vllm", "groq")}}

    @pytest.mark.parametrize("named_by", ["agent", "channel", "handler"])
    async def test_speech_does_not_go_to_the_default_provider(
        self, app, telegram, model, elsewhere, named_by
    ):
        app.agent("diary", model=None if named_by == "channel" else "vllm/private")
        options = {"model": "vllm/private"} if named_by == "channel" else {}
        channel = app.channel("phone", telegram.adapter(allow_from=["*"]), agent="diary", **options)
        if named_by == "handler":
            app.agent("public")
            channel = app.channel("phone", telegram.adapter(allow_from=["*"]), agent="public")
            channel.on_message(lambda _message: {"agent": "diary"})
        await app.ready()
        speak(telegram)
        await eventually(lambda: elsewhere.requests)
        assert (model.speech, elsewhere.speech, model.requests) == ([], [], [])

    async def test_speech_goes_to_the_provider_that_gets_the_text(self, app, telegram, model, elsewhere):
        elsewhere.transcripts.append("Buy milk")
        app.agent("diary", model="groq/quick")
        await app.channel("phone", telegram.adapter(allow_from=["*"]), agent="diary").ready()
        speak(telegram)
        await eventually(lambda: elsewhere.requests)
        assert "Buy milk" in str(elsewhere.sent[0]["messages"])
        assert model.speech == []
