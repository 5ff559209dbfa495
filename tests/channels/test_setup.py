"""Channels with no Python: in the settings, from the command line, and the newcomer's whole way."""

import asyncio
import contextlib
import os
import re
import shutil
import typing
from datetime import UTC, datetime, timedelta

import apsw
import pytest

from kernova_client import ConfigError, Conflict
from kernova_client.protocol.channels import ChannelType
from kernovad.channels.hub import adapter_class
from kernovad.config.channels import ChannelSettings
from tests.support.daemons import cli, terminal
from tests.support.model_server import call, then_report
from tests.support.telegram import ADA, TOKEN
from tests.support.waiting import eventually

PDF = b"""%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R
/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 49>>stream
BT /F1 12 Tf 9 50 Td (The rent is 900 euros) Tj ET
endstream endobj
trailer<</Root 1 0 R>>
startxref
0
%%EOF"""


async def test_the_settings_have_every_option_of_every_type():
    for type in set(typing.get_args(ChannelType)) - {"custom"}:
        options = (await adapter_class(type)).config_type.__struct_fields__
        assert set(options) <= set(ChannelSettings.__struct_fields__)


async def test_a_declared_channel_is_served_until_it_is_taken_out(daemon, kernel, telegram, monkeypatch):
    file = daemon.data_dir / "kernova.toml"
    file.write_text(f'[channels.phone]\ntype = "telegram"\nbase_url = "{telegram.url}"\nallow_from = [{ADA}]')
    monkeypatch.setenv("KERNOVA_CHANNELS__PHONE__TOKEN", TOKEN)
    await daemon.restart()
    telegram.say("Hello")
    assert (await telegram.message())["text"] == "ok"
    assert TOKEN not in str(await kernel.config.get())
    with pytest.raises(Conflict, match="The settings declare"):
        await kernel.channels.remove("phone")

    monkeypatch.setenv("KERNOVA_CHANNELS__PHONE__TOKEN", "1:wrong")
    await daemon.restart()

    async def problems():
        return (await kernel.daemon.status()).problems

    assert "does not know this bot token" in str(await eventually(problems))
    monkeypatch.delenv("KERNOVA_CHANNELS__PHONE__TOKEN")
    with pytest.raises(ConfigError, match=r"channels.phone.*token"):
        await daemon.restart()
    file.write_text("")
    await daemon.start()
    assert (await kernel.channels.list()).items == []


async def test_channels_add_tries_the_token_and_keeps_only_a_good_one(daemon, kernel, telegram):
    add = ("channels", "add", "telegram", "--base-url", telegram.url, "--url", daemon.url, "--token")
    code, _, error = await cli(*add, "1:wrong")
    assert (code, "does not know this bot token" in error, (await kernel.channels.list()).items) == (
        1,
        True,
        [],
    )
    assert "channels pair" in (await cli(*add, TOKEN))[1]
    assert (await kernel.channels.list()).items[0].agent == "assistant"


@pytest.mark.parametrize("gives_up", [False, True])
async def test_init_asks_for_a_bot_token_until_telegram_knows_it(process, telegram, model, gives_up):
    folder = ("--data-dir", process.data_dir)
    async with terminal("init", "--channel-url", telegram.url, *folder) as after:
        await after("Provider", "openai\n")
        await after("API key", "sk-test\n")
        await after("Time zone", "europe/oslo\n")
        await after("Channel", "\n")
        await after("token", "@helper_bot\n")
        await after("not a Telegram bot token")
        await after("", "\n")
        await after("token (", "1:wrong\n")
        await after("does not know this bot token", "n\n" if gives_up else "\n")
        if not gives_up:
            await after("token (", f" {TOKEN} \n")
        await after("kernovad channels add" if gives_up else "channels pair CODE")
    assert TOKEN not in (process.data_dir / "kernova.toml").read_text()
    if not gives_up:
        telegram.say("/start")
        await process.start()
        assert "channels pair" in (await telegram.message())["text"]


