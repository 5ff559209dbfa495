"""An application that looks after itself: agents, a tool, a schedule, a trigger, a thread, memory, a workflow
and a task. Run it with: scripts/python examples/autonomous.py

It serves until Ctrl+C. To rehearse an incident meanwhile, in the same folder:

    kernovad workflows run incident-response --input '{"service": "checkout"}' --data-dir data
"""

import asyncio
import sys

from kernova_client import Kernova

RUNBOOKS = {
    "cpu": "High CPU: add a replica, then look for a hot loop.",
    "disk": "A full disk: rotate the logs.",
}
CPU_PERCENT = {"checkout": 97, "catalog": 12}


def define_agents(app: Kernova) -> None:
    @app.tool(idempotent=True)
    def search(query: str) -> list[str]:
        """Search the runbooks."""
        return [text for topic, text in RUNBOOKS.items() if topic in query.lower()]

    app.agent(
        "assistant",
        instructions="Help the person on call. Look in the runbooks, and mind what you remember of them.",
        tools=["search", "date-time"],
    ).agent(
        "monitor",
        instructions="Watch over the system, and say in a few words what is out of the ordinary.",
        capabilities=["health"],
    )


def define_automation(app: Kernova) -> None:
    @app.schedule("health-check", "*/10 * * * *")
    async def health_check() -> None:
        result = await app.ask("Report on the system's health.", type="action", priority="low")
        if not result.success:
            print(f"The health check failed: {result.answer}", file=sys.stderr)

    app.trigger(
        "auto-recovery",
        "intent.failed",
        goal="Find out why this run failed, and put it right if you can.",
        priority="high",
        cooldown_ms=120_000,
    )

    @app.task("warmup-cache")
    def warm_up(payload: dict[str, str]) -> None:
        print(f"Warmed the cache: {payload['scope']}", flush=True)


def define_incident_response(app: Kernova) -> None:
    """An `action` is a tool or a task handler. Each is handed the output of the one before."""

    @app.tool("detect-anomaly", idempotent=True)
    def detect(service: str) -> dict[str, int]:
        return {"cpu": CPU_PERCENT[service]}

    @app.tool("root-cause-analysis", idempotent=True)
    def analyse(service: str, cpu: int) -> dict[str, object]:
        return {"service": service, "overloaded": cpu > 90}

    @app.task("apply-fix", idempotent=False)
    def add_replica(finding: dict[str, str]) -> None:
        if finding["overloaded"]:
            CPU_PERCENT[finding["service"]] //= 2

    @app.tool("verify-resolution", idempotent=True)
    def verify(service: str) -> str:
        return f"{service} is at {CPU_PERCENT[service]}% CPU"

    app.workflow(
        {
            "id": "incident-response",
            "name": "Incident Response",
            "steps": [
                {"id": "detect", "action": "detect-anomaly", "next": "analyze"},
                {"id": "analyze", "action": "root-cause-analysis", "next": "remediate"},
                {"id": "remediate", "action": "apply-fix", "next": "verify"},
                {"id": "verify", "action": "verify-resolution"},
            ],
        }
    )


async def main() -> None:
    # In production no model is downloaded unasked: set KERNOVA_MODEL, or a provider's key.
    app = await Kernova.create(
        env="production", data_dir="data", built_in_tools={"enabled": ["http-fetch", "date-time"]}
    )
    define_agents(app)
    define_automation(app)
    define_incident_response(app)

    await app.thread("main-session").add_message("system", "This is the on-call conversation.")
    # With a key, a restart of this script does not store them again.
    await app.remember("Version 2.4.0 is deployed.", "longterm", ["system"], key="version-2.4.0")
    await app.remember("Alert when CPU stays above 90% for five minutes.", "longterm", ["config"], key="cpu")
    await app.enqueue("warmup-cache", {"scope": "all"}, priority="high")

    print("Serving. Press Ctrl+C to stop.", flush=True)
    await app.serve(shutdown_timeout_ms=10_000)


if __name__ == "__main__":
    asyncio.run(main())
