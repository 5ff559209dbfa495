"""One `wire` function for each feature. It binds the feature's programs and steps, and enters its parts."""

from kernovad.daemon.wiring import agents, runs, tools

FEATURES = (runs.wire, tools.wire, agents.wire)
