"""Exports spans. It follows the event log with a stored cursor, so no span is lost in an outage or a crash."""

import asyncio
import contextlib
import importlib.util
import logging
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from kernova_client.errors import ConfigError, StorageError
from kernova_client.protocol.daemon import Problem
from kernovad import events
from kernovad.config.settings import TelemetrySettings
from kernovad.engine import backoff_ms
from kernovad.events.cursor import Cursor
from kernovad.events.log import batch_end, head
from kernovad.store import Reader, Store

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import ReadableSpan

log = logging.getLogger(__name__)

_BATCH_SIZE = 256
_BATCH_DELAY_S = 0.5
_EXPORT_TIMEOUT_S = 5
_FINAL_EXPORT_TIMEOUT_S = 2
_EXPORTER = "opentelemetry.exporter.otlp.proto.http"
_NOT_INSTALLED = "Spans need OpenTelemetry. Install Kernova again with its `telemetry` extra."


def collector_url(settings: TelemetrySettings, environ: Mapping[str, str]) -> str | None:
    """The collector's URL, or None. The variables may be meant for other programs, so bad ones never stop a start."""
    if (
        environ.get("OTEL_SDK_DISABLED", "").lower() == "true"
        or environ.get("OTEL_TRACES_EXPORTER") == "none"
    ):
        return None
    whole = None if settings.otlp_endpoint else environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    base = settings.otlp_endpoint or environ.get("OTEL_EXPORTER_OTLP_ENDPOINT")
    url = whole or (base and base.rstrip("/").removesuffix("/v1/traces") + "/v1/traces")
    if not url or _is_installed():
        return url or None
    if settings.otlp_endpoint:
        raise ConfigError(_NOT_INSTALLED, key="telemetry.otlp_endpoint")
    log.warning(_NOT_INSTALLED)
    return None


def _is_installed() -> bool:
    try:
        return importlib.util.find_spec(_EXPORTER) is not None
    except ModuleNotFoundError:
        return False


CURSOR = Cursor("spans")


class Tracing:
    def __init__(self, store: Store, feed: events.EventFeed, url: str, settings: TelemetrySettings) -> None:
        self._store = store
        self._feed = feed
        self._url = url
        self._settings = settings
        self._position = 0
        self._failures = 0
        self._sending: asyncio.Task[None] | None = None
        self._unsent: tuple[list[ReadableSpan], int] | None = None

    def problems(self) -> Iterator[Problem]:
        if self._failures:
            message = "The collector does not take spans, so they wait in the log."
            yield Problem("spans_unsent", message, "Check telemetry.otlp_endpoint.")

    async def open(self) -> None:
        await asyncio.to_thread(self._load)
        self._position = await CURSOR.open(self._store)
        # This is not one of the daemon's services, because those stop before the drain, whose runs have spans too.
        self._sending = asyncio.create_task(self._export_loop())

    async def close(self) -> None:
        if self._sending is None:
            return
        self._sending.cancel()
        await asyncio.wait([self._sending])
        with contextlib.suppress(TimeoutError, StorageError):
            async with asyncio.timeout(_FINAL_EXPORT_TIMEOUT_S):
                while not self._failures and self._position < self._feed.head:
                    await self._export_batch()
        self._exporter.shutdown()  # type: ignore[no-untyped-call]

    def _load(self) -> None:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

        from kernovad.telemetry.spans import SpanMaker

        headers = {name: value.reveal() for name, value in self._settings.otlp_headers.items()}
        self._exporter = OTLPSpanExporter(self._url, headers=headers or None, timeout=_EXPORT_TIMEOUT_S)
        self._maker = SpanMaker(self._settings.record_content)

    async def _export_loop(self) -> None:
        while True:
            if await self._feed.beyond(self._position) - self._position < _BATCH_SIZE:
                await asyncio.sleep(_BATCH_DELAY_S)
            with contextlib.suppress(StorageError):
                await self._export_batch()
            if self._failures:
                await asyncio.sleep(backoff_ms(self._failures, 500, 60_000) / 1000)

    async def _export_batch(self) -> None:
        spans, through = self._unsent = self._unsent or await self._store.read(self._next_spans)
        if spans and not await asyncio.to_thread(self._export, spans):
            self._failures += 1
            return
        self._position, self._unsent, self._failures = through, None, 0
        if spans:
            await self._store.write(lambda tx: CURSOR.save(tx, through))

    def _next_spans(self, db: Reader) -> tuple[list["ReadableSpan"], int]:
        # Events below the horizon have been pruned, or date from before a restore and may have been sent.
        after = max(self._position, db.value("SELECT seq FROM event_horizon"))
        through = batch_end(db, after, head(db), _BATCH_SIZE)
        try:
            return list(self._maker.between(db, after, through)), through
        except Exception:
            log.exception("Events %d to %d get no spans", after + 1, through)
            return [], through

    def _export(self, spans: list["ReadableSpan"]) -> bool:
        from opentelemetry.sdk.trace.export import SpanExportResult

        try:
            return self._exporter.export(spans) == SpanExportResult.SUCCESS
        except (OSError, ValueError) as error:
            # The error's text is left out: it could quote a header that holds a key.
            log.warning("Cannot send spans: %s", type(error).__name__)
            return False
