"""An admin's screens, in Chromium."""

import asyncio

from aiohttp import web

from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.messages import Message
from kernovad.threads import log, threads
from tests.support.model_server import call, then_report
from tests.support.web_app import sign_in, visit

SCREENS = {
    "approvals": "Nothing is waiting for you",
    "runs": "Nothing has run yet",
    "memory": "Nothing is remembered yet",
    "problems": "No problems",
    "spend": "Nothing has been spent",
    "chat/new": "What shall we work on?",
}


async def test_each_screen_says_what_to_do_fits_a_phone_and_labels_its_controls(tab, app):
    await tab.emulate(390, 800, "dark")
    await sign_in(tab, app)
    for route, advice in SCREENS.items():
        await visit(tab, route)
        await tab.shows(".empty", advice)
        assert await tab.evaluate("document.querySelector('main').scrollWidth") == 390
        nodes = (await tab.send("Accessibility.getFullAXTree"))["nodes"]
        roles = ("button", "link", "textbox", "searchbox", "combobox")
        names = [node["name"]["value"] for node in nodes if node.get("role", {}).get("value") in roles]
        assert names and all(names)

    async def tab_to(name):
        for _ in range(25):
            await tab.press("Tab")
            if (
                await tab.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")
                == name
            ):
                return await tab.press("Enter")
        raise AssertionError(f"The keyboard does not reach {name}.")

    background = "getComputedStyle(document.body).backgroundColor"
    dark = await tab.evaluate(background)
    await tab_to("Menu")
    await tab_to("Switch between light and dark")
    assert await tab.evaluate(background) != dark
    await tab_to("Spend")
    await tab.shows("h1", "Spend")


async def test_the_inbox_shows_each_owners_approvals_as_they_come(tab, app, model):
    await sign_in(tab, app.tool("wipe", execute=lambda _: "Wiped.", requires_approval=True).agent("ops"))
    await visit(tab, "approvals")
    model.default = then_report(call("wipe", disk="<b>sda</b>"))
    asking = asyncio.create_task(app.ask("Wipe it", owner="ada"))
    await tab.shows(".approval", "<b>sda</b>For ada")
    await tab.until("document.title === '(1) Kernova'")
    await tab.click("button", "Always allow")
    assert (await asking).answer == "Wiped."
    assert (await app.ask("Again", owner="ada")).answer == "Wiped."
    await tab.shows(".grant", "wipedisk<b>sda</b>For ada")
    await tab.click("button", "Revoke")
    await tab.lacks(".grant")
    await tab.shows(".empty", "Nothing is waiting")
    await tab.choose("Status", "approved")
    await tab.shows(".approval .badge", "approved")


async def test_a_run_shows_its_steps_and_exact_prompt_and_can_be_retried_and_forked(tab, app, model):
    await sign_in(tab, app.tool("count", execute=lambda _: 7).agent("ops", instructions="Be <exact>."))
    model.script(
        call("count"), web.json_response({"error": {"message": "No."}}, status=400), "Eight.", "Seven."
    )
    await app.ask("How many?")
    await app.ask("Another")
    await visit(tab, "runs?status=failed")
    assert await tab.texts(".run .what span") == ["How many?"]
    await tab.click(".run")
    await tab.shows(".step", "tool:0:0count")

    await tab.click("summary", "model:0")
    await tab.click("button", "Show the prompt")
    await tab.shows(".prompt", "Be <exact>.")
    assert await tab.texts(".message pre") == [each["content"] for each in model.sent[0]["messages"]]

    await tab.click("button", "Dismiss")
    await tab.lacks("button", "Dismiss")
    await tab.click("button", "Retry")
    await tab.shows(".markdown", "Seven.")

    model.script("Sept.")
    await tab.click("summary", "model:1")
    await tab.click(".step:last-child button", "Fork from here")
    await tab.fill("dialog textarea", "In French.")
    await tab.click("dialog button", "Fork")
    await tab.shows(".markdown", "Sept.")
    first, *_, last = model.requests[-1]["messages"]
    assert (first["content"], last["content"]) == ("In French.", "7")


async def test_memory_is_searched_corrected_pinned_and_forgotten(tab, app, kernel):
    async def remembered():
        return [
            (each.content, each.pinned, each.tags)
            for each in (await kernel.memory.list(owner="ada", replaced=False)).items
        ]

    await kernel.memory.remember(content="Lives in Oslo", owner="ada", tags=["home"])
    await sign_in(tab, app)
    await visit(tab, "memory")
    await tab.fill("[aria-label=Owner]", "ada")
    await tab.fill("[type=search]", "Oslo")
    await tab.press("Enter")
    await tab.click("button", "Correct")
    await tab.fill("dialog textarea", "Lives in Bergen")
    await tab.click("dialog button", "Save")
    await tab.shows(".memory", "Lives in Bergen")
    await tab.click("button", "Show in every prompt")
    await tab.shows(".memory", "pinned")
    assert await remembered() == [("Lives in Bergen", True, ["home"])]

    await tab.click("button", "Forget")
    await tab.click("dialog button", "Forget")
    await tab.lacks(".memory")
    assert await remembered() == []


async def test_problems_and_spend_are_shown(tab, app, daemon):
    daemon.features.problem_sources.append(lambda: [Problem("disk_full", "It is <full>.", "Run `df`.")])
    for owner in ("ada", "ada", "bob"):
        await app.ask("Hello", owner=owner)
    await sign_in(tab, app)
    await tab.click("nav a", "Problems1")
    await tab.shows(".problem-card", "disk fullIt is <full>.Run df.")

    await tab.click("nav a", "Spend")
    await tab.shows(".day:last-child", "$0.06")
    assert await tab.texts("td:is(:first-child, :last-child)") == [
        *("openai/scripted", "$0.06"),
        *("ada", "$0.04", "bob", "$0.02"),
    ]


async def test_a_long_thread_and_many_runs_load_only_what_is_shown(tab, app, daemon):
    first = (await app.ask("Hello")).run_id

    def grow(tx):
        threads.ensure(tx, "default", "long")
        messages = (Message(("user", "assistant")[n % 2], f"Message {n}") for n in range(2000))
        log.append_messages(tx, "default", "long", None, messages)
        columns = [name for (name,) in tx.all("SELECT name FROM pragma_table_info('runs')")]
        copied = ", ".join(name for name in columns if name not in ("seq", "id", "key"))
        tx.execute(
            f"""WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100000)
            INSERT INTO runs (id, {copied}) SELECT 'copy' || n, {copied} FROM numbers, runs WHERE id = ?""",
            (first,),
        )

    await daemon.core.store.write(grow)
    await sign_in(tab, app)
    for route in (*SCREENS, "runs/copy5", "chat/long"):
        tab.received.clear()
        await visit(tab, route)
        assert sum(map(len, tab.received)) < 50_000, route

    shown = await tab.texts(".log > *")
    assert shown == [f"Message {n}" for n in range(1960, 2000)]
    await tab.until("document.querySelector('.transcript').scrollTop > 0")
    await tab.evaluate("document.querySelector('.transcript').scrollTop = 0")
    await tab.shows(".log", "Message 1920")
    assert await tab.texts(".log > *") == [f"Message {n}" for n in range(1920, 2000)]

    await visit(tab, "runs")
    await tab.click("main button", "Show more")
    await tab.until("document.querySelectorAll('.run').length === 100")
