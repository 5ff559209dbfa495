"""One `wire` function for each feature. It binds the feature's programs and steps, and enters its parts."""

from kernovad.daemon.wiring import (
    agents,
    automation,
    built_ins,
    gateway,
    memory,
    models,
    operations,
    processes,
    project,
    runs,
    temporal,
    tools,
    workflows,
)

FEATURES = (
    runs.wire,
    models.wire,
    tools.wire,
    memory.wire,
    agents.wire,
    automation.wire,
    built_ins.wire,
    processes.wire,
    workflows.wire,
    gateway.wire,
    temporal.wire,
    project.wire,
    operations.wire,
)
