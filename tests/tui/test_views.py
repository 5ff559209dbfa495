import asyncio

import pytest
from aiohttp import web

from kernova_client import Problem
from kernovad.tui.views import approvals
from tests.support.dashboard import dashboard
from tests.support.model_server import Chunks, call, then_report
from tests.support.waiting import eventually, pending_approval

PRICED = {"models": {"prices": {"openai/scripted": {"input": 1000, "output": 2000}}}}


@pytest.mark.parametrize("settings", [PRICED])
async def test_the_overview_follows_health_load_and_spend(ui, app):
    await ui.sees("openai/scripted", "0 unfinished", "$0.00 today", "No runs yet.")
    await app.ask("First")
    await app.ask("Second")
    await app.enqueue("nobody")
    await ui.sees("1 unfinished", "2 runs a minute", "$0.0400 today", "Second", "█")


async def test_the_overview_names_a_problem(ui, daemon):
    daemon.features.problem_sources.append(
        lambda: [Problem("storage_error", "The disk is full.", "Free some.")]
    )
    await ui.sees("unhealthy", "The disk is full.")


async def test_a_steps_prompt_is_shown_and_the_run_is_forked_there(ui, app, model):
    model.script("A bad answer", "A good answer")
    result = await app.agent("clerk", instructions="Be curt.").ask("The goal")
    await ui.go("Runs")
    await ui.press("slash")
    await ui.enter(result.run_id)
    await ui.sees("1 of 1", "The goal")
    await ui.press("enter")
    await ui.sees("model A bad answer")
    await ui.press("j", "j", "p")
    await ui.sees("Be curt.")
    await ui.press("escape", "f")
    await ui.enter("")
    await ui.enter("Be kind.")
    await ui.sees("model A good answer")
    assert model.requests[1]["messages"][0]["content"] == "Be kind."


@pytest.mark.parametrize("settings", [PRICED])
async def test_a_run_opens_as_a_tree_of_steps_and_children(ui, app, model):
    async def delegate(params):
        return (await app.ask("The inner goal", agent="inner")).answer

    app.tool("delegate", execute=delegate).agent("outer", tools=["delegate"]).agent("inner")
    model.script(call("delegate", to="inner"), "Inner answer", "Outer answer")
    result = await app.ask("The outer goal", agent="outer")
    await ui.go("Runs")
    await ui.press("slash")
    await ui.enter(result.run_id)
    await ui.sees("1 of 1", "The outer goal")
    await ui.press("enter")
    await ui.sees("├─✓ tool delegate", "├─✓ ask inner", "│ └─✓ model Inner answer", "└─✓ model Outer answer")
    rows = {line.split("✓")[1].split()[1]: line for line in ui.screen.splitlines()[4:12] if "✓ ask" in line}
    assert (rows["outer"].split()[-3:-1], rows["inner"].split()[-3:-1]) == (
        ["45", "$0.0600"],
        ["15", "$0.0200"],
    )

    await ui.press("j", "j", "j")
    await ui.sees("to: inner", "Result     Inner answer")
    await ui.press("j", "enter")
    await ui.sees("ask inner", without=["Outer answer"])
    await ui.press("escape")
    await ui.sees("Outer answer")
    await ui.press("escape")
    await ui.sees("Runs · /run_")


async def test_runs_are_cancelled_retried_and_filtered(ui, app, kernel, model):
    model.script(web.json_response({"error": {"message": "Bad request."}}, status=400))
    await app.ask("Doomed")
    model.script(Chunks(asyncio.Event().wait), "Second time lucky")
    slow = await app.submit("Slow")
    await ui.go("Runs")
    await ui.sees("● running", "✗ failed")
    await ui.press("r", "c", "n")
    assert (await kernel.runs.get(slow.run_id)).status == "running"
    await ui.press("c", "y")
    await ui.sees("cancelled")
    await ui.press("r", "y")
    await ui.sees("Second time lucky")

    await ui.press("f")
    await ui.sees("Nothing matches.")
    await ui.press("f", "f", "f")
    await ui.sees("Runs · failed", "Bad request.", without=["Slow"])
    await ui.press("escape")
    await ui.sees("Slow", "Doomed")


async def test_approvals_show_all_their_arguments_and_take_one_key(ui, app, model, restarts):
    script = "\n".join(f"line {number}" for number in range(500)) + " " + "x" * 5000 + "THE-END"
    model.default = then_report(call("restart", script=script))
    await ui.go("Approvals")
    first = await app.submit("Restart the web")
    await ui.sees("◆ 1 approval", "script: line 0", "more lines")
    await ui.press("enter", "G")
    await ui.sees("THE-END", "sre · Restart the web")
    await ui.press("y")
    assert ((await first.result()).answer, restarts) == ("restarted", [{"script": script}])
    await ui.sees("Nothing waits")

    model.default = then_report(call("restart", service="db"))
    second = await app.submit("Again")
    await ui.sees("service: db")
    await ui.press("n")
    assert "denied" in (await second.result()).answer
    await ui.sees("Nothing waits")

    third = await app.submit("Again")
    await ui.sees("service: db")
    await ui.press("N")
    await ui.enter("Not on a Friday")
    assert "Not on a Friday" in (await third.result()).answer
    await ui.press("f", "f")
    await ui.sees("Approvals · denied", "1 of 2")
    assert len(restarts) == 1


