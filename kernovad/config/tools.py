"""Settings for tools and approvals."""

from typing import Annotated

from kernovad.config.section import Positive, Section, about


class ToolPolicySettings(Section, frozen=True):
    allow: Annotated[list[str] | None, about("Patterns of the only tools that agents may call.")] = None
    deny: Annotated[list[str], about("Patterns of tools that no agent may call. Deny wins.")] = []


class ApprovalSettings(Section, frozen=True):
    timeout_ms: Annotated[Positive, about("How long an approval stays pending before it expires.")] = (
        86_400_000
    )
