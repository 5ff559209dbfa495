import asyncio

from tests.support.model_server import Chunks
from tests.support.waiting import eventually


async def test_thoughts_arrive_while_the_model_writes_and_are_never_stored(app, kernel, model):
    heard, go_on = [], asyncio.Event()
    await kernel.events.subscribe("agent.thinking.*", heard.append)
    model.script(Chunks({"reasoning_content": "Let me "}, go_on.wait, {"reasoning_content": "see."}, "Blue"))
    run = await app.submit("Which colour?")
    await eventually(lambda: len(heard) == 2)
    go_on.set()
    await run.result()
    await eventually(lambda: len(heard) == 5)

    about = {"agent": "assistant", "step": "model:0"}
    assert [(event.type.removeprefix("agent.thinking."), event.data) for event in heard] == [
        ("start", about),
        ("chunk", about | {"kind": "reasoning", "text": "Let me "}),
        ("chunk", about | {"kind": "reasoning", "text": "see."}),
        ("chunk", about | {"kind": "answer", "text": "Blue"}),
        ("complete", about | {"reasoning": "Let me see.", "answer": "Blue"}),
    ]
    assert {(event.seq, event.run_id) for event in heard} == {(0, run.run_id)}
    assert (await kernel.events.list(pattern="agent.thinking.*")).items == []


async def test_a_call_streams_only_for_a_listener_who_may_hear_it(app, kernel, model):
    everything, adas = [], []
    await kernel.events.subscribe("*", everything.append)
    await kernel.events.subscribe("agent.thinking.complete", adas.append, owner="ada")
    await app.ask("Hello", owner="bob")
    await app.ask("Hello", owner="ada")
    await eventually(lambda: adas)
    assert [request.get("stream", False) for request in model.requests] == [False, True]
    assert [(event.type, event.owner) for event in adas] == [("agent.thinking.complete", "ada")]
    assert all(event.seq for event in everything)
