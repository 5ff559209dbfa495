import os

from kernova_client import InboundMessage, define_channel


def route(msg: InboundMessage) -> dict | None:
    if "@devops" in msg.content or msg.metadata.get("channelType") == "im":
        return {"agent": "devops", "input": msg.content}
    return None


if "SLACK_BOT_TOKEN" in os.environ:
    slack = define_channel(
        "slack",
        type="slack",
        config={"token": os.environ["SLACK_BOT_TOKEN"], "signing_secret": os.environ["SLACK_SIGNING_SECRET"]},
        on_message=route,
    )
