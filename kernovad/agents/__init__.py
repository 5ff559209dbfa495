"""Agents: their definitions, the choice among them, and the loop in `programs.py` that runs one."""

from kernovad.agents.catalog import AGENTS, agent_policies
from kernovad.agents.router import route
from kernovad.agents.steps import AgentSteps

__all__ = ["AGENTS", "AgentSteps", "agent_policies", "route"]
