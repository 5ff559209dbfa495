"""Settings for models and their providers."""

from typing import Annotated

from kernovad.config.section import Natural, Positive, Secret, Section, about


class LocalModelSettings(Section, frozen=True):
    idle_ms: Annotated[Positive, about("How long the embedded model stays loaded with no request.")] = 300_000
    context_size: Annotated[Positive, about("The embedded model's context, in tokens.")] = 8192
    threads: Annotated[Positive | None, about("CPU threads. Default: one for each available core.")] = None
    cache_dir: Annotated[str | None, about("Where models are kept. Default: `~/.cache/kernova/models`.")] = (
        None
    )


class ModelSettings(Section, frozen=True):
    default: Annotated[str | None, about("The model of agents that name none, as `provider/model`.")] = None
    max_retries: Annotated[Natural, about("Retries of a model call that failed for a passing reason.")] = 3
    timeout_ms: Annotated[Positive, about("The longest silence from a model's server.")] = 600_000
    local: LocalModelSettings = LocalModelSettings()


class ProviderSettings(Section, frozen=True):
    base_url: Annotated[str | None, about("A server that speaks Chat Completions, up to its `/v1`.")] = None
    api_key: Annotated[Secret | None, about("Default: the variable `<NAME>_API_KEY`.")] = None
