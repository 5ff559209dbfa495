"""Settings for tools and approvals."""

from typing import Annotated

from kernovad.config.section import Positive, Section, about


class ToolPolicySettings(Section, frozen=True):
    allow: Annotated[list[str] | None, about("Patterns of the only tools that agents may call.")] = None
    deny: Annotated[list[str], about("Patterns of tools that no agent may call. Deny wins.")] = []


class ApprovalSettings(Section, frozen=True):
    deliver_to: Annotated[
        str | None, about("An address, such as `slack:#ops`, that is told of each approval.")
    ] = None
    timeout_ms: Annotated[Positive, about("How long an approval stays pending before it expires.")] = (
        86_400_000
    )


class BuiltInToolSettings(Section, frozen=True):
    pass


class McpSettings(Section, frozen=True):
    pass
