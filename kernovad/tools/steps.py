"""The bodies of the steps in `programs.use_tool`."""

import hashlib
from typing import Any, NamedTuple

import msgspec
from msgspec import structs

from kernova_client._wire import failure_of
from kernova_client.errors import (
    HandlerFailed,
    KernovaError,
    NotFound,
    OutcomeUnknown,
    ToolDenied,
    ToolInputValidationError,
)
from kernova_client.protocol.messages import TOOL_ATTACHMENTS, Attachments
from kernova_client.protocol.tools import Tool
from kernovad import approvals, attachments
from kernovad.approvals import grants
from kernovad.approvals.approvers import Approvers
from kernovad.approvals.at_most_once import PendingApproval, Unapproved, UnknownOutcome
from kernovad.approvals.grants import GrantScope
from kernovad.approvals.table import has_unknown_outcome
from kernovad.config import Settings
from kernovad.engine import Effect, Engine, Run, StepCall, emit_event
from kernovad.handlers import Outcome
from kernovad.kinds import preview
from kernovad.redaction import redact_failure
from kernovad.store import Store, Tx, load
from kernovad.tools import exposure
from kernovad.tools.arguments import parse_arguments
from kernovad.tools.clients import ClientTools
from kernovad.tools.guards import Guards, exact_call
from kernovad.tools.policy import guard_matches, names_of, permits
from kernovad.tools.programs import CALL, TOOL_CALL, Attempt, ToolResult, ToolUse
from kernovad.tools.source import Call, Commit
from kernovad.tools.toolbox import Toolbox


class _ApprovalNeed(NamedTuple):
    """Why a call waits for approval, and what `always` would grant."""

    reason: str
    prompt: str
    grant: GrantScope | None = None


_FORKED = _ApprovalNeed(
    "forked", "is made by a fork, and may repeat what the original run did. Approve to run it."
)


