from kernova_client import define_trigger

on_critical_alert = define_trigger(
    "on-critical-alert",
    event="channel.message.alerts",
    filter={"severity": "critical"},
    agent="devops",
    goal="A critical alert came in. Check the health and metrics of the service. If unhealthy, restart it.",
    priority="critical",
    cooldown_ms=30_000,
    cooldown_key="service",
)
