"""How agents check their own answers."""

from typing import Annotated

from msgspec import Meta

from kernovad.config.section import Positive, Section, about


class ReflectionSettings(Section, frozen=True):
    enabled: Annotated[bool, about("Whether an extra model call grades each answer.")] = False
    threshold: Annotated[float, Meta(ge=0, le=1), about("The grade, from 0 to 1, that an answer needs.")] = (
        0.7
    )
    max_attempts: Annotated[Positive, about("Answers that an agent may write before the best is taken.")] = 2
