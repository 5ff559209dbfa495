"""Attachments, instructions, the run feed and problems, from the command line."""

import asyncio
import json
import sys
from subprocess import PIPE

from kernova_client.protocol.daemon import Problem
from tests.support.daemons import cli
from tests.support.model_server import call
from tests.support.waiting import pending_approval


async def first_lines(count, *words):
    command = await asyncio.create_subprocess_exec(sys.executable, "-m", "kernovad", *words, stdout=PIPE)
    try:
        return [(await command.stdout.readline()).decode().rstrip() for _ in range(count)]
    finally:
        command.kill()
        await command.wait()


async def test_ask_takes_files_and_instructions_and_refuses_a_missing_file(daemon, model, tmp_path):
    (tmp_path / "a.txt").write_text("puffin")
    (tmp_path / "cat.png").write_bytes(b"\x89PNG")
    ask = ("ask", "What?", "--url", daemon.url, "--attach", str(tmp_path / "a.txt"), "--attach")
    code, _, err = await cli(*ask, str(tmp_path / "absent.png"))
    assert (code, model.requests) == (2, []) and "absent.png" in err
    assert (await cli(*ask, str(tmp_path / "cat.png"), "--instructions", "Rhyme."))[:2] == (0, "ok\n")
    sent = str(model.requests[0]["messages"])
    assert "puffin" in sent and "data:image/png;base64,iVBORw==" in sent and "Rhyme." in sent


async def test_an_unfinished_turn_is_shown_and_its_run_can_be_followed(daemon, app, kernel, model, tmp_path):
    app.tool("pay", execute=lambda _: "paid", requires_approval=True).agent("clerk")
    await app.ready()
    model.script(call("pay", sum=5), "All paid")
    (tmp_path / "bill.txt").write_text("5")

    async def run(*words):
        code, out, err = await cli(*words, "--url", daemon.url)
        assert code == 0, err
        return out.splitlines()

    (run_id,) = await run("threads", "send", "t", "Pay", "--agent=clerk", f"--attach={tmp_path}/bill.txt")
    approval = await pending_approval(app)
    following = asyncio.create_task(run("runs", "follow", run_id))
    assert (await run("threads", "show", "t"))[0] == "user (awaiting approval): Pay [attached: bill.txt]"
    entries = await first_lines(3, "threads", "follow", "t", "--url", daemon.url)
    assert entries == [
        "input: Pay [attached: bill.txt]",
        'tool_calls: pay({"sum": 5})',
        f"approval: {approval.message}",
    ]
    await kernel.approvals.decide(approval.id, "approve")
    assert await following == [
        "[started]",
        f"[pay waits for approval: kernovad approvals approve {approval.id}]",
        "[pay is approved]",
        '[tool_call: pay {"sum": 5}]',
        "[tool_result: pay gave paid]",
        "All paid",
        "[completed]",
    ]
    events = [json.loads(line) for line in await run("runs", "follow", run_id, "--json")]
    assert await run("runs", "follow", run_id, "--after", str(events[-2]["seq"])) == ["[completed]"]


async def test_runs_show_prints_a_past_request(daemon, app, model):
    model.script(call("math-eval", expression="1+1"))
    await app.ask("Add \x1b[2Jthem", run_id="r")
    code, last, _ = await cli("runs", "show", "r", "--prompt", "--url", daemon.url)
    assert code == 0 and last.startswith("model:1, to openai/scripted\n") and "\x1b" not in last
    assert "them\n\n--- assistant\n[Calls math-eval" in last
    _, first, _ = await cli("runs", "show", "r", "--prompt", "model:0", "--json", "--url", daemon.url)
    assert json.loads(first)["messages"] == model.sent[0]["messages"]


async def test_status_gives_each_problem_a_line_with_its_remedy(daemon):
    problems = [Problem("a", "One\nfault.", "Mend it."), Problem("b", "Another.", "Wait.")]
    daemon.features.problem_sources.append(lambda: problems)
    code, out, _ = await cli("status", "--url", daemon.url)
    assert code == 1 and "2 problems" in out
    assert out.splitlines()[-2:] == ["- One fault. Mend it.", "- Another. Wait."]
