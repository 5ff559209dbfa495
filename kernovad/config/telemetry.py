"""Settings for traces and metrics."""

from typing import Annotated

from msgspec import Meta

from kernovad.config.section import Secret, Section, about


class TelemetrySettings(Section, frozen=True):
    otlp_endpoint: Annotated[
        Annotated[str, Meta(pattern=r"^https?://[^\s/@]+(/\S*)?$")] | None,
        about("An OTLP/HTTP collector to send spans to. Default: `OTEL_EXPORTER_OTLP_ENDPOINT`, or none."),
    ] = None
    otlp_headers: Annotated[dict[str, Secret], about("Headers for the collector, such as its key.")] = {}
    record_content: Annotated[
        bool, about("Whether spans hold goals, replies, tool results and the text of errors.")
    ] = False
