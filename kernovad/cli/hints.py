"""The daemon's errors point to RPC methods. At a shell, the command is of more use."""

import re

COMMANDS = {
    "agent.list": "call agent.list",
    "app.list": "apps list",
    "approval.list": "approvals list",
    "channel.list": "channels list",
    "memory.list": "memory list",
    "process.list": "processes list",
    "rag.list": "rag list",
    "run.list": "runs list",
    "schedule.list": "schedules list",
    "thread.list": "threads list",
    "token.list": "token list",
    "tool.list": "tools list",
    "trigger.list": "triggers list",
    "watcher.list": "watch list",
    "workflow.list": "workflows list",
}
_POINTER = re.compile(rf"(?<=\b[Ss]ee )({'|'.join(map(re.escape, COMMANDS))})(?=\.$)")


def for_shell(message: str) -> str:
    return _POINTER.sub(lambda method: f"`kernovad {COMMANDS[method[0]]}`", message)
