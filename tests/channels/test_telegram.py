import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from kernova_client import Attachment, ChannelError, InvalidParams
from kernovad import clock
from tests.support.gateway import hang_up, messages, settled
from tests.support.model_server import call
from tests.support.telegram import ADA, BASIC_GROUP, BOB, BOT, GROUP, TOKEN, refusal
from tests.support.waiting import eventually, pending_approval, run_in_status

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


@pytest.fixture
async def chat(app, telegram):
    await app.channel("phone", telegram.adapter(allow_from=["*"]), agent="assistant").ready()
    return telegram


def said(model):
    return str(model.requests[-1]["messages"][-1]["content"])


async def test_a_wrong_token_is_named_and_never_shown(app, telegram):
    with pytest.raises(ChannelError, match="does not know this bot token") as raised:
        await app.channel("phone", telegram.adapter(token="1:wrong")).ready()
    assert "1:wrong" not in str(raised.value)
    with pytest.raises(InvalidParams, match="not a Telegram bot token"):
        await app.channel("phone", telegram.adapter(token="@helper_bot")).ready()


async def test_a_webhook_on_the_same_bot_is_a_problem(app, kernel, telegram, caplog):
    caplog.set_level("DEBUG")
    await app.channel("phone", telegram.adapter()).ready()
    telegram.has_webhook = True
    telegram.push()

    async def problem():
        return (await kernel.channels.list()).items[0].problem

    assert "webhook" in await eventually(problem)
    assert TOKEN not in caplog.text
    with pytest.raises(ChannelError, match="A webhook takes"):
        await app.channel("other", telegram.adapter()).ready()


async def test_a_repeated_update_is_answered_once(app, chat):
    message = chat.say("Hello")
    chat.push(message=message)
    await eventually(lambda: not chat.updates)
    await settled(app)
    assert chat.texts == ["ok"]


async def test_a_strangers_file_is_not_fetched(app, telegram):
    await app.channel("phone", telegram.adapter(), agent="assistant").ready()
    telegram.say(document=telegram.file(b"x", file_name="a.txt"))
    assert "channels pair" in (await telegram.message())["text"]
    assert telegram.given("getFile") == []


async def test_markdown_is_formatted_and_a_code_block_stays_whole(app, chat, model):
    code = "".join(f"if a < {n}: print('🙂')\n" for n in range(100))
    model.default = "**Bold** & `a<b`\n\n" + "A line. 🙂\n" * 300 + f"\n```python\n{code}```\nDone."
    chat.say("Go")
    await chat.message(2)
    await settled(app)
    first, second = chat.sent
    assert first["text"].startswith("<b>Bold</b> &amp; <code>a&lt;b</code>")
    assert second["text"].startswith("<pre>") and second["plain"] == f"{code}\nDone."


async def test_files_come_in_and_go_out(app, chat, model):
    sizes = [chat.file(data, width=width, height=9) for data, width in ((b"small", 9), (PNG, 900))]
    chat.say(photo=sizes)
    await chat.message()
    assert "data:image/png;base64" in said(model)
    await app.send(
        f"phone:{ADA}", "*Here*", attachments=[Attachment("a.png", PNG), Attachment("b.csv", b"1,2")]
    )
    assert [(each["method"], each.get("text") or each["data"]) for each in chat.sent[1:]] == [
        ("sendMessage", "*Here*"),
        ("sendPhoto", PNG),
        ("sendDocument", b"1,2"),
    ]


async def test_a_file_that_is_too_large_gets_a_reply_that_says_so(app, chat, model):
    chat.say(document=chat.file(b"x", file_name="film.mov") | {"file_size": 30 * 2**20})
    assert "film.mov. It is too large: the limit is 20 MB" in (await chat.message())["plain"]
    await settled(app)
    assert len(chat.sent) == 1 and model.requests == []


async def test_a_forward_is_shown_as_one_and_is_no_command(chat, model):
    chat.say("/new", forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "Carol"})
    assert (await chat.message())["text"] == "ok" and "Forwarded from Carol" in said(model)


