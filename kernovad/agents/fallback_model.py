"""Limits on the embedded model when it serves only because nobody chose another.

It reports actions that it never took, and queues work for itself in a loop. So it answers people, and starts nothing.
"""

from collections.abc import Callable, Iterator

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.tools import Tool
from kernovad.config import Settings
from kernovad.engine import Run, runs
from kernovad.kinds.ask import AskInput
from kernovad.store import Reader

MODEL_TOPIC = "a model that someone has chosen"

_STARTS_WORK = ("create_task", "schedule")


class FallbackModel:
    def __init__(
        self, db: Reader, settings: Settings, is_fired_by_rule: Callable[[Reader, str], bool]
    ) -> None:
        self._db = db
        self._default = settings.models.default
        self._is_fired_by_rule = is_fired_by_rule

    def serves(self, model: str, ask: AskInput, agent: Agent) -> bool:
        return model.startswith("local/") and not (self._default or ask.model or agent.model)

    def permitted(self, tools: list[Tool]) -> list[Tool]:
        return [tool for tool in tools if not (tool.source == "built-in" and tool.name in _STARTS_WORK)]

    def must_wait(self, run: Run, tools: list[Tool]) -> bool:
        """Whether nobody would see the model claim an effect that it never had."""
        return any(map(_has_side_effects, self.permitted(tools))) and self._is_fired_by_rule(
            self._db, run.root_id
        )

    def problems(self) -> Iterator[Problem]:
        if count := runs.count_waiting_on(self._db, MODEL_TOPIC):
            yield Problem(
                "model_not_chosen",
                f"Runs of schedules, triggers or watchers are held: {count}. Their agents have tools with side "
                "effects, and only the embedded model is there to run them.",
                'Set a provider\'s key or models.default, and restart. "local" chooses the embedded model.',
            )


def _has_side_effects(tool: Tool) -> bool:
    # A request that changes something has an approval of its own.
    return tool.requires_approval or not (tool.idempotent or tool.name == "http-fetch")
