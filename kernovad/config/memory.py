"""Settings for memory and documents."""

from typing import Annotated

from msgspec import Meta

from kernovad.config.section import Natural, Positive, Section, about


class LayerBudgets(Section, frozen=True):
    shortterm: Annotated[Positive, about("Tokens of active context in `shortterm`.")] = 20_000
    working: Annotated[Positive, about("Tokens of active context in `working`.")] = 100_000
    longterm: Annotated[Positive, about("Tokens of active context in `longterm`.")] = 30_000
    episodic: Annotated[Positive, about("Tokens of active context in `episodic`.")] = 30_000


class MemorySettings(Section, frozen=True):
    embedder: Annotated[
        str | None,
        about(
            "`local`, `openai`, `voyage` or `ollama`, the last three with an optional `/model`; `none` for text "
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


class RagSettings(Section, frozen=True):
    chunk_size: Annotated[int, Meta(ge=50, le=100_000), about("The most characters in a chunk.")] = 1000
    max_chunks: Annotated[Positive, about("The most chunks in one document.")] = 10_000
