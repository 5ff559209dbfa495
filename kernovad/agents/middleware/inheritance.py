"""Middleware binds all the work that a run starts, as a tool policy does."""

from kernova_client.protocol.agent_runs import agent_middleware_name
from kernova_client.protocol.agents import Agent
from kernovad.agents.catalog import ancestor_asks
from kernovad.engine import Run
from kernovad.kinds.ask import AskInput, MiddlewareRef
from kernovad.store import Reader


def inherited_middleware(db: Reader, run: Run, ask: AskInput, agent: Agent) -> list[MiddlewareRef]:
    """All that wraps a run's calls but its own request's, outermost first."""
    layers = middleware_above(db, run) if run.parent_id else _of(ask, agent)
    return [each for each in layers if each != ask.middleware]


def middleware_above(db: Reader, run: Run) -> list[MiddlewareRef]:
    """That of the requests and agents of a run and its ancestors, outermost first."""
    layers = [each for ask, agent in reversed([*ancestor_asks(db, run)]) for each in _of(ask, agent)]
    return [each for position, each in enumerate(layers) if each not in layers[:position]]


def first_run_needing_middleware(db: Reader, run: Run) -> str | None:
    """A run that still needs this one's request middleware: itself, a descendant, or one that its process woke."""
    heir: str | None = db.value(
        """WITH RECURSIVE heirs (id, ended_at) AS (
            SELECT id, ended_at FROM runs WHERE id = ?1
            UNION SELECT id, ended_at FROM runs
                WHERE chain_id = ?2 AND depth > 0 AND kind = 'ask' AND input ->> '$.middleware.name' = ?1
            UNION SELECT runs.id, runs.ended_at FROM runs JOIN heirs ON parent_id = heirs.id)
        SELECT id FROM heirs WHERE ended_at IS NULL LIMIT 1""",
        (run.id, run.chain_id),
    )
    return heir


def agent_middleware(agent: Agent) -> MiddlewareRef | None:
    return MiddlewareRef(agent.app, agent_middleware_name(agent.name)) if agent.middleware else None


def _of(ask: AskInput, agent: Agent) -> list[MiddlewareRef]:
    return [each for each in (ask.middleware, agent_middleware(agent)) if each]