async def test_the_model_is_told_of_a_throw_a_story_and_a_quote_from_another_chat(chat, model):
    elsewhere = {"origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Carol"}}
    cases = {
        "🎲: 3": {"dice": {"emoji": "🎲", "value": 3}},
        "story, which you cannot see": {"story": {"chat": {"id": BOB, "type": "private"}, "id": 1}},
        "In reply to: At six": {
            "text": "When?",
            "external_reply": elsewhere,
            "quote": {"text": "At six", "position": 0},
        },
    }
    for count, (told, fields) in enumerate(cases.items(), 1):
        chat.say(**fields)
        await chat.message(count)
        assert told in said(model)


async def test_a_mention_needs_no_space_after_it_and_an_address_is_none(app, chat, model):
    chat.say("Write to me@helper_bot.example", chat=GROUP)
    chat.say("@helper_bot你好", chat=GROUP)
    await chat.message()
    await settled(app)
    assert len(model.requests) == 1 and "你好" in said(model) and "Write to" not in said(model)


async def test_a_group_is_answered_when_addressed_and_its_speakers_are_named(app, chat, model):
    chat.say("Morning, all", chat=GROUP)
    chat.say("@Helper_Bot plan the trip", chat=GROUP)
    answer = await chat.message()
    await settled(app)
    chat.say("I cannot do Friday", user=BOB, chat=GROUP)
    quoted = {"message_id": 1, "date": 1, "chat": {"id": GROUP, "type": "group"}, "from": BOT, "text": "ok"}
    chat.say("Make it shorter", user=BOB, chat=GROUP, reply_to_message=quoted)
    await chat.message(2)
    prompt = str(model.requests[-1]["messages"])
    assert (
        "Ada: @Helper_Bot plan" in prompt and "Bob: I cannot do Friday" in prompt and "Morning" not in prompt
    )
    assert answer["chat_id"] == str(GROUP) and len(model.requests) == 2
    assert {each["owner"] for each in await messages(app)} == {f"phone:#{GROUP}"}


@pytest.mark.parametrize("settings", [{"built_in_tools": {"enabled": ["schedule"]}}])
@pytest.mark.parametrize("announced", [["to"], ["from"], ["to", "from"]])
async def test_a_group_that_becomes_a_supergroup_keeps_its_thread_and_reminders(
    app, daemon, chat, model, announced
):
    due = datetime.now(UTC) + timedelta(days=2)
    model.script(call("schedule", action="create", at=f"{due:%Y-%m-%dT%H:%M}", goal="Pack"), "Noted.")
    chat.say("@helper_bot remind us to pack", chat=BASIC_GROUP)
    await chat.message()
    await settled(app)
    chat.upgrade(announced)
    await eventually(lambda: not chat.updates)
    await daemon.restart()

    chat.say("@helper_bot what did we ask?", chat=GROUP)
    await chat.message(2)
    await settled(app)
    assert "remind us to pack" in str(model.requests[-1]["messages"])
    model.script("Time to pack.")
    await daemon.restart(after_ms=3 * 86_400_000)
    assert (await chat.message(3))["text"].startswith("Time to pack.")
    assert [int(each["chat_id"]) for each in chat.sent] == [BASIC_GROUP, GROUP, GROUP]


async def test_a_reply_follows_a_move_that_only_its_refusal_tells_of(app, chat, model):
    def upgrade_meanwhile(_request):
        chat.upgrade(announced=[])
        return "Lisbon."

    model.script(upgrade_meanwhile)
    chat.say("@helper_bot where to?", chat=BASIC_GROUP)
    assert (await chat.message())["chat_id"] == str(GROUP)
    assert (await app.send(f"phone:{GROUP}", "Flights are booked.")).success
    chat.say("@helper_bot when?", chat=GROUP)
    await chat.message(3)
    prompt = str(model.requests[-1]["messages"])
    assert "Lisbon." in prompt and "Flights are booked." in prompt
    assert [int(each["chat_id"]) for each in chat.given("sendMessage")] == [BASIC_GROUP, GROUP, GROUP, GROUP]


async def test_a_move_that_is_learnt_late_does_not_hide_the_supergroups_thread(app, chat, model):
    chat.upgrade(announced=[])
    chat.say("@helper_bot we go to Lisbon", chat=GROUP)
    await chat.message()
    assert (
        await app.send(f"phone:{BASIC_GROUP}", "A map", attachments=[Attachment(name="map.png", data=PNG)])
    ).success
    chat.say("@helper_bot where to?", chat=GROUP)
    await chat.message(4)
    assert "Lisbon" in str(model.requests[-1]["messages"])
    assert {each["chat_id"] for each in chat.sent} == {str(GROUP)} and chat.sent[2]["name"] == "map.png"


