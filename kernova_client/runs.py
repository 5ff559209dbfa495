"""Handles on runs, and the results of `app.run`."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal

from kernova_client._json import to_json
from kernova_client._runtime.client import Client
from kernova_client._runtime.feeds import Feeds
from kernova_client._text import RepeatFilter, split_text
from kernova_client.protocol import agent_events, approvals, durable, intents, runs
from kernova_client.protocol.agent_events import AgentEvent
from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.base import UserType
from kernova_client.protocol.intents import AskResult
from kernova_client.protocol.models import FinishReason
from kernova_client.protocol.runs import Usage


class RunHandle(Generic[UserType]):
    """A handle on a run that the daemon has accepted. Only `cancel` ends the run; dropping the handle does not."""

    def __init__(
        self,
        run_id: str,
        owner: str | None,
        client: Client,
        feeds: Feeds,
        typed: Callable[[AskResult], AskResult],
    ) -> None:
        self.run_id = run_id
        self._owner = owner
        self._client = client
        self._feeds = feeds
        self._typed = typed

    async def result(self) -> AskResult[UserType]:
        """Wait for the agent's answer, or the workflow's output. A run that failed gives `success=False`."""
        return self._typed(
            await self._client.call(intents.RESULT, runs.GetRun(self.run_id, owner=self._owner))
        )

    async def events(self, *, after: int | None = None) -> AsyncGenerator[AgentEvent, None]:
        """Yield the run's text, tool calls, progress and approvals in order, until it ends.

        It starts at the run's beginning, or after the event whose `seq` is `after`, and goes on through restarts.
        """
        await self._client.ready()
        params = agent_events.Follow(self.run_id, after=after or 0, owner=self._owner)
        repeats = RepeatFilter()
        with self._feeds.follow(
            agent_events.FOLLOW, self._client.with_key(agent_events.FOLLOW, params)
        ) as follower:
            async for received in follower:
                for event in repeats.filter(received):
                    for piece in split_text(event):
                        yield piece
            await follower.reply

    async def signal(self, name: str, data: object = True, *, key: str | None = None) -> None:
        """Send durable code a signal. It is kept until `ctx.receive(name)` takes it, in the order sent."""
        params = durable.Signal(self.run_id, name, to_json(data), owner=self._owner, key=key)
        await self._client.call(durable.SIGNAL, params)

    async def cancel(self) -> None:
        """Cancel the run and its descendants, unless it has ended."""
        await self._client.call(runs.CANCEL, runs.CancelRun(self.run_id, owner=self._owner))


@dataclass(frozen=True, kw_only=True)
class CompleteResult(Generic[UserType]):
    """What `run` gives when the agent has answered."""

    status: Literal["complete"] = "complete"
    run_id: str
    output: UserType
    """The structured output, in its type; or else the answer."""
    answer: str
    usage: Usage
    finish_reason: FinishReason = "stop"
    """`length` for an answer that was cut off, which `allow_partial` accepts."""


@dataclass(frozen=True, kw_only=True)
class InterruptedResult(Generic[UserType]):
    """What `run` gives when the run waits for an approval."""

    status: Literal["interrupted"] = "interrupted"
    run_id: str
    approval: Approval
    """The approval that `resume` decides. If others are pending too, the next result is interrupted by one."""
    usage: Usage
    _client: Client = field(repr=False, compare=False)
    _follow: Callable[[], Awaitable["RunResult[UserType]"]] = field(repr=False, compare=False)

    async def resume(
        self,
        decision: Literal["approve", "deny"] | None,
        *,
        arguments: Mapping[str, Any] | None = None,
        reason: str | None = None,
        by: str | None = None,
    ) -> "RunResult[UserType]":
        """Decide the approval, and wait for the next result.

        If the approval was decided elsewhere, call `resume(None)` to go on waiting for the result.
        """
        if decision is not None:
            changed = None if arguments is None else to_json(dict(arguments))
            await self._client.call(
                approvals.DECIDE, approvals.Decide(self.approval.id, decision, changed, reason, by=by)
            )
        return await self._follow()


RunResult = CompleteResult[UserType] | InterruptedResult[UserType]
