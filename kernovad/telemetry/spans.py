"""Turns operations into spans, by OpenTelemetry's GenAI conventions.

Span ids are hashes of run ids, so a trace stays whole across restarts, and a span that is sent twice keeps its id.
"""

import hashlib
import os
from collections.abc import Iterator
from typing import Any

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode, TraceFlags

from kernova_client.protocol.base import Failure
from kernova_client.protocol.messages import Message
from kernova_client.protocol.runs import Usage
from kernovad import __version__
from kernovad.engine import Run, steps
from kernovad.kinds.ask import ASK, Answer, AskInput
from kernovad.store import Reader, dump, load
from kernovad.telemetry.operations import ModelCalled, OperationReader, RunEnded, ToolCalled
from kernovad.threads.turns import PREPARE_KEY

_SCOPE = InstrumentationScope("kernovad", __version__)
_PROVIDERS = {
    "gemini": "gcp.gemini",
    "bedrock": "aws.bedrock",
    "azure": "azure.ai.openai",
    "mistral": "mistral_ai",
}
_CONTENT_CHARS = 8000
_NS_PER_MS = 1_000_000

Attributes = dict[str, Any]


class SpanMaker:
    def __init__(self, record_content: bool) -> None:
        self._record_content = record_content
        self._operations = OperationReader()
        name = os.environ.get("OTEL_SERVICE_NAME") or "kernovad"
        self._resource = Resource.create({"service.name": name, "service.version": __version__})

    def between(self, db: Reader, after: int, through: int) -> Iterator[ReadableSpan]:
        for operation in self._operations.between(db, after, through):
            match operation:
                case RunEnded():
                    yield self._run(db, operation)
                case ModelCalled():
                    yield self._model_call(db, operation)
                case ToolCalled():
                    yield self._tool_call(operation)

    def _run(self, db: Reader, ended: RunEnded) -> ReadableSpan:
        run, usage = ended.run, load(ended.run.usage, Usage)
        name, attributes = f"{run.kind} {run.name}", _usage(usage) if usage else {}
        attributes |= {"kernova.run.kind": run.kind, "kernova.run.status": ended.status}
        if run.kind == ASK.kind:
            name = f"invoke_agent {run.name}"
            attributes |= self._agent(db, run, ended.status)
        elif run.kind == "workflow":
            name = f"invoke_workflow {run.name}"
            attributes |= {"gen_ai.operation.name": "invoke_workflow", "gen_ai.workflow.name": run.name}
        parent = self._context(run, run.parent_id) if run.parent_id else None
        times = (ended.started_at, ended.ended_at)
        return self._span(name, run, self._context(run, run.id), parent, times, attributes, ended.error)

    def _agent(self, db: Reader, run: Run, status: str) -> Attributes:
        ask = load(run.input, AskInput)
        attributes = _model(_prepared_model(db, run)) | {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.name": ask.agent,
            "gen_ai.conversation.id": ask.thread_id,
        }
        if self._record_content:
            attributes["gen_ai.input.messages"] = _messages(Message("user", ask.goal))
            if status == "completed" and run.output:
                answer = Message("assistant", load(run.output, Answer).answer)
                attributes["gen_ai.output.messages"] = _messages(answer, "stop")
        return attributes

    def _model_call(self, db: Reader, called: ModelCalled) -> ReadableSpan:
        reply = called.reply
        attributes = _model(reply.model if reply else _prepared_model(db, called.run))
        attributes["gen_ai.operation.name"] = "chat"
        if reply:
            attributes |= _usage(reply.usage)
            attributes["gen_ai.response.finish_reasons"] = reply.finish_reason and [reply.finish_reason]
        if reply and self._record_content:
            attributes["gen_ai.output.messages"] = _messages(reply.message, reply.finish_reason or "stop")
        return self._step(
            f"chat {attributes.get('gen_ai.request.model', '')}", called, attributes, SpanKind.CLIENT
        )

    def _tool_call(self, called: ToolCalled) -> ReadableSpan:
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": called.tool,
            "gen_ai.tool.call.id": f"{called.run.id}#{called.step.key}",
            "gen_ai.tool.call.result": called.output if self._record_content else None,
        }
        return self._step(f"execute_tool {called.tool}", called, attributes, SpanKind.INTERNAL)

    def _step(
        self, name: str, called: ModelCalled | ToolCalled, attributes: Attributes, kind: SpanKind
    ) -> ReadableSpan:
        run, step = called.run, called.step
        context, parent = (
            self._context(run, f"{run.id}#{step.key}#{step.started_at}"),
            self._context(run, run.id),
        )
        attributes |= {"kernova.step.key": step.key, "kernova.step.attempt": step.attempt}
        times = (step.started_at, step.ended_at or step.started_at)
        return self._span(name, run, context, parent, times, attributes, called.error, kind)

    def _context(self, run: Run, subject: str) -> SpanContext:
        """A retry of a run is a span of its own, in the same trace."""
        span_id = _hash(f"{subject}@{self._operations.retried_at.get(subject, '')}", 8)
        return SpanContext(_hash(run.root_id, 16), span_id, False, TraceFlags(TraceFlags.SAMPLED))

    def _span(
        self,
        name: str,
        run: Run,
        context: SpanContext,
        parent: SpanContext | None,
        times: tuple[int, int],
        attributes: Attributes,
        error: Failure | None,
        kind: SpanKind = SpanKind.INTERNAL,
    ) -> ReadableSpan:
        attributes |= {"kernova.run.id": run.id, "kernova.app": run.app, "error.type": error and error.code}
        # An error's text may quote a prompt or a tool's arguments.
        description = error.message[:_CONTENT_CHARS] if error and self._record_content else None
        return ReadableSpan(
            name.strip(),
            context,
            parent,
            self._resource,
            {key: value for key, value in attributes.items() if value is not None},
            kind=kind,
            status=Status(StatusCode.ERROR, description) if error else Status(),
            start_time=times[0] * _NS_PER_MS,
            end_time=times[1] * _NS_PER_MS,
            instrumentation_scope=_SCOPE,
        )


def _hash(text: str, size: int) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:size])


def _prepared_model(db: Reader, run: Run) -> str | None:
    prepared = steps.get(db, run.id, PREPARE_KEY) if run.kind == ASK.kind else None
    return load(prepared.result).get("model") if prepared and prepared.result else None


def _model(model: str | None) -> Attributes:
    if model is None:
        return {}
    provider, _, name = model.partition("/")
    return {"gen_ai.provider.name": _PROVIDERS.get(provider, provider), "gen_ai.request.model": name}


def _usage(usage: Usage) -> Attributes:
    return {
        "gen_ai.usage.input_tokens": usage.input_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": usage.cached_tokens or None,
        "gen_ai.usage.cache_creation.input_tokens": usage.cache_write_tokens or None,
        "gen_ai.usage.reasoning.output_tokens": usage.reasoning_tokens or None,
        "kernova.cost_usd": None if usage.unpriced_calls == usage.model_calls else usage.cost_usd,
    }


def _messages(message: Message, finish_reason: str | None = None) -> str:
    parts = [{"type": "text", "content": message.content[:_CONTENT_CHARS]}] if message.content else []
    parts += [
        {"type": "tool_call", "id": call.id, "name": call.name, "arguments": call.arguments[:_CONTENT_CHARS]}
        for call in message.tool_calls
    ]
    ending = {"finish_reason": finish_reason} if finish_reason else {}
    return dump([{"role": message.role, "parts": parts, **ending}])
