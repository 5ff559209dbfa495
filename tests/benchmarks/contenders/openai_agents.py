"""The OpenAI Agents SDK on Chat Completions, with its sessions in one SQLite file."""

import contextlib

from agents import Agent, OpenAIChatCompletionsModel, Runner, SQLiteSession, function_tool
from openai import AsyncOpenAI

from tests.benchmarks.contenders import INSTRUCTIONS, MODEL, TIMEOUT_S, Contender, add


@contextlib.asynccontextmanager
async def with_sqlite(model_url, folder, _model):
    model = OpenAIChatCompletionsModel(
        MODEL, AsyncOpenAI(base_url=model_url, api_key="none", timeout=TIMEOUT_S)
    )
    agent = Agent(name="adder", instructions=INSTRUCTIONS, model=model, tools=[function_tool(add)])

    def session_for(thread_id):
        return contextlib.closing(SQLiteSession(thread_id, f"{folder}/sessions.db"))

    async def ask(goal, thread_id):
        with session_for(thread_id) as session:
            return (await Runner.run(agent, goal, session=session)).final_output

    async def stream(goal, thread_id):
        with session_for(thread_id) as session:
            return [
                event.data.delta
                async for event in Runner.run_streamed(agent, goal, session=session).stream_events()
                if event.type == "raw_response_event" and event.data.type == "response.output_text.delta"
            ]

    yield Contender(ask, stream)
