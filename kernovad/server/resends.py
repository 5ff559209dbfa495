"""Recognising an HTTP request that its client has sent again, so that it joins its run and does not repeat it.

Stock OpenAI clients send no idempotency key. So a request's key is a digest of the request and a unique ending,
and a later request with that digest joins the run if its answer has reached nobody.
"""

import contextlib
import hashlib
from collections.abc import Iterator

from aiohttp import web

from kernova_client.errors import DatabaseChanged
from kernova_client.protocol.base import new_id
from kernovad import clock
from kernovad.engine import backend, runs
from kernovad.gateway import http
from kernovad.store import Reader

# OpenAI's own libraries count their retries in this header. The others give no sign.
_RETRY_COUNT = "X-Stainless-Retry-Count"
_MAX_CANDIDATES = 100
# How long after its run has ended a request may still be taken for a resend: one that says so, and one that does not.
_RETRY_WINDOW_MS = 3_600_000
_SILENT_WINDOW_MS = 60_000
# A run that ended this shortly before the daemon did may not have been answered.
_BEFORE_SHUTDOWN_MS = 1000


class Resends:
    def __init__(self, db: Reader) -> None:
        self._db = db
        self._waiting: dict[str, list[web.Request]] = {}
        self._answered: dict[str, int] = {}
        """When each run's answer was given to a client that was still there, the earliest first."""
        last_event = db.value("SELECT time FROM events ORDER BY seq DESC LIMIT 1")
        self._answered_before: int = (last_event or 0) - _BEFORE_SHUTDOWN_MS

    def find(self, request: web.Request, body: bytes, owner: str) -> tuple[str | None, str]:
        """The run that a request is a resend of, if any; and otherwise the key for its own."""
        token = str(request[http.IDENTITY].token_id).encode()
        prefix = f"chat/{hashlib.sha256(token + body).hexdigest()[:32]}/"
        count = request.headers.get(_RETRY_COUNT)
        is_retry = count not in (None, "0")
        since = max(
            self._answered_before, clock.now() - (_RETRY_WINDOW_MS if is_retry else _SILENT_WINDOW_MS)
        )
        found = [] if count == "0" else runs.with_key_prefix(self._db, owner, prefix, since, _MAX_CANDIDATES)
        unanswered = [id for id in found if id not in self._answered]
        abandoned = [id for id in unanswered if not any(map(_is_connected, self._waiting.get(id, ())))]
        # A retry may come before the daemon has seen the first connection close.
        joined = next(iter(abandoned or (unanswered if is_retry else ())), None)
        if joined is None:
            self.refuse_across_restore(request)
        return joined, prefix + new_id("key")

    def refuse_across_restore(self, request: web.Request) -> None:
        """Raise for a retry that has no run, if a recent restore may have lost that run."""
        if request.headers.get(_RETRY_COUNT, "0") != "0":
            restored_at = backend.restored_at(self._db)
            if restored_at is not None and clock.now() - restored_at < _RETRY_WINDOW_MS:
                raise DatabaseChanged(
                    "The daemon was restored from a backup while this request was open, so it may have run "
                    "already. Check that before you send it as a new request."
                )

    @contextlib.contextmanager
    def answering(self, request: web.Request, run_id: str) -> Iterator[None]:
        waiting = self._waiting.setdefault(run_id, [])
        waiting.append(request)
        try:
            yield
            if _is_connected(request):
                self._note_answered(run_id)
        finally:
            # Requests are mappings, so `remove` would take the first that is equal.
            waiting[:] = [each for each in waiting if each is not request]
            if not waiting:
                del self._waiting[run_id]

    def _note_answered(self, run_id: str) -> None:
        now = self._answered[run_id] = clock.now()
        while self._answered[oldest := next(iter(self._answered))] < now - _RETRY_WINDOW_MS:
            del self._answered[oldest]


def _is_connected(request: web.Request) -> bool:
    return request.transport is not None and not request.transport.is_closing()
