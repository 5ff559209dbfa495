from kernova_client import define_trigger

on_deploy_complete = define_trigger(
    "on-deploy-complete",
    event="deploy.completed",
    agent="devops",
    goal="A deployment has finished. Check every service, and report.",
    priority="high",
    cooldown_ms=10_000,
)
