"""Reviewing an answer: checking it against the output schema, grading it, and asking the model for a better one."""

from typing import Any

from msgspec import Struct

from kernova_client.protocol.base import Value
from kernova_client.protocol.intents import InvalidOutput
from kernovad.agents.loop_state import LoopState
from kernovad.engine import Context, Step, StepFailed
from kernovad.kinds.ask import Answer
from kernovad.models import ModelReply

_MAX_REPAIRS = 2


class Candidate(Struct, frozen=True):
    state: LoopState
    text: str


class Checked(Value, omit_defaults=True):
    output: Any = None
    errors: list[dict[str, str]] = []

    @property
    def causes(self) -> str:
        return "; ".join(": ".join(filter(None, error.values())) for error in self.errors)


class Grade(Value):
    score: float
    feedback: str = ""


CHECK = Step("agent.check", Candidate, Checked)
GRADE = Step("agent.reflect", Candidate, Grade)


class Reviewer:
    """With no schema and no reflection, it takes the first answer and makes no step."""

    def __init__(self, ctx: Context) -> None:
        self.best: Answer | None = None
        self._ctx = ctx
        self._repairs = 0
        self._scores: list[float] = []

    async def review(self, count: int, state: LoopState, reply: ModelReply) -> str | None:
        """What to tell the model, if it must answer again."""
        candidate, checked = Candidate(state, reply.message.content), Checked()
        cut_off = reply.finish_reason == "length"
        if state.ask.output is not None:
            checked = await self._ctx.step(f"check:{count}", CHECK, candidate)
        if checked.errors:
            return self._ask_for_repair(candidate, checked, cut_off=cut_off)

        answer, reflection = (
            Answer(candidate.text, checked.output, cut_off=cut_off),
            state.snapshot.reflection,
        )
        grade = await self._grade(count, candidate) if reflection else None
        if reflection is None or grade is None:
            self.best = answer
            return None
        if grade.score >= max(self._scores, default=0):
            self.best = answer
        self._scores.append(grade.score)
        if grade.score >= reflection.threshold or len(self._scores) >= reflection.max_attempts:
            return None
        return f"A review found that answer wanting. {grade.feedback}\nWrite a better one, in full."

    def forget(self) -> None:
        """The conversation has moved on, so the answers so far are to another question."""
        self.best, self._repairs, self._scores = None, 0, []

    def _ask_for_repair(self, candidate: Candidate, checked: Checked, *, cut_off: bool) -> str | None:
        causes = checked.causes + "; it was cut off at its token limit" * cut_off
        self._repairs += 1
        if self._repairs <= _MAX_REPAIRS:
            return f"That answer does not fit the schema: {causes}. Reply with only the corrected JSON."
        if self.best:
            return None
        raise InvalidOutput(
            f"After {self._repairs} tries, the answer still does not fit the schema: {causes}. "
            "Simplify the schema, or use a stronger model.",
            schema=candidate.state.ask.output,
            errors=checked.errors,
            answer=candidate.text,
        )

    async def _grade(self, count: int, candidate: Candidate) -> Grade | None:
        """If grading fails, the answer is kept. The step's record says what went wrong."""
        try:
            return await self._ctx.step(f"reflect:{count}", GRADE, candidate)
        except StepFailed:
            return None
