import asyncio

import pytest

from kernova_client.built_ins import AGENT_TOOLS
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually


@pytest.fixture
def settings():
    return {"built_in_tools": {"enabled": [*AGENT_TOOLS, "math-eval"]}}


async def test_making_tasks_and_tools_must_be_named_except_by_the_assistant(app, model):
    app.agent("plain")
    for agent in ("plain", "assistant"):
        await app.ask("go", agent=agent)
    plain, assistant = ({tool["function"]["name"] for tool in each["tools"]} for each in model.requests)
    assert assistant - plain == {"create_task", "create_tool", "schedule"}


async def test_memory_documents_and_the_journal_are_the_owners(kernel, use):
    await use("remember", owner="ann", content="The door code is 4012.")
    await use("journal", owner="ann", content="Chose the blue door.", type="decision")
    await kernel.rag.ingest(content="The door opens inwards.", source="manual.md", owner="ann")
    assert (await use("recall", owner="ann", query="door"))[0]["content"] == "The door code is 4012."
    assert (await use("search_documents", owner="ann", query="door"))[0]["source"] == "manual.md"
    assert "Chose the blue door." in [
        entry.content for entry in (await kernel.journal.list(owner="ann")).items
    ]
    assert [await use(tool, owner="bob", query="door") for tool in ("recall", "search_documents")] == [[], []]
    assert (await use("remember", content="x", shared=True)).startswith("invalid_arguments")
    assert (await use("recall", query="door", limit=0)).startswith("invalid_params")


async def test_notify_publishes_an_event(kernel, use):
    await use("notify", owner="ann", message="Done.", title="Backup")
    (event,) = (await kernel.events.list(pattern="notification")).items
    assert (event.owner, event.data) == ("ann", {"message": "Done.", "title": "Backup", "level": "info"})


async def test_a_task_goes_to_its_handler(app, use):
    payloads = asyncio.Queue()
    app.task("mail", payloads.put)
    assert "taskId" in await use("create_task", handler="mail", payload={"to": "ann"})
    assert await payloads.get() == {"to": "ann"}
    assert "either `goal` or `handler`" in await use("create_task")


async def test_a_created_task_has_its_creators_owner_and_policy(app, kernel, model):
    async def work():
        refused = await kernel.tools.invoke(name="math-eval", arguments={"expression": "1"})
        return refused.error.code

    app.task("work", work).agent("a", tools=["create_task"], tool_policy={"deny": ["math-*"]})
    model.default = then_report(call("create_task", handler="work"))
    result = await app.ask("go", owner="ann")
    (task,) = (await kernel.runs.list(parent_id=result.run_id)).items
    ended = await kernel.runs.wait(task.run_id)
    assert (ended.owner, "tool_denied" in str(ended.output)) == ("ann", True)


async def test_tasks_that_create_tasks_stop(app, kernel, model):
    app.agent("a", tools=["create_task"])
    model.default = then_report(call("create_task", goal="again"))
    await app.ask("go")

    async def all_ended():
        runs = (await kernel.runs.list(kind="ask")).items
        return all(run.status == "completed" for run in runs) and runs

    runs = await eventually(all_ended)
    assert [run.name for run in runs] == ["a"] * 9
    assert "has reached 8 hops" in runs[0].output["answer"]