@pytest.mark.skipif(
    not shutil.which("bwrap") and not os.environ.get("CI"), reason="bubblewrap is not installed"
)
async def test_from_an_empty_folder_to_an_assistant_that_survives_each_kill(
    process, telegram, model, monkeypatch
):
    monkeypatch.delenv("KERNOVA_MODEL")
    monkeypatch.delenv("OPENAI_BASE_URL")
    folder = ("--data-dir", process.data_dir)
    async with terminal("init", *folder) as after:
        await after("Provider", "other\n")
        await after("Its address", f"{model.url}\n")
        await after("Model", "scripted\n")
        await after("API key", "sk-test\n")
        await after("Time zone", "Mars/Olympus\n")
        await after("There is no time zone", "UTC\n")
        await after("Channel", "none\n")
    assert model.headers[0]["Authorization"] == "Bearer sk-test"
    await cli("config", "--set", "built_in_tools.enabled=['schedule', 'shell-exec']", *folder)
    await process.start()
    async with terminal("channels", "add", "telegram", "--base-url", telegram.url, *folder) as after:
        await after("token", "1:wrong\n")
        await after("Try again?", "y\n")
        await after("token", f"{TOKEN}\n")
        await after("channels pair CODE")

    def count(condition):
        with contextlib.closing(apsw.Connection(str(process.data_dir / "kernova.db"))) as database:
            database.set_busy_timeout(5000)
            return database.execute(f"SELECT count(*) FROM runs WHERE {condition}").fetchall()[0][0]

    async def kill_after_message(number):
        """A kill in the middle of a send would leave it in doubt, which is another test's subject."""
        sent = await telegram.message(number)
        await eventually(lambda: count("kind = 'send' AND status = 'completed'") == number)
        await process.kill()
        return sent

    async def exchange(number, *replies, **message):
        """The message arrives while the daemon is dead, and Telegram gives it twice."""
        model.script(*replies)
        telegram.push(message=telegram.say(**message))
        await process.start()
        return await kill_after_message(number)

    telegram.say("/start")
    code = re.search(r"pair (\w+)", (await telegram.message())["text"])[1]
    await cli("channels", "pair", code, "--owner", "default", *folder)
    await kill_after_message(1)

    await exchange(2, "It is 900.", caption="The rent?", document=telegram.file(PDF, file_name="lease.pdf"))
    assert "The rent is 900 euros" in str(model.requests[-1]["messages"])

    def set_reminder(_request):
        at = f"{datetime.now(UTC) + timedelta(seconds=7):%Y-%m-%dT%H:%M:%S}"
        return call("schedule", action="create", at=at, goal="Pay the rent")

    # On a slow machine it falls due before the kill, and must then still be answered after it.
    model.default = lambda _request: asyncio.Event().wait()
    await exchange(3, set_reminder, "I will.", text="Remind me")
    model.default = "Pay the rent now."
    await process.start()
    await kill_after_message(4)

    question = await exchange(5, call("shell-exec", command="echo ran >> log; cat log"), text="Run it")
    model.script(then_report(None))
    telegram.press(question, "Approve")
    await process.start()
    assert '"ran\\n"' in (await kill_after_message(6))["plain"]

    thinking = asyncio.Event()

    async def for_ever(_request):
        thinking.set()
        await asyncio.Event().wait()

    model.default = for_ever
    telegram.say("Write a novel")
    await process.start()
    await thinking.wait()
    await process.kill()
    await exchange(7, text="/stop")

    assert [each["plain"] for each in telegram.sent[1:4]] == ["It is 900.", "I will.", "Pay the rent now."]
    assert telegram.texts[6:] == ["Stopped. No tool had run."]
    assert (count("kind = 'message'"), count("kind = 'ask'"), count("kind = 'ask' AND ended_at IS NULL")) == (
        5,
        5,
        0,
    )
    assert (process.data_dir / "workspace/log").read_text() == "ran\n"
