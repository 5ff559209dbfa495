"""The time and size limits of one model call, on any transport."""

import asyncio
from types import TracebackType

from msgspec import structs

from kernova_client.errors import ModelError, ModelUnavailable
from kernovad.config.models import ModelSettings
from kernovad.models.endpoint import Endpoint
from kernovad.models.reader import ReplyReader
from kernovad.models.request import BYTES_PER_TOKEN, Tokens, rough_tokens

# Each token of a stream comes in an envelope of a few hundred bytes.
_STREAM_OVERHEAD = 8
# The most that any model writes, and so the most that a provider charges for.
_MAX_OUTPUT_TOKENS = 128_000


class Watchdog:
    """Is told of each read, and ends a call that is silent, endless or too large."""

    def __init__(self, settings: ModelSettings, endpoint: Endpoint, reader: ReplyReader) -> None:
        self.oversize: ModelError | None = None
        self._settings = settings
        self._endpoint = endpoint
        self._reader = reader
        self._now = asyncio.get_running_loop().time
        self._silence_s = settings.timeout_ms / 1000
        self._deadline = self._now() + settings.total_timeout_ms / 1000
        self._size = self._bytes = self._bytes_at_content = 0
        self._timeout = asyncio.timeout_at(self._next_expiry())

    async def __aenter__(self) -> None:
        await self._timeout.__aenter__()

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        """An error that leaves the block has `data.tokens` if a reply had begun, since its provider charges for that.

        For a cancellation, see `spent_before`.
        """
        try:
            await self._timeout.__aexit__(kind, error, traceback)
        except TimeoutError as expired:
            error = expired
        if isinstance(error, TimeoutError):
            raise self._with_tokens(self._timed_out()) from None
        if isinstance(error, ModelError):
            self._with_tokens(error)
        elif isinstance(error, asyncio.CancelledError):
            error.args += (self._spent(),)

    def count_bytes(self, count: int) -> None:
        """Call this before the bytes are parsed."""
        self._bytes += count
        limit = self._settings.reply_bytes
        if self._bytes - self._bytes_at_content > limit or self._bytes > limit * _STREAM_OVERHEAD:
            raise self._too_large()

    def note_progress(self) -> None:
        """Call this after events have been read. Only new content postpones the timeout."""
        if self._reader.size == self._size:
            return
        self._size, self._bytes_at_content = self._reader.size, self._bytes
        if self._size > self._settings.reply_bytes:
            raise self._too_large()
        if self._now() >= self._rearm_at:
            self._timeout.reschedule(self._next_expiry())

    def _next_expiry(self) -> float:
        # To set a timer costs more than to read a chunk, so it is set seldom, and a little late.
        self._rearm_at = self._now() + min(self._silence_s / 10, 1)
        return min(self._rearm_at + self._silence_s, self._deadline)

    def _with_tokens(self, error: ModelError) -> ModelError:
        if self._reader.size or self._reader.tokens:
            error.data["tokens"] = structs.asdict(self._spent())
        return error

    def _timed_out(self) -> ModelUnavailable:
        if self._timeout.when() == self._deadline:
            seconds = self._settings.total_timeout_ms / 1000
            return ModelUnavailable(
                f"The reply from {self._endpoint} did not end within {seconds:g} s (models.total_timeout_ms)."
            )
        return ModelUnavailable(
            f"{self._endpoint} sent no content for {self._silence_s:g} s (models.timeout_ms)."
        )

    def _too_large(self) -> ModelError:
        self.oversize = ModelError(
            f"The reply from {self._endpoint} is too large: the limit is {self._settings.reply_bytes:,} bytes "
            "(models.reply_bytes)."
        )
        return self.oversize

    def _spent(self) -> Tokens:
        request, counted = self._reader.request, self._reader.tokens or Tokens(0, 0)
        written = min(self._reader.size // BYTES_PER_TOKEN, request.max_tokens or _MAX_OUTPUT_TOKENS)
        return structs.replace(
            counted,
            input=counted.input or rough_tokens(request.messages, request.tools),
            output=max(counted.output, written),
        )


def spent_before(cancelled: asyncio.CancelledError) -> Tokens | None:
    """What a call had used when it was cancelled, if a watchdog was watching it."""
    return next((each for each in cancelled.args if isinstance(each, Tokens)), None)
