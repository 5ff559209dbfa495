"""What a `user` token is shown: the answers of the runs that it started, and nothing of how they were reached.

The arguments and results of tools belong to whoever wrote the agent, and may hold what its user must not see.
"""

from typing import Any

from msgspec import structs

from kernova_client.protocol.agent_runs import RunOutcome
from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.base import Failure, Page
from kernova_client.protocol.events import Event
from kernova_client.protocol.journal import JournalEntry
from kernova_client.protocol.messages import Message, ToolCall
from kernova_client.protocol.processes import ProcessInfo
from kernova_client.protocol.runs import Run
from kernova_client.protocol.threads import CallResult, ThreadContext, ThreadMessage, ThreadMessages
from kernova_client.protocol.workflows import WorkflowInstance
from kernovad.auth import Identity
from kernovad.engine import runs
from kernovad.events.catalog import is_reserved
from kernovad.feed.events import status_only
from kernovad.kinds.workflow import WORKFLOW
from kernovad.store import Reader

# By the first word of an event's type, the only fields of its data that a user is shown.
_EVENT_FIELDS = {
    "tool": ("tool", "callId"),
    "approval": ("id", "runId", "tool", "status", "expiresAt"),
    "workflow": ("kind", "name", "step"),
}
_HIDDEN_EVENTS = ("agent.trace.", "agent.delegated", "agent.reflected", "run.late_result", "task.retrying")


def started_by(identity: Identity, run: runs.Run | None) -> bool:
    """Whether this token, or another of the same owner and app, started a run. So a token can be replaced."""
    if run is None or run.owner != identity.owner or run.user_app is None:
        return False
    return identity.app in (None, run.user_app)


class UserView:
    def __init__(self, db: Reader, identity: Identity) -> None:
        self._db = db
        self._identity = identity

    def of(self, value: Any) -> Any:
        """A method's result, or an event, as the user may see it. None if it may see nothing of it."""
        match value:
            case list():
                return [shown for shown in map(self.of, value) if shown is not None]
            case Page() | ThreadMessages():
                return structs.replace(value, items=self.of(value.items))
            case ThreadContext():
                return structs.replace(value, messages=self.of(value.messages))
            case RunOutcome():
                return structs.replace(value, approvals=[status_only(each) for each in value.approvals])
            case Run():
                is_workflow = value.kind == WORKFLOW.kind
                input = {"input": value.input["input"]} if is_workflow else value.input
                return structs.replace(value, input=input, steps=[])
            case WorkflowInstance():
                steps = [
                    structs.replace(each, output=None, error=_without_details(each.error))
                    for each in value.steps
                ]
                return structs.replace(value, steps=steps)
            case Approval():
                return status_only(value) if self._works_for_user(value.run_id) else None
            case ProcessInfo():
                is_own = runs.require(self._db, value.id).guest == self._identity.owner
                return structs.replace(value, arguments={}) if is_own else None
            case Message():
                content = "" if value.role == "tool" else value.content
                return structs.replace(value, content=content, tool_calls=self.of(value.tool_calls), extra={})
            case ThreadMessage():
                return structs.replace(value, calls=self.of(value.calls), results=self.of(value.results))
            case ToolCall():
                return structs.replace(value, arguments="{}", extra={})
            case CallResult():
                return structs.replace(value, output=None, error=_without_details(value.error))
            case JournalEntry():
                return None if value.event else value
            case Event():
                return self._event(value)
        return value

    def _event(self, event: Event) -> Event | None:
        if not is_reserved(event.type) or event.run_id is None:
            return event
        if event.type.startswith(_HIDDEN_EVENTS):
            return None
        if not started_by(self._identity, runs.get(self._db, event.run_id)):
            return None
        if fields := _EVENT_FIELDS.get(event.type.partition(".")[0]):
            return structs.replace(
                event, data={name: event.data[name] for name in fields if name in event.data}
            )
        return event

    def _works_for_user(self, run_id: str) -> bool:
        run = runs.get(self._db, run_id)
        return run is not None and started_by(self._identity, runs.get(self._db, run.root_id))


def _without_details(error: Failure | None) -> Failure | None:
    return error and Failure(error.code, "The call failed.")
