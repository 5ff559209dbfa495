"""The daemon collects seldom, so a run that has ended must not wait for the collector."""

import gc

from kernovad.engine.execution import Execution
from tests.support.model_server import call
from tests.support.waiting import eventually


async def test_a_run_that_used_a_tool_leaves_memory_when_it_ends(app, model):
    def is_in_memory():
        return any(type(each) is Execution and each.run.id == "light" for each in gc.get_objects())

    seen = []

    async def look():
        seen.append(is_in_memory())

    app.agent("looker", tools=[look])
    model.script(call("look"), "Done")
    gc.disable()
    try:
        assert (await app.ask("Look", run_id="light")).answer == "Done"
        assert seen == [True]
        await eventually(lambda: not is_in_memory())
    finally:
        gc.enable()
