from kernova_client import define_trigger

scheduled_health_check = define_trigger(
    "scheduled-health-check",
    event="schedule.5m",
    agent="devops",
    goal="This is a routine check of every service. Report only what is wrong.",
    priority="low",
    cooldown_ms=300_000,
)
