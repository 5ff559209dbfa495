"""LangGraph's own tool loop, with each step saved to SQLite before the next."""

import contextlib

from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from tests.benchmarks.contenders import Contender, add
from tests.benchmarks.instant_model import GOAL, INSTRUCTIONS


@contextlib.asynccontextmanager
async def with_sqlite(setup):
    model = ChatOpenAI(model="gpt-4o", base_url=setup.model_url, api_key="none").bind_tools([add])

    async def think(state):
        return {"messages": [await model.ainvoke([("system", INSTRUCTIONS), *state["messages"]])]}

    builder = StateGraph(MessagesState).add_node("think", think).add_node("tools", ToolNode([add]))
    builder.add_edge(START, "think").add_conditional_edges("think", tools_condition).add_edge(
        "tools", "think"
    )

    async with AsyncSqliteSaver.from_conn_string(str(setup.folder / "graph.db")) as saver:
        graph = builder.compile(checkpointer=saver)

        async def turn(thread_id):
            arguments = {"messages": [("user", GOAL)]}, {"configurable": {"thread_id": thread_id}}
            if setup.stream:
                chunks = graph.astream(*arguments, stream_mode="messages", durability="sync")
                return "".join(
                    [chunk.content async for chunk, about in chunks if about["langgraph_node"] == "think"]
                )
            return (await graph.ainvoke(*arguments, durability="sync"))["messages"][-1].content

        yield Contender(turn)
