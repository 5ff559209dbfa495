"""The home daemon's side of a model call that a Temporal worker makes."""

import contextlib

from aiohttp import WSMsgType, web
from msgspec import structs

from kernova_client._wire import encode, exception_of
from kernova_client.errors import ConfigError
from kernovad import __version__
from kernovad.engine import StepCall
from kernovad.gateway.http import websocket
from kernovad.models.request import Completion, ModelRequest, OnText
from kernovad.models.service import Send
from kernovad.temporal import frames
from kernovad.temporal.engine import TemporalEngine, WorkerLost
from kernovad.temporal.workflow import MODEL_CALL

# Far more than any model writes, because a reply over the limit would be requested again without end.
_MAX_REPORT_BYTES = 2**28


class ModelCalls:
    def __init__(self, engine: TemporalEngine, namespace: str) -> None:
        self._engine = engine
        self._namespace = namespace

    async def send(
        self, send_here: Send, call: StepCall, request: ModelRequest, on_text: OnText | None
    ) -> Completion:
        with self._engine.tickets.issue(self._engine.ref(call.run), MODEL_CALL, call.key) as taken:
            taker = await taken
            if isinstance(taker, web.WebSocketResponse):
                return await _call_on_worker(taker, request, on_text)
            return await send_here(call, request, on_text)

    async def serve(self, request: web.Request) -> web.StreamResponse:
        """The route on which Temporal workers register, and redeem tickets."""
        if request.query.get("version") != __version__:
            raise ConfigError(f"The home daemon is Kernova {__version__}. Run that version on its workers.")
        async with websocket(request, _MAX_REPORT_BYTES) as socket:
            if ticket_id := request.path.removeprefix(frames.PATH).strip("/"):
                await self._engine.tickets.take(ticket_id, socket)
            else:
                await self._register(socket, has_slots=request.query.get("slots") != "0")
        return socket

    async def _register(self, worker: web.WebSocketResponse, has_slots: bool) -> None:
        """Send a Temporal worker its `Welcome`, and count it for as long as it stays connected."""
        self._engine.signaller.workers += has_slots
        try:
            await worker.send_bytes(encode(frames.Welcome(self._namespace, self._engine.queue)))
            await worker.receive()
        finally:
            self._engine.signaller.workers -= has_slots


async def _call_on_worker(
    worker: web.WebSocketResponse, request: ModelRequest, on_text: OnText | None
) -> Completion:
    on_reasoning = request.on_reasoning
    model_call = frames.ModelCallRequest(
        structs.replace(request, on_reasoning=None), bool(on_text), bool(on_reasoning)
    )
    with contextlib.suppress(ConnectionError):
        await worker.send_bytes(encode(model_call))
        while (frame := await worker.receive()).type is WSMsgType.BINARY:
            match frames.decode_report(frame.data):
                case frames.Text(text) if on_text:
                    on_text(text)
                case frames.Reasoning(text) if on_reasoning:
                    on_reasoning(text)
                case frames.Completed(completion):
                    return completion
                case frames.Failed(failure):
                    raise exception_of(failure)
    raise WorkerLost
