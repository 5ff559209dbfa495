"""`app.run`: a run in detail, with events, middleware and interruptions."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, Unpack

import msgspec

from kernova_client._app.approving import Approving
from kernova_client._app.asking import Asking
from kernova_client._functions import call_function, to_json
from kernova_client._link.link import Link
from kernova_client._output import Output, schema_of
from kernova_client._wire import build, checked
from kernova_client.errors import RunCancelled
from kernova_client.middleware import Middleware, _Chains
from kernova_client.protocol import agent_runs as rpc
from kernova_client.protocol import approvals
from kernova_client.protocol.agent_events import AgentEvent
from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Callback, Priority, Value
from kernova_client.protocol.models import ThinkingLevel
from kernova_client.protocol.runs import Usage
from kernova_client.providers import Model, _camel_keys, model_reference

log = logging.getLogger("kernova")

Messages = str | Sequence[Mapping[str, Any] | rpc.RunMessage]


class RunOptions(TypedDict, total=False):
    agent: str | None
    app: str | None
    run_id: str | None
    key: str | None
    owner: str | None
    thread_id: str | None
    priority: Priority
    model: Model | None
    temperature: float | None
    thinking_level: ThinkingLevel | None
    max_output_tokens: int | None
    output: Output
    metadata: Mapping[str, Any] | None
    timeout_ms: int | None
    dry_run: bool


@dataclass(frozen=True, kw_only=True)
class CompleteResult:
    status: Literal["complete"] = "complete"
    run_id: str
    output: Any
    """The structured output, in its type; or else the answer."""
    answer: str
    usage: Usage


@dataclass(frozen=True, kw_only=True)
class InterruptedResult:
    status: Literal["interrupted"] = "interrupted"
    run_id: str
    approval: Approval
    """What `resume` decides. If others are pending too, the next result is interrupted by one of them."""
    usage: Usage
    _run: "_Run" = field(repr=False, compare=False)

    async def resume(
        self,
        decision: Literal["approve", "deny"] | None,
        *,
        arguments: Mapping[str, Any] | None = None,
        reason: str | None = None,
    ) -> "RunResult":
        """Decide, and follow the run further. With None, it is left to someone else to have decided."""
        if decision is not None:
            changed = None if arguments is None else to_json(dict(arguments))
            await self._run.app._call(
                approvals.DECIDE, approvals.Decide(self.approval.id, decision, changed, reason)
            )
        return await self._run.follow()


RunResult = CompleteResult | InterruptedResult


class _AnyEvent(Value):
    """A `run.event` that is not yet read, since a newer daemon may have more types."""

    run_id: str
    event: dict[str, Any]


@dataclass
class _Run:
    app: "Running"
    params: rpc.RunAgent
    output: Output
    on_event: Callable[[AgentEvent], object] | None
    signal: asyncio.Event | None
    chains: _Chains | None
    seen: int = 0
    killer: asyncio.Task[None] | None = None

    async def follow(self) -> RunResult:
        run_id, handlers = str(self.params.run_id), self.app._serving.handlers
        if self.chains:
            handlers[Named(rpc.MIDDLEWARE, run_id)] = self.chains
        if self.signal and self.killer is None:
            self.killer = asyncio.create_task(self._cancel_on(self.signal))
        is_over = True
        try:
            outcome = await self._next_outcome()
            while outcome.approvals and await self.app._handler_decides(outcome.approvals):
                outcome = await self._next_outcome()
            is_over = outcome.status == "complete"
        except asyncio.CancelledError:
            self.app._cancel_run(run_id)
            raise
        finally:
            if is_over and self.killer:
                self.killer.cancel()
            if is_over and self.chains:
                handlers.pop(Named(rpc.MIDDLEWARE, run_id), None)
                self.chains.close()
        if not is_over:
            return InterruptedResult(
                run_id=run_id, approval=outcome.approvals[0], usage=outcome.usage, _run=self
            )
        output = self.app._typed(outcome.output, self.output, outcome.agent)
        return CompleteResult(run_id=run_id, output=output, answer=outcome.answer, usage=outcome.usage)

    async def _next_outcome(self) -> rpc.RunOutcome:
        run_id, inbox = str(self.params.run_id), asyncio.Queue[dict[str, Any] | None]()
        reply = self.app._link.send(rpc.RUN, self.params)
        reply.add_done_callback(lambda _: inbox.put_nowait(None))
        inboxes = self.app._inboxes.setdefault(run_id, [])
        inboxes.append(inbox)
        try:
            while event := await inbox.get():
                await self._deliver(event)
            return await reply
        finally:
            reply.cancel()
            inboxes.remove(inbox)
            if not inboxes:
                del self.app._inboxes[run_id]

    async def _deliver(self, fields: dict[str, Any]) -> None:
        if self.on_event is None or fields["seq"] <= self.seen:
            return
        self.seen = fields["seq"]
        try:
            await call_function(self.on_event, msgspec.convert(fields, AgentEvent))
        except Exception:
            log.exception("on_event failed on event %d, of type %s", self.seen, fields["type"])

    async def _cancel_on(self, signal: asyncio.Event) -> None:
        await signal.wait()
        self.app._cancel_run(str(self.params.run_id))


class Running(Asking, Approving):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._inboxes: dict[str, list[asyncio.Queue[dict[str, Any] | None]]] = {}
        link.listen(Callback(rpc.EVENT.name, _AnyEvent, rpc.EVENT.summary), self._run_event_received)

    async def run(
        self,
        messages: Messages,
        *,
        on_event: Callable[[AgentEvent], object] | None = None,
        signal: asyncio.Event | None = None,
        middleware: Sequence[Middleware] = (),
        **options: Unpack[RunOptions],
    ) -> RunResult:
        """Run an agent on a conversation, until it completes or an approval interrupts it. A failure raises.

        Setting `signal`, or cancelling this call, cancels the run.
        """
        chains = _Chains(middleware) if middleware else None
        fields = {
            **options,
            "model": model_reference(self, options.get("model")),
            "output": schema_of(options.get("output")),
            "metadata": to_json(options.get("metadata") or {}),
        }
        params = build(rpc.RunAgent, messages=_conversation(messages), middleware=bool(chains), **fields)
        await self.ready()
        if signal and signal.is_set():
            raise RunCancelled("The signal was already set, so no run was started.")
        params = self._keyed(rpc.RUN, params)
        return await _Run(self, params, options.get("output"), on_event, signal, chains).follow()

    def _run_event_received(self, delivery: _AnyEvent) -> None:
        for inbox in self._inboxes.get(delivery.run_id, ()):
            inbox.put_nowait(delivery.event)


def _conversation(messages: Messages) -> list[rpc.RunMessage]:
    if isinstance(messages, str):
        return [rpc.RunMessage("user", messages)]
    listed = [_camel_keys(each) if isinstance(each, Mapping) else each for each in messages]
    return checked({"messages": to_json(listed)}, rpc.RunAgent).messages
