"""Settings for `plan`."""

from typing import Annotated, Literal

from kernova_client.protocol.agents import Temperature
from kernova_client.protocol.plans import MaxSteps
from kernovad.config.section import Positive, Section, about


class PlanningSettings(Section, frozen=True):
    max_steps: Annotated[MaxSteps, about("Steps in a plan whose caller sets no limit.")] = 10
    model: Annotated[str | None, about("The model that writes plans. By default, the agent's.")] = None
    temperature: Annotated[Temperature | None, about("The planner's temperature.")] = None
    instructions: Annotated[str, about("Added to what the planner is told.")] = ""
    max_attempts: Annotated[Positive, about("How often the planner is asked for a usable plan.")] = 3
    on_failure: Annotated[
        Literal["stop", "continue", "retry"], about("What a plan does when one of its steps fails.")
    ] = "stop"
