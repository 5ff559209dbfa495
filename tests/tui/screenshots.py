"""Screenshots of every view, of a real daemon with a scripted model and made-up work.

scripts/python -m tests.tui.screenshots FOLDER [COLUMNS ROWS]

docs/dashboard.svg is `overview.svg` at 112 by 28.
"""

import asyncio
import os
import re
import sys
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova, Process, tool
from kernovad import clock
from tests.support.daemons import InProcessDaemon
from tests.support.dashboard import dashboard
from tests.support.model_server import ModelServer, call, tool_results

ANSWER = """Checkout is slow because **the connection pool is exhausted**:

- `orders-db` has 50 of 50 connections in use
- p99 rose from 180 ms to 2.4 s after deploy `7f3a`

```sh
kubectl rollout undo deploy/checkout
```"""
GOALS = [
    ("sre", "Is the nightly backup healthy?"),
    ("reviewer", "Review pull request 412"),
    ("sre", "Summarise last night's alerts"),
    ("reviewer", "Draft the release notes for 2.8"),
]
SETTINGS = {
    "models": {"prices": {"openai/scripted": {"input": 300, "output": 900}}, "detect_ollama": False},
    "memory": {"embedder": "mock"},
}


class Backfill(Process):
    def describe(self):
        return f"Copied {self.state['rows']:,} rows of {self.state['table']}."

    @tool
    def throttle(self, rows_per_second: int):
        self.state["rate"] = rows_per_second


def reply(request):
    goal = next(each["content"] for each in reversed(request["messages"]) if each["role"] == "user")
    if tool_results(request):
        return {"content": ANSWER, "reasoning_content": "The pool is full, and it began with the deploy."}
    if "slow" in goal:
        return call("query_metrics", service="checkout", window="15m")
    if "Roll back" in goal:
        script = "kubectl rollout undo deploy/checkout\nkubectl rollout status deploy/checkout"
        return call("run_script", cluster="prod-eu", script=script, timeout=120)
    return "Done."


def define(app, folder):
    def fail(payload):
        raise ConnectionError("The mail server refused the connection.")

    app.agent("sre", description="Keeps production up")
    app.agent("reviewer", description="Reads pull requests")
    app.tool("query_metrics", execute=lambda params: {"p99Ms": 2400, "pool": "50/50"})
    app.tool("run_script", execute=lambda params: "ok", requires_approval=True)
    app.tool("backfill", execute=lambda params: Backfill(**params, rate=500))
    app.task("index-page", lambda payload: "indexed")
    app.task("send-digest", fail)
    app.schedule("morning-report", "0 9 * * 1-5", goal="Write the morning report", agent="sre")
    app.schedule("rotate-keys", "0 3 1 * *", goal="Rotate the keys", agent="sre")
    app.trigger("on-deploy", "deploy.completed", goal="Check the new deploy", agent="sre")
    app.watch("runbooks", f"{folder}/**/*.md", "ingest")


async def live_a_little(app):
    """Three weeks of asks, and then six minutes of tasks, on the daemon's clock."""
    kernel = app.get_kernel()
    clock.jump(-21 * 86_400_000 - 360_000)
    for day in range(21):
        for agent, goal in GOALS[: 1 + day * 5 % 7 % 4]:
            await app.ask(goal, agent=agent)
        clock.jump(86_400_000)
    for moment in range(36):
        for page in range(1 + moment * moment % 11):
            await kernel.runs.wait(await app.enqueue("index-page", {"page": page}))
        clock.jump(10_000)


async def work(app):
    kernel = app.get_kernel()
    for table, rows, change in (
        ("carts", 900, "kill"),
        ("invoices", 52_000, "suspend"),
        ("orders", 8_100, "get"),
    ):
        started = await kernel.tools.invoke(name="backfill", arguments={"table": table, "rows": rows})
        await getattr(kernel.processes, change)(started.output["processId"])
    await app.remember("The orders database allows 50 connections.", tags=["database"])
    await app.remember("Deploys are frozen on Fridays after 15:00.", tags=["policy"])
    await app.remember("Checkout latency is under investigation.", layer="working")
    await app.remember("The on-call engineer prefers short summaries.", layer="shortterm")
    await kernel.journal.decision("Roll back before looking for the leak.", 0.8)
    await kernel.schedules.pause("rotate-keys")
    await kernel.schedules.fire("morning-report")
    await kernel.events.publish("deploy.completed", {"service": "checkout", "commit": "7f3a"})
    await kernel.runs.wait(await app.enqueue("send-digest", {"to": "team"}, max_retries=0))
    await app.enqueue("resize-image", {"file": "logo.png"}, priority="high")
    for agent, goal in GOALS[:2]:
        await app.ask(goal, agent=agent)
    await app.submit("Roll back checkout", agent="sre", thread_id="incident")


async def tour(operator, save):
    await operator.go("Chat")
    await save("chat-empty")
    await operator.press("ctrl+g")
    await save("chat-agents")
    await operator.press(*"sre", "enter")
    await operator.enter("Why is checkout slow?")
    await operator.sees("tokens")
    await save("chat")
    for title in (
        "Overview",
        "Runs",
        "Approvals",
        "Memory",
        "Journal",
        "Tasks",
        "Rules",
        "Processes",
        "Events",
    ):
        await operator.go(title)
        await save(title.lower())
    for name, keys in {
        "steps": ["3", "enter"],
        "step": ["j", "j", "j"],
        "help": ["4", "?"],
        "edit": ["escape", "e"],
        "confirm": ["escape", "5", "d"],
        "palette": ["n", ":"],
    }.items():
        await operator.press(*keys)
        await save(name)


async def main(out, size):
    out.mkdir(parents=True, exist_ok=True)
    os.environ["TZ"] = "UTC"
    time.tzset()

    async def save(name):
        await asyncio.sleep(0.8)
        svg = operator.app.export_screenshot(title="kernovad ui", simplify=True)
        # Without its web fonts, the picture fetches nothing.
        svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
        svg = svg.replace("Fira Code,", "Menlo, 'DejaVu Sans Mono', Consolas,")
        (out / f"{name}.svg").write_text(re.sub(r"\n\s*\n", "\n", svg))

    with tempfile.TemporaryDirectory() as folder:
        async with ModelServer() as model:
            model.default = reply
            os.environ.update(OPENAI_BASE_URL=model.url, KERNOVA_MODEL="openai/scripted")
            async with InProcessDaemon(Path(folder) / "data", SETTINGS) as daemon:
                async with dashboard(daemon.url, size) as operator:
                    await save("overview-empty")
                    await operator.go("Approvals")
                    await save("approvals-empty")
                async with Kernova.create(url=daemon.url, name="ops") as app:
                    define(app, folder)
                    await live_a_little(app)
                    await work(app)
                    async with dashboard(daemon.url, size) as operator:
                        await tour(operator, save)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), tuple(map(int, sys.argv[2:])) or (80, 24)))
