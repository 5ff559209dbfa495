import os

from kernova_client import InboundMessage, define_channel


def route(msg: InboundMessage) -> dict:
    alert = msg.metadata
    return {
        "agent": "devops",
        "input": (
            f"{msg.sender} reports a problem with {alert.get('service', 'a service')}, "
            f"of severity {alert.get('severity', 'unknown')}: {msg.content}. Find the cause, and mend it."
        ),
    }


alerts = define_channel(
    "alerts", type="webhook", path="/hooks/alerts", secret=os.environ.get("ALERTS_SECRET"), on_message=route
)
