"""Settings for memory and documents."""

from typing import Annotated

from msgspec import Meta, structs

from kernova_client.errors import ConfigError
from kernovad.config.cron_lines import cron_error, misleading_step_error
from kernovad.config.section import Natural, Positive, Section, about

_EMBEDDERS = ("local", "openai", "voyage", "ollama", "mock", "none")


def split_embedder(name: str) -> tuple[str, str]:
    """The provider, in any case, and the model that `memory.embedder` names."""
    provider, _, model = name.strip().partition("/")
    if provider.lower() not in _EMBEDDERS:
        raise ConfigError(
            f"`{name}` is not an embedder. Set memory.embedder to one of {', '.join(_EMBEDDERS)}. "
            "A model of the Hugging Face Hub is named as local/ORG/MODEL.",
            key="memory.embedder",
        )
    return provider.lower(), model


class LayerBudgets(Section, frozen=True):
    shortterm: Annotated[Positive, about("Tokens of active context in `shortterm`.")] = 20_000
    working: Annotated[Positive, about("Tokens of active context in `working`.")] = 100_000
    longterm: Annotated[Positive, about("Tokens of active context in `longterm`.")] = 30_000
    episodic: Annotated[Positive, about("Tokens of active context in `episodic`.")] = 30_000


class MemorySettings(Section, frozen=True):
    embedder: Annotated[
        str | None,
        about(
            "`local`, `openai`, `voyage` or `ollama`, each with an optional `/model`; `none` for text "
            "search only; `mock` for tests. Default: `local`. Also `KERNOVA_EMBEDDER`."
        ),
    ] = None
    model: Annotated[
        str | None, about("The model that writes summaries. Default: the thread's, or else `models.default`.")
    ] = None
    budgets: LayerBudgets = LayerBudgets()
    prompt_tokens: Annotated[
        Natural, about("The most tokens of memories in an ask's prompt; 0 for none.")
    ] = 2000
    thread_window: Annotated[
        int,
        Meta(ge=2, le=10**6),
        about("Messages of a thread that an ask sees, besides tool calls and results."),
    ] = 50
    consolidation_calls: Annotated[Positive, about("Model calls in one pass over a nearly full layer.")] = 3
    decay_cron: Annotated[str, about("When faded entries are archived. Empty for never.")] = "7 * * * *"
    cleanup_cron: Annotated[str, about("When expired entries are deleted. Empty for never.")] = "17 * * * *"
    consolidation_cron: Annotated[
        str, about("When every layer is checked for fullness. Empty for never.")
    ] = "27 3 * * *"
    thinking_cron: Annotated[str, about("When the agent thinks unasked. Empty for never.")] = ""
    thinking_goal: Annotated[str, Meta(pattern=r"\S"), about("What it is then asked.")] = (
        "Recall current goals and open tasks. Note in the journal anything that needs attention, and what to do next."
    )

    def __post_init__(self) -> None:
        split_embedder(self.embedder or "local")
        for field in structs.fields(self):
            line = getattr(self, field.name)
            is_given = field.name.endswith("_cron") and line and line != field.default
            if is_given and (fault := cron_error(line) or misleading_step_error(line)):
                raise ConfigError(f"Bad setting memory.{field.name}: {fault}", key=f"memory.{field.name}")


class RagSettings(Section, frozen=True):
    chunk_size: Annotated[int, Meta(ge=50, le=100_000), about("The most characters in a chunk.")] = 1000
    max_chunks: Annotated[Positive, about("The most chunks in one document.")] = 50_000
    read_timeout_ms: Annotated[
        Positive,
        about("The processor time for reading one file: a document, an attachment, a page or a mail."),
    ] = 60_000
    read_memory_bytes: Annotated[int, Meta(ge=2**27), about("The memory for reading one file.")] = 2**30
