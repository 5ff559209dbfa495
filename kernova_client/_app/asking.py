"""Asking an agent: and waiting, streaming, or not waiting."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Mapping
from typing import Any, TypedDict, Unpack

from msgspec import structs

from kernova_client._app.core import AppCore
from kernova_client._app.streaming import StreamedText
from kernova_client._functions import to_json
from kernova_client._link.link import Link
from kernova_client._output import Output, as_type, schema_of
from kernova_client._wire import build, exception_of, failure_of
from kernova_client.errors import DaemonUnavailable, StreamRestarted
from kernova_client.protocol import agent_runs, intents, runs
from kernova_client.protocol.base import Priority
from kernova_client.protocol.intents import Ask, AskResult, IntentType, InvalidOutput, Token
from kernova_client.protocol.models import ThinkingLevel
from kernova_client.providers import Model, model_reference


class TurnOptions(TypedDict, total=False):
    type: IntentType
    priority: Priority
    agent: str | None
    app: str | None
    model: Model | None
    temperature: float | None
    max_tokens: int | None
    thinking_level: ThinkingLevel | None
    output: Output
    metadata: Mapping[str, Any] | None
    timeout_ms: int | None
    dry_run: bool
    run_id: str | None
    key: str | None


class AskOptions(TurnOptions, total=False):
    owner: str | None
    thread_id: str | None


class CompleteOptions(TypedDict, total=False):
    system: str | None
    model: Model | None
    temperature: float | None
    max_tokens: int | None
    output: Output


class RunHandle:
    """A run that has been accepted."""

    def __init__(self, app: "Asking", run_id: str, ask: Ask, output: Output = None) -> None:
        self.run_id = run_id
        self._app = app
        self._output = output
        self._ask = structs.replace(ask, run_id=run_id)

    async def result(self) -> AskResult:
        """Wait for the run to end. Giving up on the wait does not cancel it."""
        # This raises if the run has been removed, where the ask alone would start it afresh.
        await self._app._call(runs.WAIT, runs.WaitRun(self.run_id))
        return self._app._with_type(await self._app._link.send(intents.ASK, self._ask), self._output)

    async def cancel(self) -> None:
        await self._app._call(runs.CANCEL, runs.ChangeRun(self.run_id))


class Asking(AppCore):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._streams: dict[str, list[asyncio.Queue[Token | None]]] = {}
        link.listen(intents.TOKEN, self._token_received)
        self._on_close.append(self._cancel_streams)

    async def ask(self, goal: str, **options: Unpack[AskOptions]) -> AskResult:
        """Ask an agent, and wait for its answer, through approvals and restarts.

        A run that fails gives `success=False`. Cancelling this call cancels the run.
        """
        ask = await self._prepare(goal, options)
        try:
            return self._with_type(await self._link.send(intents.ASK, ask), options.get("output"))
        except asyncio.CancelledError:
            self._cancel_run(str(ask.run_id))
            raise

    async def submit(self, goal: str, **options: Unpack[AskOptions]) -> RunHandle:
        """Start a run, and return as soon as it is stored."""
        ask = await self._prepare(goal, options)
        return RunHandle(
            self, (await self._link.send(intents.SUBMIT, ask)).run_id, ask, options.get("output")
        )

    async def stream(self, goal: str, **options: Unpack[AskOptions]) -> AsyncGenerator[str, None]:
        """Yield the text as the model writes it. Leaving the loop cancels the run.

        Raises the run's error if it fails, and `StreamRestarted` if text already yielded is void.
        """
        ask = await self._prepare(goal, options)
        run_id, tokens = str(ask.run_id), asyncio.Queue[Token | None]()
        reply = self._link.send(intents.STREAM, ask)
        reply.add_done_callback(lambda _: tokens.put_nowait(None))
        self._streams.setdefault(run_id, []).append(tokens)
        text, wanted = StreamedText(run_id), False
        try:
            while token := await tokens.get():
                if new := text.take(token):
                    yield new
            result = await reply
            if result.error:
                raise exception_of(result.error)
            if rest := text.finish(result.answer):
                yield rest
        except StreamRestarted:
            wanted = True
            raise
        finally:
            self._streams[run_id].remove(tokens)
            if not self._streams[run_id]:
                del self._streams[run_id]
            if reply.cancel() and not wanted:
                self._cancel_run(run_id)

    async def _prepare(self, goal: str, options: AskOptions) -> Ask:
        model = model_reference(self, options.get("model"))
        await self.ready()
        fields = {
            **options,
            "model": model,
            "output": schema_of(options.get("output")),
            "metadata": to_json(options.get("metadata") or {}),
        }
        return self._keyed(intents.ASK, build(Ask, goal=goal, **fields))

    async def _complete(self, prompt: str, options: CompleteOptions) -> Any:
        output = options.get("output")
        fields = {
            **options,
            "model": model_reference(self, options.get("model")),
            "output": schema_of(output),
        }
        result = await self._call(agent_runs.COMPLETE, build(agent_runs.Complete, prompt=prompt, **fields))
        if result.error:
            raise exception_of(result.error)
        return result.answer if output is None else as_type(result.output, output)

    def _typed(self, value: Any, output: Output, agent: str) -> Any:
        """An answer in the type that the call asked for, or else in its agent's."""
        return as_type(value, self._outputs.get(agent) if output is None else output)

    def _with_type(self, result: AskResult, output: Output) -> AskResult:
        try:
            if result.success:
                result.output = self._typed(result.output, output, result.intent.agent)
        except InvalidOutput as error:
            return structs.replace(
                result, success=False, answer=error.message, output=None, error=failure_of(error)
            )
        return result

    def _cancel_run(self, run_id: str) -> None:
        with contextlib.suppress(DaemonUnavailable):
            self._track(self._link.send(runs.CANCEL, runs.ChangeRun(run_id)), lambda _error: None)

    def _cancel_streams(self) -> None:
        """A loop that has just been left has not yet run its generator's clean-up."""
        for run_id in self._streams:
            self._cancel_run(run_id)

    def _token_received(self, token: Token) -> None:
        for tokens in self._streams.get(token.run_id, ()):
            tokens.put_nowait(token)
