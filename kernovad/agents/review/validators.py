"""Checks an answer against its schema, and with the validators of its Python type, which only a client can run."""

from msgspec import structs

from kernova_client.protocol.agents import Agent
from kernova_client.protocol.handlers import CHECK_OUTPUT
from kernovad.agents.catalog import AGENTS
from kernovad.agents.review.programs import CHECK, Candidate, Checked
from kernovad.agents.review.schemas import check_text
from kernovad.engine import Effect, Engine, Run, StepCall
from kernovad.feed.events import trace
from kernovad.handlers import Handler, Peers
from kernovad.handlers.checks import check
from kernovad.kinds.ask import AskInput
from kernovad.store import Tx


def bind(engine: Engine, peers: Peers) -> None:
    async def check_answer(call: StepCall, candidate: Candidate) -> Effect[Checked]:
        ask = candidate.state.ask
        checked = await validated(peers, call.run, ask, check_text(candidate.text, ask.output or {}))

        def record(tx: Tx) -> Checked:
            if not checked.errors:
                trace(tx, call.run, ask, "structured_output", {"output": checked.output})
            return checked

        return record

    engine.bind(CHECK, check_answer)


async def validated(peers: Peers, run: Run, ask: AskInput, checked: Checked) -> Checked:
    """Ask the process that made the request, or else one that defined the agent. With neither, the schema decides."""
    if checked.errors:
        return checked
    agent = Handler(run.app, AGENTS.kind, ask.agent)

    def has_the_type(defined: Agent) -> bool:
        return defined.output == ask.output

    workers = [
        peer
        for peer in peers.connected
        if agent in peer.versions and has_the_type(peer.versions[agent].value)
    ]
    input = {"agent": ask.agent, "schema": ask.output, "output": checked.output}
    for peer in dict.fromkeys([peers.instance(run.instance), *workers]):
        if peer in peers.connected and (verdict := await check(peer, run, CHECK_OUTPUT, ask.agent, input)):
            return structs.replace(checked, errors=verdict.errors)
    return checked
