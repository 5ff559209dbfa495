"""One Agno agent, which saves each session to SQLite."""

import contextlib

from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.models.openai import OpenAIChat

from tests.benchmarks.contenders import INSTRUCTIONS, MODEL, TIMEOUT_S, Contender, add


@contextlib.asynccontextmanager
async def with_sqlite(model_url, folder, _model):
    agent = Agent(
        model=OpenAIChat(id=MODEL, base_url=model_url, api_key="none", timeout=TIMEOUT_S),
        instructions=INSTRUCTIONS,
        tools=[add],
        db=SqliteDb(db_file=f"{folder}/agno.db"),
        add_history_to_context=True,
        telemetry=False,
    )

    async def ask(goal, thread_id):
        return (await agent.arun(goal, session_id=thread_id)).content

    async def stream(goal, thread_id):
        return [event.content async for event in agent.arun(goal, session_id=thread_id, stream=True)]

    yield Contender(ask, stream)
