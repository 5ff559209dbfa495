import asyncio
import contextlib
import functools

import pytest

from kernova_client import Conflict, Context
from tests.support.model_server import call, then_report

ORDERS = {"acme": ["anvil"], "globex": ["laser"]}


def plain(log):
    return lambda ctx: ORDERS[ctx.owner]


def coroutine(log):
    async def deps(ctx):
        return ORDERS[ctx.owner]

    return deps


def generator(log):
    def deps(ctx):
        try:
            yield ORDERS[ctx.owner]
        except ZeroDivisionError:
            log.append("rolled back")
            raise
        log.append("committed")

    return deps


def async_generator(log):
    async def deps(ctx):
        with contextlib.contextmanager(generator(log))(ctx) as orders:
            yield orders

    return deps


def context_manager(log):
    return contextlib.asynccontextmanager(async_generator(log))


@pytest.mark.parametrize("make", [plain, coroutine, generator, async_generator, context_manager])
async def test_each_call_gets_its_owners_deps(app, model, make):
    app.deps(make([]))

    @app.tool
    def orders(ctx: Context[list[str]]):
        return ctx.deps

    model.default = then_report(call("orders"))
    results = await asyncio.gather(
        *(app.ask("go", owner=owner, metadata={"tenant": "acme"}) for owner in ORDERS)
    )
    assert [each.answer for each in results] == ['["anvil"]', '["laser"]']


@pytest.mark.parametrize("make", [generator, async_generator])
async def test_a_generator_learns_how_the_handler_ended(app, kernel, make):
    log = []
    app.deps(make(log))

    @app.tool
    def divide(by: int, ctx: Context):
        return len(ctx.deps) / by

    app.tool("needs_none", execute=lambda: "ok")
    for by in (1, 0):
        await kernel.tools.invoke(name="divide", arguments={"by": by}, owner="acme")
    assert (await kernel.tools.invoke(name="needs_none", owner="a stranger")).output == "ok"
    assert log == ["committed", "rolled back"]


async def test_every_kind_of_handler_has_them(app, kernel):
    app.deps(plain([]))

    def own(ctx: Context):
        return ctx.deps

    @app.workflow
    async def flow(input, ctx):
        return [ctx.deps, await ctx.step("own", own)]

    app.task("job", own).agent("coded", execute=lambda intent, ctx: ctx.deps)
    assert (await kernel.runs.wait(await app.enqueue("job", owner="acme"))).output == ["anvil"]
    assert (await app.ask("go", owner="acme")).output == ["anvil"]
    assert (await app.run_workflow("flow", owner="acme")).output == [["anvil"], ["anvil"]]


async def test_without_a_function_the_error_says_what_to_do(app, kernel):
    @app.tool
    def orders(ctx: Context):
        return ctx.deps

    assert "@app.deps" in (await kernel.tools.invoke(name="orders")).error.message


def by_closure(tenant):
    return lambda: ORDERS[tenant]


def by_default(tenant):
    return lambda _params=None, tenant=tenant: ORDERS[tenant]


def by_partial(tenant):
    return functools.partial(lookup, tenant)


def lookup(tenant):
    return ORDERS[tenant]


@pytest.mark.parametrize("capture", [by_closure, by_default, by_partial])
async def test_a_tool_cannot_be_given_another_closure_while_a_run_uses_it(app, model, capture):
    release = asyncio.Event()

    async def slow(request):
        await release.wait()
        return then_report(call("orders"))(request)

    model.default = slow
    schema = {"type": "object", "properties": {}}
    app.tool("orders", parameters=schema, execute=capture("acme"))
    handle = await app.submit("go")
    app.tool("orders", parameters=schema, execute=capture("acme"))
    with pytest.raises(Conflict, match=r"ctx\.deps"):
        app.tool("orders", parameters=schema, execute=capture("globex"))
    release.set()
    assert (await handle.result()).answer == '["anvil"]'

    app.tool("orders", parameters=schema, execute=capture("globex"))
    assert (await app.ask("go")).answer == '["laser"]'


async def test_nor_between_another_requests_definition_and_its_ask(app, model):
    async def request(tenant):
        app.tool("orders", execute=by_closure(tenant))
        await asyncio.sleep(0.01)
        return (await app.ask("go")).answer

    model.default = then_report(call("orders"))
    acme, globex = await asyncio.gather(request("acme"), request("globex"), return_exceptions=True)
    assert (acme, type(globex)) == ('["anvil"]', Conflict)
