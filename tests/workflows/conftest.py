import itertools

import pytest

from kernova_client.workflows import workflow
from tests.support.waiting import eventually


@pytest.fixture
async def seen(app):
    """The calls of the tools `echo`, which returns its arguments, and `fail`."""
    calls = []

    def fail(params):
        calls.append("fail")
        raise RuntimeError("it broke")

    app.tool("echo", execute=lambda params: calls.append(params) or params)
    app.tool("fail", execute=fail)
    return calls


@pytest.fixture
def define(app):
    ids = (f"flow{number}" for number in itertools.count())

    def define(steps, **options):
        definition = workflow(next(ids), steps, **options)
        app.workflow(definition)
        return definition.id

    return define


@pytest.fixture
def run(app, define):
    return lambda steps, input=None, **options: app.run_workflow(define(steps, **options), input)


@pytest.fixture
def begin(kernel, define):
    """Start a workflow, and return its run's id once it waits on something that starts with `until`."""

    async def begin(steps, input=None, until="", **options):
        run_id = (await kernel.workflows.start(id=define(steps), input=input or {}, **options)).run_id

        async def waits():
            return any(topic.startswith(until) for topic in (await kernel.runs.get(run_id)).waiting_on)

        await eventually(waits)
        return run_id

    return begin


@pytest.fixture
def end(kernel):
    async def end(run_id):
        await kernel.runs.wait(run_id)
        return await kernel.workflows.get(run_id)

    return end
