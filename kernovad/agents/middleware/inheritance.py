"""Middleware applies to all the work that a run starts, as a tool policy does."""

from kernova_client.protocol.agent_runs import agent_middleware_name
from kernova_client.protocol.agents import Agent
from kernovad.agents.catalog import ancestor_asks
from kernovad.engine import Run
from kernovad.kinds.ask import AskInput, MiddlewareRef
from kernovad.store import Reader


def inherited_middleware(db: Reader, run: Run, ask: AskInput, agent: Agent) -> list[MiddlewareRef]:
    """The middleware around a run's calls, except that of its own request, outermost first."""
    layers = middleware_above(db, run) if run.parent_id else _own_middleware(ask, agent)
    return [each for each in layers if each != ask.middleware]


def middleware_above(db: Reader, run: Run) -> list[MiddlewareRef]:
    """The middleware of the requests and agents of a run and its ancestors, outermost first."""
    layers = [
        each for ask, agent in reversed([*ancestor_asks(db, run)]) for each in _own_middleware(ask, agent)
    ]
    return [each for position, each in enumerate(layers) if each not in layers[:position]]


def first_run_needing_middleware(db: Reader, run: Run) -> str | None:
    """A run that still needs this one's request middleware: itself, a descendant, or one that its process woke."""
    run_id: str | None = db.value(
        """WITH RECURSIVE dependents (id, ended_at) AS (
            SELECT id, ended_at FROM runs WHERE id = ?1
            UNION SELECT id, ended_at FROM runs
                WHERE chain_id = ?2 AND depth > 0 AND kind = 'ask' AND input ->> '$.middleware.name' = ?1
            UNION SELECT runs.id, runs.ended_at FROM runs JOIN dependents ON parent_id = dependents.id)
        SELECT id FROM dependents WHERE ended_at IS NULL LIMIT 1""",
        (run.id, run.chain_id),
    )
    return run_id


def agent_middleware(agent: Agent) -> MiddlewareRef | None:
    return MiddlewareRef(agent.app, agent_middleware_name(agent.name)) if agent.middleware else None


def _own_middleware(ask: AskInput, agent: Agent) -> list[MiddlewareRef]:
    return [each for each in (ask.middleware, agent_middleware(agent)) if each]