class ToolSteps:
    def __init__(
        self,
        store: Store,
        toolbox: Toolbox,
        settings: Settings,
        request_approval: approvals.Requester,
        approvers: Approvers,
    ) -> None:
        self._approvers = approvers
        self._guards = Guards(store.reader, settings)
        self._db = store.reader
        self._toolbox = toolbox
        self._settings = settings
        self._request_approval = request_approval

    def bind(self, engine: Engine) -> None:
        engine.bind(CALL, self._call)
        TOOL_CALL.bind(engine, request_approval=self._ask_about_unknown, settle=self._settle)

    async def _call(self, step: StepCall, use: ToolUse) -> Effect[Attempt]:
        try:
            call = self._choose(step, use)
            arguments = parse_arguments(use.arguments, call.tool.parameters)
            # A call that has already started can no longer be refused. Only its outcome remains to be found.
            if step.begun(object) is None and (need := await self._admit(call, arguments)):
                return lambda tx: self._await_approval(tx, call, need)
            call = structs.replace(call, may_redirect=self._guards.redirect_check(call, arguments))
        except KernovaError as error:
            refusal = ToolResult(error=failure_of(error))
            return lambda tx: self._record(tx, step.run, step.key, use, refusal)

        def emit_call(tx: Tx) -> None:
            called = {"tool": use.name, "callId": step.call_id, "arguments": arguments}
            emit_event(tx, step.run, "tool.called", called | {"dryRun": True} if use.dry_run else called)

        if step.begun(object) is None:
            step.on_begin(emit_call)
        outcome = await self._execute(call, arguments)
        # A write to our own database is safe to retry, but a fork would still be making it a second time.
        if use.in_fork and not use.approved and isinstance(outcome, Commit) and outcome.is_effect:
            return lambda tx: self._await_approval(tx, call, _FORKED)

        def record(tx: Tx) -> Attempt:
            # A call with no side effect to guard costs one commit, which holds both its events.
            if step.begun(object) is None:
                emit_call(tx)
            if isinstance(outcome, Commit) and exposure.is_exposed(tx, step.run):
                # What the tool stores or starts takes the mark from the run's row.
                exposure.expose(tx, step.run)
            result = _commit(tx, outcome) if isinstance(outcome, Commit) else outcome
            if not use.dry_run:
                self._guards.record(tx, call, arguments, result)
            return self._record(tx, step.run, step.key, use, result)

        return record

    async def _execute(self, call: Call, arguments: dict[str, Any]) -> ToolResult | Commit:
        if call.use.dry_run:
            return ToolResult(f"This is a dry run, so `{call.tool.name}` was not executed.")
        try:
            output = await self._toolbox.sources[call.tool.source].call(call, arguments)
        except OutcomeUnknown:
            raise
        except KernovaError as error:
            return ToolResult(error=failure_of(error))
        return output if isinstance(output, Commit) else _result_of(output)

    def _ask_about_unknown(self, tx: Tx, run: Run, unknown: UnknownOutcome[ToolUse]) -> str:
        prompt = f"may or may not have taken effect. {unknown.cause} Approve to run it again."
        return self._ask(tx, run, unknown.key, unknown.args, OutcomeUnknown.code, prompt)

    def _settle(self, tx: Tx, run: Run, unapproved: Unapproved[ToolUse], late: Outcome | None) -> ToolResult:
        result = (
            _refusal(unapproved)
            if late is None
            else ToolResult(error=late.error)
            if late.error
            else _result_of(late.output)
        )
        return self._record(tx, run, unapproved.key, unapproved.args, result)

    def _choose(self, step: StepCall, use: ToolUse) -> Call:
        tools = self._toolbox.offered(self._db, step.run, use.toolset, use.thread_id)
        tool = next((tool for tool in tools if tool.name == use.name), None)
        if tool is None:
            names = ", ".join(tool.name for tool in tools) or "none"
            raise NotFound(f"There is no tool named `{use.name}`. The tools on offer: {names}.")
        if use.cut_off:
            message = (
                "The reply was cut off at its token limit, so the tool did not run. Send a shorter call."
            )
            raise ToolInputValidationError(message)
        return Call(step, tool, use, tools)

    async def _admit(self, call: Call, arguments: dict[str, Any]) -> _ApprovalNeed | None:
        """Check a call against today's policy and definition, and say why it needs approval, if it does."""
        run, tool, use = call.run, call.tool, call.use
        await self._toolbox.ready([tool.name])
        current = self._toolbox.current(self._db, run, tool)
        if current is None:
            raise NotFound(f"The tool `{tool.name}` is no longer available.")
        if not permits(self._toolbox.policies(self._db, run), current):
            raise ToolDenied(f"The tool policy does not allow `{tool.name}`.")
        if use.approved or use.dry_run:
            return None
        if not tool.idempotent and has_unknown_outcome(self._db, _call_digest(run, use, arguments)):
            return _ApprovalNeed(
                "repeats_unknown", "is identical to one whose outcome is unknown. Approve to run it."
            )
        if use.in_fork and not tool.idempotent:
            return _FORKED

        this_call = exact_call(current, arguments)
        if await self._requires_approval(call, current, arguments):
            need = _ApprovalNeed("requires_approval", "needs approval.", this_call)
            return None if grants.covers(self._db, run.owner, this_call) else need
        required = self._guards.required_approval(call, current, arguments)
        if required is None or grants.covers(self._db, run.owner, this_call):
            return None
        if not await self._approvers.exist_for(call.step):
            raise required.refusal(tool.name)
        return _ApprovalNeed("requires_approval", f"needs approval, since {required.cause}.", required.grant)

    async def _requires_approval(self, call: Call, current: Tool, arguments: dict[str, Any]) -> bool:
        """Whether the tool's definition or the settings ask for one."""
        tool = call.tool
        listed = any(guard_matches(self._settings.approvals.required, name) for name in names_of(current))
        if not (listed or tool.requires_approval or current.requires_approval):
            return False
        source = self._toolbox.sources[tool.source]
        is_waived = isinstance(source, ClientTools) and await source.waives_approval(call, arguments)
        return listed or not is_waived or (current.requires_approval and not current.has_approval_rule)

    def _await_approval(self, tx: Tx, call: Call, need: _ApprovalNeed) -> PendingApproval:
        approval_id = self._ask(tx, call.run, call.step.key, call.use, need.reason, need.prompt)
        if need.grant:
            grants.offer(tx, approval_id, need.grant)
        return PendingApproval(approval_id, "permission")

    def _ask(self, tx: Tx, run: Run, key: str, use: ToolUse, reason: str, prompt: str) -> str:
        arguments = load(use.arguments.strip() or "{}", dict[str, Any])
        offered = self._toolbox.offered(tx, run, use.toolset, use.thread_id)
        tool = next((each for each in offered if each.name == use.name), None)
        question = approvals.Question(
            step_key=key,
            tool=use.name,
            arguments=arguments,
            reason=reason,
            message=f"The call to `{use.name}` {prompt}",
            timeout_ms=(tool and tool.approval_timeout_ms) or self._settings.approvals.timeout_ms,
            parameters=tool.parameters if tool else None,
            subject=_call_digest(run, use, arguments),
        )
        return self._request_approval(tx, run, question)

    def _record(self, tx: Tx, run: Run, key: str, use: ToolUse, result: ToolResult) -> ToolResult:
        if result.attachments:
            result = structs.replace(result, attachments=attachments.store(tx, run.owner, result.attachments))
            attachments.keep(tx, run.owner, result.attachments, run_id=run.id)

        if result.error:
            result = structs.replace(result, error=redact_failure(result.error))
        text, limit = result.text, self._settings.limits.tool_result_chars
        if len(text) > limit and not use.whole:
            cut = f"{text[:limit]}\n[Cut: this is the first {limit} of {len(text)} characters.]"
            if result.error:
                result = ToolResult(error=structs.replace(result.error, message=cut))
            else:
                result = structs.replace(result, output=cut)

        data = {"tool": use.name, "callId": f"{run.id}#{key}"}
        if result.error:
            error = {"code": result.error.code, "message": preview(result.error.message)}
            emit_event(tx, run, "tool.failed", data | {"error": error})
        else:
            emit_event(tx, run, "tool.completed", data | {"output": preview(text)})
        return structs.replace(result, edit=use.edit) if use.edit else result