async def test_a_mention_in_reply_to_a_groups_file_brings_that_file(chat, model):
    posted = chat.say(user=BOB, chat=GROUP, document=chat.file(b"Plums: 12", file_name="stock.txt"))
    chat.say("@helper_bot what is this?", chat=GROUP, reply_to_message=posted)
    await chat.message()
    assert "Plums: 12" in str(model.requests[0]["messages"])


async def test_work_in_progress_shows_as_typing(chat, model):
    async def once_typing(_request):
        await eventually(lambda: chat.given("sendChatAction"))
        return "Done."

    model.default = once_typing
    chat.say("Think hard")
    await chat.message()
    assert chat.given("sendChatAction")[0] == {"chat_id": str(ADA), "action": "typing"}


async def test_a_message_that_must_wait_is_not_overtaken(app, chat):
    chat.faults.append(refusal(429, "Too Many Requests: retry after 30", retry_after=30))
    receipts = [await app.send(f"phone:{ADA}", text, wait_ms=0) for text in ("One", "Two", "Three")]
    for receipt in receipts:
        await run_in_status(app, receipt.run_id, "waiting")
    assert (await app.send(f"phone:{BOB}", "Other")).success
    clock.jump(30_000)
    await settled(app)
    assert chat.texts == ["Other", "One", "Two", "Three"]


async def test_a_refusal_fails_and_a_lost_reply_holds_up_nothing(app, chat):
    chat.blocked.add(BOB)
    assert "blocked by the user" in (await app.send(f"phone:{BOB}", "Hi")).error.message
    chat.faults.append(hang_up)
    await asyncio.gather(app.send(f"phone:{ADA}", "One", wait_ms=0), app.send(f"phone:{ADA}", "Two"))
    assert (await pending_approval(app)).reason == "outcome_unknown" and chat.texts == ["One", "Two"]


def album_part(chat, number, album="1", **fields):
    photo = chat.file(PNG + bytes([number]), width=90, height=90)
    return chat.say(photo=[photo], media_group_id=album, **fields)


async def test_an_album_is_one_message_with_one_answer_though_its_parts_come_apart(app, chat, model):
    album_part(chat, 1)
    album_part(chat, 9, album="2", user=BOB)
    polls = len(chat.given("getUpdates"))
    await eventually(lambda: len(chat.given("getUpdates")) > polls)
    album_part(chat, 2, caption="Which is best?")
    album_part(chat, 3)
    await eventually(lambda: len(chat.sent) == 2)
    await settled(app)

    got = {each["sender"]: (each["content"], len(each["attachments"])) for each in await messages(app)}
    assert got == {str(ADA): ("Which is best?", 3), str(BOB): ("", 1)}
    assert (len(chat.sent), len(model.requests)) == (2, 2)


async def test_an_album_that_is_repeated_with_a_late_part_gives_each_file_once(app, chat):
    parts = [album_part(chat, number) for number in (1, 2)]
    await eventually(lambda: chat.sent)
    for part in parts:
        chat.push(message=part)
    album_part(chat, 3)
    await eventually(lambda: len(chat.sent) == 2)
    assert sorted(len(each["attachments"]) for each in await messages(app)) == [1, 2]


async def test_the_word_for_keeping_quiet_is_never_posted(app, chat, model):
    model.script("[SILENT]", "Hello")
    chat.say("Thanks")
    await eventually(lambda: model.requests)
    await settled(app)
    chat.say("Hello")
    await eventually(lambda: chat.sent)
    assert chat.texts == ["Hello"]


async def test_each_part_of_a_long_table_is_a_table(app, chat, model):
    head, rows = "| Order | Total |\n|---|--:|\n", [f"| order {n} | {n}.00 |" for n in range(400)]
    model.script("Here they are.\n\n" + head + "\n".join(rows) + "\n\nThat is **all**.")
    chat.say("List the orders")
    await eventually(lambda: chat.sent and chat.texts[-1].endswith("<b>all</b>."))

    tables = [text.partition("<pre>")[2].partition("</pre>")[0] for text in chat.texts if "|" in text]
    assert len(tables) > 1 and all(table.startswith(head) for table in tables)
    assert [row for table in tables for row in table.splitlines()[2:]] == rows
