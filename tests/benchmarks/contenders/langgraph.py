"""LangGraph's own tool loop, with each step saved to SQLite before the next."""

import contextlib

from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from tests.benchmarks.contenders import INSTRUCTIONS, MODEL, TIMEOUT_S, Contender, add


@contextlib.asynccontextmanager
async def with_sqlite(model_url, folder, _model):
    model = ChatOpenAI(model=MODEL, base_url=model_url, api_key="none", timeout=TIMEOUT_S).bind_tools([add])

    async def think(state):
        return {"messages": [await model.ainvoke([("system", INSTRUCTIONS), *state["messages"]])]}

    builder = StateGraph(MessagesState).add_node("think", think).add_node("tools", ToolNode([add]))
    builder.add_edge(START, "think").add_edge("tools", "think")
    builder.add_conditional_edges("think", tools_condition)

    def arguments(goal, thread_id):
        return {"messages": [("user", goal)]}, {"configurable": {"thread_id": thread_id}}

    async with AsyncSqliteSaver.from_conn_string(f"{folder}/graph.db") as saver:
        graph = builder.compile(checkpointer=saver)

        async def ask(goal, thread_id):
            state = await graph.ainvoke(*arguments(goal, thread_id), durability="sync")
            return state["messages"][-1].content

        async def stream(goal, thread_id):
            chunks = graph.astream(*arguments(goal, thread_id), stream_mode="messages", durability="sync")
            return [chunk.content async for chunk, about in chunks if about["langgraph_node"] == "think"]

        yield Contender(ask, stream)
