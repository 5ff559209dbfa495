"""Settings for reflection, in which agents check their own answers, and for planning."""

from typing import Annotated, Literal

from msgspec import Meta

from kernova_client.protocol.agents import Temperature
from kernova_client.protocol.plans import MaxSteps
from kernovad.config.section import Positive, Section, about


class ReflectionSettings(Section, frozen=True):
    enabled: Annotated[bool, about("Whether an extra model call grades each answer.")] = False
    threshold: Annotated[float, Meta(ge=0, le=1), about("The grade, from 0 to 1, that an answer needs.")] = (
        0.7
    )
    max_attempts: Annotated[Positive, about("Answers that an agent may write before the best is taken.")] = 2


class PlanningSettings(Section, frozen=True):
    max_steps: Annotated[MaxSteps, about("Steps in a plan whose caller sets no limit.")] = 10
    model: Annotated[str | None, about("The model that writes plans. By default, the agent's.")] = None
    temperature: Annotated[Temperature | None, about("The planner's temperature.")] = None
    instructions: Annotated[str, about("Added to what the planner is told.")] = ""
    max_attempts: Annotated[Positive, about("How often the planner is asked for a usable plan.")] = 3
    on_failure: Annotated[
        Literal["stop", "continue", "retry"], about("What a plan does when one of its steps fails.")
    ] = "stop"
