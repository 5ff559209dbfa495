"""`--allow-shell`: approving the shell commands of the dashboard's own chats."""

import contextlib

from kernova_client.errors import KernovaError
from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.events import Event
from kernovad.tui.session import Refresher, Session

SHELL = "shell-exec"


class ShellApprover:
    """Approves only runs that were typed here. One from a channel, a rule or a script still needs a decision."""

    def __init__(self, session: Session) -> None:
        self.refresher = Refresher(self._sweep)
        self._session = session
        session.on_event.append(self._event_received)
        session.on_connect.append(self.refresher.request)

    def _event_received(self, event: Event) -> None:
        if event.type == "approval.requested" and event.data["tool"] == SHELL:
            self.refresher.request()

    async def _sweep(self) -> None:
        cursor = None
        with contextlib.suppress(KernovaError):
            while self._session.own_runs:
                page = await self._session.kernel.approvals.list(cursor=cursor)
                for approval in page.items:
                    await self._consider(approval)
                if (cursor := page.next_cursor) is None:
                    return

    async def _consider(self, approval: Approval) -> None:
        # Whether to repeat a command that may already have run is always a person's decision.
        if approval.tool != SHELL or approval.reason != "requires_approval":
            return
        kernel = self._session.kernel
        run_id: str | None = approval.run_id
        with contextlib.suppress(KernovaError):  # Someone else may decide first.
            while run_id and run_id not in self._session.own_runs:
                run_id = (await kernel.runs.get(run_id)).parent_id
            if run_id:
                await kernel.approvals.decide(approval.id, "approve", reason="kernovad ui --allow-shell")
