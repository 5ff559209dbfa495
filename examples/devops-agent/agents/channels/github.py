import os

from kernova_client import InboundMessage, define_channel


def route(msg: InboundMessage) -> dict | None:
    payload = msg.metadata
    if payload.get("event") == "push" and payload.get("ref") == "refs/heads/main":
        pusher, commits = payload.get("pusher", {}).get("name", "Someone"), len(payload.get("commits", []))
        return {
            "agent": "devops",
            "input": f"{pusher} pushed {commits} commits to main. Check every service.",
        }
    if payload.get("event") == "release":
        tag = payload.get("release", {}).get("tag_name")
        return {"agent": "devops", "input": f"The release {tag} is out. Are the services fit to take it?"}
    return None


github = define_channel(
    "github",
    type="webhook",
    path="/hooks/github",
    secret=os.environ.get("GITHUB_WEBHOOK_SECRET"),
    on_message=route,
)