def _commit(tx: Tx, commit: Commit) -> ToolResult:
    """A tool that refuses halfway through its writes leaves none of them, and its error is its result."""
    effects_before = len(tx.effects)
    try:
        with tx.connection:
            output = commit.write(tx)
    except KernovaError as error:
        del tx.effects[effects_before:]
        return ToolResult(error=failure_of(error))
    return ToolResult(output)


def _call_digest(run: Run, use: ToolUse, arguments: dict[str, Any]) -> bytes:
    conversation = ["thread", use.thread_id] if use.thread_id else ["run", run.root_id]
    call = msgspec.json.encode([run.owner, conversation, use.name, arguments], order="sorted")
    return hashlib.sha256(call).digest()[:16]


def _result_of(output: Any) -> ToolResult:
    """What a tool returned, with its files taken out of their envelope."""
    if not (isinstance(output, dict) and TOOL_ATTACHMENTS in output):
        return ToolResult(output)
    try:
        files = msgspec.convert(output[TOOL_ATTACHMENTS], Attachments)
    except msgspec.ValidationError as error:
        return ToolResult(
            error=failure_of(HandlerFailed(f"It ran, but its attachments cannot be used: {error}."))
        )
    return ToolResult(output.get("output"), attachments=files)


def _refusal(unapproved: Unapproved[ToolUse]) -> ToolResult:
    decision = unapproved.decision
    comment = f" The approver said: {decision.reason}" if decision and decision.reason else ""
    error: KernovaError
    if unapproved.was_attempted:
        error = OutcomeUnknown(
            f"The outcome is unknown: nobody knows whether this call took effect.{comment}"
        )
    elif decision and decision.status == "expired":
        error = ToolDenied("The approval expired before anyone answered, so the tool did not run.")
    else:
        error = ToolDenied(f"The call was denied, so the tool did not run.{comment}")
    return ToolResult(error=failure_of(error))
