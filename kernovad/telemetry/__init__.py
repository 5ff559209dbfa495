"""Traces and metrics. Both are derived from the event log, so no other code is instrumented or slowed.

Importing this package imports neither OpenTelemetry nor Prometheus.
"""
