"""The example's walk-through, on a scripted model and the real service."""

import asyncio
import re
import sys

import pytest

from kernova_client import Kernova
from tests.support.daemons import ROOT, cli
from tests.support.gateway import fetch, post, runs_of, settled
from tests.support.model_server import call, tool_results
from tests.support.projects import Dev
from tests.support.waiting import eventually

EXAMPLE = ROOT / "examples/devops-agent"
ALERT = {
    "source": "uptime-monitor",
    "severity": "critical",
    "service": "api-gateway",
    "message": "Service returned 503 for 60 seconds",
}


@pytest.fixture
async def service(monkeypatch):
    process = await asyncio.create_subprocess_exec(
        sys.executable, EXAMPLE / "service.py", "0", stdout=asyncio.subprocess.PIPE
    )
    try:
        address = re.search(r"127\.0\.0\.1:\d+", (await process.stdout.readline()).decode())[0]
        monkeypatch.setenv("API_GATEWAY_ADDRESS", address)
        for name in ("SLACK_BOT_TOKEN", "ALERTS_SECRET", "GITHUB_WEBHOOK_SECRET"):
            monkeypatch.delenv(name, raising=False)
        yield f"http://{address}"
    finally:
        process.kill()
        await process.wait()


def operator(request):
    """Goes by what the tools say, and leaves the routine check that a test may happen to meet alone."""
    if "critical alert" not in str(request["messages"]):
        return "Nothing to report."
    results = tool_results(request)
    if len(results) < 2:
        return call(["check-health", "get-metrics"][len(results)], service="api-gateway")
    if len(results) == 2 and "unhealthy" in results[0]:
        return call("restart-service", service="api-gateway")
    return f"Done: {results[-1]}"


async def test_an_alert_leads_to_one_restart_which_is_approved_after_a_kill(service, model, tmp_path):
    model.default = operator

    async def restarts():
        return (await fetch("GET", f"{service}/metrics"))[1]["restarts"]

    async with Dev(EXAMPLE, tmp_path / "data") as dev:
        await dev.start()
        assert (await post(f"{dev.gateway}/hooks/alerts", json=ALERT))[0] == 200
        await dev.shows(r"\[Channel: alerts\] Received a message from uptime-monitor")
        await dev.shows(r"\[Trigger: on-critical-alert\] Fired")
        await dev.shows(r"\[Agent: devops\] Goal: A critical alert")
        await dev.shows(r'\[Tool: check-health\] Returned .*"http_status": ?503')
        await dev.shows(r'\[Tool: get-metrics\] Returned .*"memory_percent": ?95')
        command = (await dev.shows(r"\[Approval\] .*restart-service.*\n +kernova (.*)\n"))[1]

        await dev.kill()
        await dev.start()
        await dev.shows(re.escape(command))
        assert await restarts() == 0
        assert (await cli(*command.split()))[0] == 0
        await dev.shows(r'\[Agent: devops\] Response: Done: .*"healthy"')

        async with Kernova.create(url=dev.url) as app:
            await settled(app)
            asks = [run for run in await runs_of(app, "ask") if run.priority > 0]
            handled = await runs_of(app, "message")
            approvals = (await app.get_kernel().approvals.list(status="all")).items
        assert [run.status for run in asks + handled] == ["completed", "completed"]
        assert ([each.status for each in approvals], await restarts()) == (["approved"], 1)
        assert "reports a problem" not in str(model.requests)

        push = {"ref": "refs/heads/main", "pusher": {"name": "octocat"}, "commits": [{}, {}]}
        await post(f"{dev.gateway}/hooks/github", json=push, headers={"X-GitHub-Event": "push"})
        await dev.shows("Goal: octocat pushed 2 commits to main")


async def test_the_cooldown_is_for_each_service(service, model, tmp_path):
    async with Dev(EXAMPLE, tmp_path / "data") as dev:
        await dev.start()
        for name in ("api-gateway", "api-gateway", "billing"):
            assert (await post(f"{dev.gateway}/hooks/alerts", json=ALERT | {"service": name}))[0] == 200

        def alerts():
            texts = [str(request["messages"]) for request in model.requests]
            return [text for text in texts if "critical alert" in text]

        await eventually(lambda: len(alerts()) >= 2)
        assert sorted("billing" in text for text in alerts()) == [False, True]