async def test_arguments_can_be_changed_before_approving(ui, app, model, restarts):
    model.default = then_report(call("restart", service="db"))
    run = await app.submit("Restart")
    await ui.go("Approvals")
    await ui.sees("service: db")
    await ui.press("e", "f7")
    await ui.enter('{"service": web}')
    await ui.sees("must be a JSON object", '{"service": web}')
    await ui.press("f7")
    await ui.enter('{"service": "web"}')
    await run.result()
    assert restarts == [{"service": "web"}]


async def test_a_key_does_not_decide_an_approval_that_has_just_taken_another_s_place(
    ui, app, kernel, model, restarts, monkeypatch
):
    model.script(call("restart", service="harmless"), call("restart", service="precious"))
    await app.submit("One")
    first = await pending_approval(app)
    await app.submit("Two")
    await ui.go("Approvals")
    await ui.sees("service: harmless", "1 of 2")
    monkeypatch.setattr(approvals, "_READING_S", 3600)
    await ui.press("colon", *"approve call")
    await ui.sees("Approve the call", without=["Deny the call"])
    await kernel.approvals.decide(first.id, "deny")
    await eventually(lambda: "precious" in ui.app.view.detail.text)
    await ui.press("enter")
    await ui.sees("The selected row has changed", "service: precious")
    await ui.press("y")
    await ui.sees("only just appeared")
    assert len((await kernel.approvals.list()).items) == 1


async def test_memories_are_added_found_promoted_and_forgotten(ui, app, kernel):
    await app.remember("The cat is called Miso", layer="shortterm")
    await app.remember("A secret of Ada's", owner="ada")
    await ui.go("Memory")
    await ui.press("a")
    await ui.enter("Deploys happen on Tuesdays")
    await ui.sees("longterm  Deploys happen", "1 of 2", without=["secret"])
    await ui.press("slash")
    await ui.enter("Miso")
    await ui.sees("▌shortterm The cat")
    await ui.press("p")
    await ui.sees("▌working   The cat")
    await ui.press("d", "y")
    await ui.sees("Forgotten.", without=["The cat"])
    assert [entry.content for entry in (await kernel.memory.list()).items] == ["Deploys happen on Tuesdays"]
    await ui.press("escape", "o")
    await ui.enter("ada")
    await ui.sees("owner ada", "A secret", without=["Deploys"])


async def test_the_journal_is_followed_written_and_searched(ui, app, kernel):
    await ui.go("Journal")
    await kernel.journal.decision("Use SQLite", 0.9)
    await ui.sees("decision", "Use SQLite", "Confidence  0.9")
    await ui.press("a")
    await ui.enter("Perhaps a cache")
    await ui.sees("thought     Perhaps a cache")
    await ui.press("slash")
    await ui.enter("sqlite")
    await ui.sees("/sqlite", "▌decision")
    await ui.press("escape")
    await app.ask("A question")
    await ui.sees("completed: ok")
    await ui.press("s")
    await ui.sees("Steps >", "A question")


async def test_tasks_say_who_serves_them_and_can_be_cancelled_and_retried(ui, app):
    await ui.go("Tasks")
    await app.enqueue("resize", {"file": "logo.png"})
    await ui.sees("No client serves `resize`", "file: logo.png", "1 pending")
    await ui.press("c", "y")
    await ui.sees("cancelled", without=["No client"])
    await app.task("resize", lambda payload: "resized it").ready()
    await ui.press("r", "y")
    await ui.sees("✓ completed", "resized it")


async def test_rules_are_listed_paused_fired_and_removed(ui, app, kernel, tmp_path):
    (tmp_path / "notes").mkdir()
    app.schedule("report", "0 9 1 1 *", goal="Write the report")
    app.trigger("on-deploy", "deploy.completed", goal="Check it")
    app.watch("notes", "notes/*.md", "memory")
    await ui.go("Rules")
    await ui.sees("0 9 1 1 *", "deploy.completed", "*.md", "Write the report")
    await ui.press("x", "y")
    await ui.sees("✓ completed")
    await ui.press("p")
    await ui.sees("paused", "u resume")
    await ui.press("u")
    await ui.sees("p pause")
    await ui.press("j", "d")
    await ui.sees("Remove this trigger?")
    await ui.press("y")
    await ui.sees("2 of 2", "watcher notes")
    assert (await kernel.triggers.list()).items == []


async def test_events_are_followed_until_the_cursor_moves(ui, kernel):
    await ui.go("Events")
    await ui.press("slash")
    await ui.enter("deploy")
    for number in range(3):
        await kernel.events.publish("deploy.completed", {"number": number})
    await kernel.events.publish("build.completed")
    await ui.sees("following", "number: 2", "1 of 3")
    await ui.press("j")
    await kernel.events.publish("deploy.completed", {"number": 3})
    await ui.sees("number: 1", "3 of 4", without=["build.completed"])
    await ui.press("g")
    await ui.sees("number: 3")


async def test_a_long_list_loads_as_it_is_scrolled_and_stays_true_at_its_end(daemon, app, kernel):
    ids = await asyncio.gather(*(app.enqueue("job", f"number {n}") for n in range(700)))
    async with dashboard(daemon.url) as ui:
        await ui.go("Tasks")
        await ui.sees("1 of 200+", "number 699")
        await ui.press("G")
        await ui.sees("700 of 700", "Input     number 0")
        await kernel.runs.cancel(ids[1])
        await kernel.runs.cancel(ids[699])
        await ui.sees("cancelled job")
        await ui.press("g")
        await eventually(lambda: "cancelled job" in ui.screen.splitlines()[4] and "699" in ui.screen)
