"""Prometheus metrics. Each scrape reads the events since the last one, so they cost nothing unless scraped."""

import threading
from collections import defaultdict
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from kernova_client.errors import NotFound
from kernovad import __version__
from kernovad.approvals.table import pending_count
from kernovad.engine import runs
from kernovad.events.log import head
from kernovad.store import Reader, Row
from kernovad.telemetry.operations import ModelCalled, Operation, OperationReader, RunEnded

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_BATCH_SIZE = 2000
_DURATION_BUCKETS_S = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)
# Bounds the labels' cardinality. Names come from users and models, and each new one adds a permanent series.
_MAX_NAMES = 200


class Metrics:
    def __init__(self, after: int) -> None:
        self._position = after
        self._operations = OperationReader()
        self._names: defaultdict[str, set[str]] = defaultdict(set)
        self._lock = threading.Lock()
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._spend = _Spend()
        registry.register(self._spend)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(name, about, labels, "kernova", registry=registry)

        def gauge(name: str, about: str, *labels: str) -> Gauge:
            return Gauge(name, about, labels, "kernova", registry=registry)

        def seconds(name: str, about: str, *labels: str) -> Histogram:
            return Histogram(
                name, about, labels, "kernova", unit="seconds", registry=registry, buckets=_DURATION_BUCKETS_S
            )

        gauge("build_info", "The daemon's version.", "version").labels(__version__).set(1)
        self._healthy = gauge("healthy", "1 unless daemon.status names a problem.")
        self._problems = gauge("problems", "The problems that daemon.status names, by code.", "code")
        self._clients = gauge("clients", "Open connections.")
        self._unfinished = gauge("runs_unfinished", "Runs that have not ended.", "status")
        self._approvals = gauge("approvals_pending", "Approvals that wait for a decision.")
        self._database = gauge("database_bytes", "The size of the database.")
        self._events = counter("events", "Events appended to the log.")
        self._runs = counter("runs", "Runs that have ended.", "kind", "name", "status")
        self._tool_calls = counter(
            "tool_calls", "Tool calls, by `ok` or their error code.", "tool", "outcome"
        )
        self._model_failures = counter("model_failures", "Model calls that failed after every retry.", "code")
        self._run_time = seconds("run_duration", "From a run's creation to its end.", "kind")
        self._tool_time = seconds("tool_call_duration", "The time of a tool call.", "tool")
        self._model_time = seconds("model_call_duration", "The time of a model call that succeeded.", "model")

    def scrape(self, db: Reader, *, problems: list[str], clients: int) -> bytes:
        """Render the metrics. This blocks, so call it in a thread."""
        with self._lock:
            self._catch_up(db)
            self._healthy.set(not problems)
            self._problems.clear()
            for code in problems:
                self._problems.labels(code).inc()
            self._clients.set(clients)
            self._approvals.set(pending_count(db))
            self._database.set(db.value("PRAGMA page_count") * db.value("PRAGMA page_size"))
            for status, count in runs.unfinished_counts(db).items():
                self._unfinished.labels(status).set(count)
            self._spend.rows = db.all(
                "SELECT model, sum(calls), sum(input_tokens), sum(output_tokens), sum(usd) FROM spend GROUP BY model"
            )
            return generate_latest(self._registry)

    def _catch_up(self, db: Reader) -> None:
        newest = head(db)
        while self._position < newest:
            after, self._position = self._position, min(newest, self._position + _BATCH_SIZE)
            self._events.inc(self._position - after)
            for operation in self._operations.between(db, after, self._position):
                self._count(operation)

    def _count(self, operation: Operation) -> None:
        error = operation.error
        if isinstance(operation, RunEnded):
            kind = operation.run.kind
            self._runs.labels(kind, self._bounded(kind, operation.run.name), operation.status).inc()
            self._run_time.labels(kind).observe(max(operation.ended_at - operation.started_at, 0) / 1000)
            return
        seconds = max((operation.step.ended_at or 0) - operation.step.started_at, 0) / 1000
        outcome = self._bounded("code", error.code) if error else "ok"
        if not isinstance(operation, ModelCalled):
            tool = "unknown" if outcome == NotFound.code else self._bounded("tool", operation.tool)
            self._tool_calls.labels(tool, outcome).inc()
            self._tool_time.labels(tool).observe(seconds)
        elif operation.reply:
            self._model_time.labels(self._bounded("model", operation.reply.model)).observe(seconds)
        else:
            self._model_failures.labels(outcome).inc()

    def _bounded(self, group: str, name: str) -> str:
        known = self._names[group]
        if len(known) < _MAX_NAMES:
            known.add(name)
        return name if name in known else "other"


class _Spend(Collector):
    """Spend metrics, read from the ledger, which also has the calls that record no step, such as summaries."""

    def __init__(self) -> None:
        self.rows: list[Row] = []

    def collect(self) -> Iterator[CounterMetricFamily]:
        calls = CounterMetricFamily(
            "kernova_model_calls", "Model calls that were answered.", labels=["model"]
        )
        tokens = CounterMetricFamily("kernova_model_tokens", "Tokens, in and out.", labels=["model", "type"])
        cost = CounterMetricFamily(
            "kernova_model_cost_usd", "Spend, where the price is known.", labels=["model"]
        )
        for model, count, input_tokens, output_tokens, usd in self.rows:
            calls.add_metric([model], count)
            tokens.add_metric([model, "input"], input_tokens)
            tokens.add_metric([model, "output"], output_tokens)
            cost.add_metric([model], usd)
        yield from (calls, tokens, cost)
