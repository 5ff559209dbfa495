"""Settings for models and their providers."""

from typing import Annotated, Literal

from msgspec import Meta

from kernovad.config.section import Natural, Positive, Secret, Section, about

Dollars = Annotated[float, Meta(ge=0, le=10**12)]


class LocalModelSettings(Section, frozen=True):
    idle_ms: Annotated[Positive, about("How long the embedded model stays loaded with no request.")] = 300_000
    context_size: Annotated[Positive, about("The embedded model's context, in tokens.")] = 8192
    threads: Annotated[Positive | None, about("CPU threads. Default: one for each available core.")] = None
    cache_dir: Annotated[str | None, about("Where models are kept. Default: `~/.cache/kernova/models`.")] = (
        None
    )


class PriceSettings(Section, frozen=True):
    input: Annotated[Dollars, about("US dollars for a million input tokens of the model `provider/model`.")]
    output: Annotated[Dollars, about("US dollars for a million output tokens.")]


class ModelSettings(Section, frozen=True):
    default: Annotated[
        str | None, about("The model of agents that name none: `provider/model`, or a provider alone.")
    ] = None
    fallbacks: Annotated[list[str], about("Models to try, in order, when a model is unavailable.")] = []
    max_retries: Annotated[Natural, about("Retries of a model call that failed for a passing reason.")] = 3
    timeout_ms: Annotated[Positive, about("The longest silence from a model's server.")] = 600_000
    detect_ollama: Annotated[
        bool, about("With no default and no key, whether to look for a running Ollama at start-up.")
    ] = True
    prices: dict[str, PriceSettings] = {}
    context_sizes: Annotated[
        dict[str, Positive],
        about("Context sizes in tokens, by `provider/model`, in place of the known ones."),
    ] = {}
    local: LocalModelSettings = LocalModelSettings()


class ProviderSettings(Section, frozen=True):
    base_url: Annotated[
        str | None, about("The provider's address. Default: `<NAME>_BASE_URL`, or else its public one.")
    ] = None
    api_key: Annotated[Secret | None, about("Default: the variable `<NAME>_API_KEY`.")] = None
    default_model: Annotated[str | None, about("The model that the provider's name alone stands for.")] = None
    transport: Annotated[
        Literal["direct", "litellm"] | None,
        about("Default: `direct` for a Chat Completions server of your own, and `litellm` otherwise."),
    ] = None
