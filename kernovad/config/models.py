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
    cached_input: Annotated[
        Dollars | None, about("The same for input that is read from the cache. Default: `input`.")
    ] = None
    cache_write: Annotated[
        Dollars | None, about("The same for input that is written to the cache. Default: `input`.")
    ] = None


class ModelSettings(Section, frozen=True):
    default: Annotated[
        str | None, about("The model of agents that name none: `provider/model`, or a provider alone.")
    ] = None
    last_resort: Annotated[
        str | None,
        about(
            "The default if none is set and no API key is found. Unless set, the one that the daemon last used."
        ),
    ] = None
    force_default: Annotated[
        bool, about("Use `default` even where an agent or a request names another model.")
    ] = False
    fallbacks: Annotated[list[str], about("Models to try, in order, when a model is unavailable.")] = []
    max_retries: Annotated[Natural, about("Retries of a model call that failed for a transient reason.")] = 3
    timeout_ms: Annotated[
        Positive, about("The longest wait for a reply's next content. Keep-alives do not count.")
    ] = 600_000
    total_timeout_ms: Annotated[Positive, about("The longest that one model call may take.")] = 3_600_000
    reply_bytes: Annotated[Positive, about("The largest reply of a model.")] = 16 * 2**20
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
    headers: Annotated[dict[str, Secret], about("HTTP headers to send with each model call.")] = {}
    default_model: Annotated[str | None, about("The model that the provider's name alone stands for.")] = None
    transport: Annotated[
        Literal["direct", "litellm"] | None,
        about("Default: `direct` for providers that speak plain Chat Completions, and `litellm` otherwise."),
    ] = None


Share = Annotated[float, Meta(gt=0, le=1)]


class Budget(Section, frozen=True):
    usd: Annotated[Dollars | None, about("The most to spend, in US dollars.")] = None
    tokens: Annotated[Natural | None, about("The most tokens, input and output together.")] = None


class UnattendedChainBudget(Budget, frozen=True):
    usd: Annotated[Dollars | None, about("The most that unattended runs of one chain spend.")] = 2.0


class UnattendedDayBudget(Budget, frozen=True):
    usd: Annotated[Dollars | None, about("The most that all unattended runs spend in a day.")] = 10.0


class BudgetSettings(Section, frozen=True):
    run: Budget = Budget()
    chain: Budget = Budget()
    owner_day: Budget = Budget()
    owners: dict[str, Budget] = {}
    daemon_day: Budget = Budget()
    unattended_chain: UnattendedChainBudget = UnattendedChainBudget()
    unattended_day: UnattendedDayBudget = UnattendedDayBudget()
    sender_share: Annotated[
        Share, about("The part of a day's budget that one sender, or one `user` token's owner, may spend.")
    ] = 0.25
    all_senders_share: Annotated[Share, about("The part that all of them together may spend.")] = 0.8
    unpriced_usd_per_million: Annotated[
        Dollars, about("What budgets take a million tokens to cost, where the price is unknown.")
    ] = 5.0


class RateLimitSettings(Section, frozen=True):
    requests_per_minute: Annotated[Natural, about("Asks by one owner in any minute; 0 for no limit.")] = 100
    background_per_minute: Annotated[
        Natural | None, about("The same for unattended runs, which wait. Default: `requests_per_minute`.")
    ] = None
