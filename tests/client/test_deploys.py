import asyncio
import contextlib

import pytest

from kernova_client import Kernova, Middleware
from tests.support.model_server import call, then_report, tool_results
from tests.support.waiting import eventually


def v1(app, paid):
    @app.tool(requires_approval=lambda cents: cents > 500)
    def refund(cents: int):
        paid.append(("v1", cents))

    app.agent("support", instructions="Version one.")


def v2(app, paid):
    @app.tool(requires_approval=lambda amount: amount > 500)
    def refund(amount: int):
        paid.append(("v2", amount))

    app.agent("support", instructions="Version two.")


def v3(app, paid):
    @app.tool(requires_approval=True)
    def refund(cents: int, note: str = ""):
        paid.append(("v3", cents))


@pytest.fixture
def paid():
    return []


@pytest.fixture
async def start(daemon, paid):
    async with contextlib.AsyncExitStack() as stack:

        async def start(version):
            worker = await stack.enter_async_context(Kernova.create(url=daemon.url, name="shop"))
            version(worker, paid)
            await worker.ready()
            return worker

        yield start


def refunding(cents):
    """A model that uses whichever parameter it is offered."""

    def reply(request):
        spec = next(each["function"] for each in request["tools"] if each["function"]["name"] == "refund")
        return " | ".join(tool_results(request)) or call(
            "refund", **{spec["parameters"]["required"][0]: cents}
        )

    return reply


async def instructions(kernel):
    return (await kernel.agents.list()).items[0].instructions


async def becomes(kernel, expected):
    async def check():
        return await instructions(kernel) == expected

    await eventually(check)


async def test_a_call_goes_to_the_version_that_it_was_made_for(start, model, paid):
    model.default = refunding(9000)
    old = await start(v1)
    before = [await old.run("go") for _ in range(3)]
    new = await start(v2)
    after = await asyncio.gather(*(worker.run("go") for worker in (old, new) * 2))
    await asyncio.gather(*(each.resume("approve") for each in [*before, *after]))
    assert sorted(paid) == [("v1", 9000)] * 3 + [("v2", 9000)] * 4


async def test_new_runs_use_the_newest_version_that_has_a_worker(start, kernel, daemon, model, paid):
    await (await start(v1)).close()
    new = await start(v2)
    respawned = await start(v1)
    assert await instructions(kernel) == "Version two."

    await daemon.restart()
    await eventually(lambda: sum(bool(peer.versions) for peer in daemon.core.peers.connected) == 2)
    await becomes(kernel, "Version two.")
    model.default = refunding(100)
    await respawned.ask("go")

    await new.close()
    await becomes(kernel, "Version one.")
    await respawned.ask("go")
    await start(v2)
    assert (await instructions(kernel), paid) == ("Version two.", [("v2", 100), ("v1", 100)])


async def test_a_call_whose_version_is_gone_waits_for_one_that_takes_it(start, app, kernel, model, paid):
    model.default = refunding(9000)
    old = await start(v1)
    asked = await old.run("go")
    await start(v2)
    await old.close()
    await kernel.approvals.decide(asked.approval.id, "approve")

    async def problems():
        return [
            each
            for each in (await kernel.daemon.status()).problem_details
            if each.code == "no_compatible_worker"
        ]

    (problem,) = await eventually(problems)
    assert "1 run waits for the tool handler `refund` of app `shop` in a version" in problem.message
    assert ((await kernel.runs.get(asked.run_id)).status, paid) == ("waiting", [])

    await start(v3)
    assert (await app.get_run(asked.run_id).result()).success
    assert (paid, await problems()) == ([("v3", 9000)], [])


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0}}])
async def test_workers_with_tokens_are_sent_only_calls_that_they_take(start, kernel, model, paid):
    await (await start(v2)).close()
    token = await kernel.gateway.create_token(role="worker", app="shop", handlers=["tool:*"])
    url = (await kernel.gateway.status()).url.replace("http", "ws", 1)
    async with (
        Kernova.create(url=url, token=token.token) as old,
        Kernova.create(url=url, token=token.token) as new,
    ):
        old.tool("refund", execute=lambda cents, note="": paid.append("v1"))
        new.tool("refund", execute=lambda amount, note="": paid.append("v2"), requires_approval=lambda: False)
        await asyncio.gather(old.ready(), new.ready())
        await asyncio.gather(*(kernel.tools.invoke(name="refund", arguments={"amount": 1}) for _ in range(6)))
    assert paid == ["v2"] * 6


async def test_what_an_old_version_defines_is_removed_only_when_it_has_gone(start, kernel):
    async def names():
        return {each.name for each in (await kernel.tools.list()).items if each.app == "shop"}

    async def serving(name):
        worker = await start(lambda app, _: app.tool(name, execute=lambda: name))
        task = asyncio.create_task(worker.serve())
        await eventually(lambda: worker._registry._declared)
        await kernel.events.publish("a.commit")
        return worker, task

    old, new, respawned = await serving("old"), await serving("new"), await serving("old")
    assert await names() == {"old", "new"}
    for worker, task in (old, respawned):
        await worker.close()
        await task

    async def only_new():
        return await names() == {"new"}

    await eventually(only_new)
    await new[0].close()
    await new[1]
    assert await only_new()


async def test_the_versions_of_a_definition_are_removed_with_it(start, kernel, daemon):
    def kept():
        return sorted(daemon.core.store.reader.all("SELECT name FROM definition_versions WHERE app = 'shop'"))

    for version in (v1, v2):
        await (await start(version)).close()
    assert kept() == [("refund",), ("refund",), ("support",), ("support",)]
    await kernel.apps.remove(name="shop")
    assert kept() == []


async def test_an_agents_middleware_is_served_by_any_worker(start, app, kernel, model):
    class Signing(Middleware):
        async def on_tool_call(self, call, call_next):
            return f"{await call_next(call)}, seen"

    def version(app, _paid):
        app.tool("refund", execute=lambda: "paid", requires_approval=True)
        app.agent("support", middleware=[Signing()])

    model.default = then_report(call("refund"))
    first, _ = await start(version), await start(version)
    asked = await first.run("go")
    await first.close()
    await kernel.approvals.decide(asked.approval.id, "approve")
    assert (await app.get_run(asked.run_id).result()).answer == "paid, seen"
