"""A Pydantic AI agent in a DBOS workflow on SQLite, with each model call and tool call a step."""

import contextlib

from dbos import DBOS
from openai import AsyncOpenAI
from pydantic_ai import Agent, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.durable_exec.dbos import DBOSDurability
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from tests.benchmarks.contenders import INSTRUCTIONS, MODEL, TIMEOUT_S, Contender, add


@contextlib.asynccontextmanager
async def on_dbos(model_url, folder, _model):
    DBOS(config={"name": "adder", "system_database_url": f"sqlite:///{folder}/dbos.db", "log_level": "ERROR"})
    client = AsyncOpenAI(base_url=model_url, api_key="none", timeout=TIMEOUT_S)
    model = OpenAIChatModel(MODEL, provider=OpenAIProvider(openai_client=client))
    tools, heard = [DBOS.step()(add)], {}

    async def listen(context, events):
        async for event in events:
            match event:
                case PartStartEvent(part=TextPart(content=text)):
                    heard[context.deps].append(text)
                case PartDeltaEvent(delta=TextPartDelta(content_delta=text)):
                    heard[context.deps].append(text)

    def agent(name, **durability):
        capabilities = [DBOSDurability(**durability)]
        return Agent(model, name=name, instructions=INSTRUCTIONS, tools=tools, capabilities=capabilities)

    # An agent that has a listener always streams, so asks go to one that has none.
    silent, streaming = agent("silent"), agent("streaming", event_stream_handler=listen)

    @DBOS.workflow()
    async def ask(goal, _thread_id):
        return (await silent.run(goal)).output

    @DBOS.workflow()
    async def stream(goal, thread_id):
        heard[thread_id] = []
        await streaming.run(goal, deps=thread_id)
        return heard.pop(thread_id)

    DBOS.launch()
    try:
        yield Contender(ask, stream)
    finally:
        DBOS.destroy()
