import asyncio
from typing import Annotated

import pytest
from pydantic import AfterValidator, Field

from kernova_client import Context, InvalidParams, Kernova, Middleware, tool
from kernovad import clock
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually


def whole_dollars(cents):
    if cents % 100:
        raise ValueError("only whole dollars")
    return cents


@pytest.fixture
def paid():
    return []


@pytest.fixture
def refund(paid):
    def refund(cents: Annotated[int, Field(gt=0), AfterValidator(whole_dollars)], currency: str = "usd"):
        paid.append(cents)
        return "Refund issued."

    return refund


async def pending(kernel):
    async def first():
        return next(iter((await kernel.approvals.list()).items), None)

    return await eventually(first)


def by_owner(ctx: Context):
    return ctx.owner != "default"


@pytest.mark.parametrize(
    ("rule", "needs_approval"),
    [
        (lambda cents: cents > 500, True),
        (lambda cents: cents > 9000, False),
        (lambda cents, currency: currency != "usd", False),
        (lambda arguments: arguments["cents"] > 9000, False),
        (by_owner, False),
        (lambda cents: 1 / 0, True),
        (lambda cents: None, True),
    ],
)
async def test_a_rule_says_which_calls_need_approval(app, model, refund, paid, rule, needs_approval):
    app.tool(refund, requires_approval=rule)
    model.default = then_report(call("refund", cents=9000))
    result = await app.run("go")
    assert (result.status, paid) == (("interrupted", []) if needs_approval else ("complete", [9000]))


def test_a_rule_of_a_parameter_that_the_tool_lacks_is_refused(refund):
    with pytest.raises(InvalidParams, match="`cent`"):
        tool(refund, requires_approval=lambda cent, currency: True)


@pytest.mark.parametrize("settings", [{"approvals": {"required": ["refund"]}}])
async def test_a_rule_cannot_waive_what_the_settings_require(app, model, refund):
    app.tool(refund, requires_approval=lambda cents: False)
    model.default = then_report(call("refund", cents=100))
    assert (await app.run("go")).status == "interrupted"


async def test_nobody_is_asked_about_a_call_that_its_types_refuse(app, model, refund):
    app.tool(refund, requires_approval=True)
    model.default = then_report(call("refund", cents=150))
    assert "only whole dollars" in (await app.run("go")).answer


async def test_a_tools_approvals_have_their_own_expiry(app, kernel, model, refund, paid):
    app.tool(refund, requires_approval=True, approval_timeout_ms=60_000)
    model.default = then_report(call("refund", cents=9000))
    handle = await app.submit("go")
    approval = await pending(kernel)
    assert (approval.expires_at - approval.created_at).total_seconds() == 60
    clock.jump(60_000)
    assert ("expired" in (await handle.result()).answer, paid) == (True, [])


@pytest.mark.parametrize("middleware", [[], [Middleware()]])
async def test_the_model_and_the_thread_are_told_of_an_edit(app, kernel, model, refund, paid, middleware):
    app.tool(refund, requires_approval=True)
    model.default = then_report(call("refund", cents=9000))
    asked = await app.run("go", thread_id="t", middleware=middleware)
    done = await asked.resume("approve", arguments={"cents": 500}, by="finance-desk")

    told = '[The approver changed the arguments, so the call was made with {"cents":500}.]\nRefund issued.'
    assert (paid, done.answer) == ([500], told)
    assert [each.content for each in await app.thread("t").messages() if each.role == "tool"] == [told]
    (kept,) = (await kernel.approvals.list(status="all")).items
    assert (kept.requested_arguments, kept.arguments, kept.decided_by) == (
        {"cents": 9000},
        {"cents": 500},
        "finance-desk",
    )


@pytest.mark.parametrize(
    ("edit", "cause"),
    [({"cent": 500}, "cent"), ({"cents": -5}, "minimum"), ({"cents": 150}, "only whole dollars")],
)
async def test_an_edit_that_the_tool_would_refuse_leaves_it_pending(
    app, kernel, model, refund, paid, edit, cause
):
    app.tool(refund, requires_approval=True)
    model.default = then_report(call("refund", cents=9000))
    asked = await app.run("go")
    with pytest.raises(InvalidParams, match=f"{cause}.*still pending"):
        await asked.resume("approve", arguments=edit)
    assert (await asked.resume("approve")).answer == "Refund issued."
    assert (paid, (await kernel.approvals.list(status="all")).items[0].decided_by) == ([9000], "admin")


async def test_a_slip_is_caught_where_the_schema_would_ignore_it(app, model):
    schema = {"type": "object", "properties": {"cents": {"type": "integer"}}}
    app.tool("refund", parameters=schema, execute=lambda params: params, requires_approval=True)
    model.default = then_report(call("refund", cents=9000))
    with pytest.raises(InvalidParams, match="cent: The tool has no such parameter"):
        await (await app.run("go")).resume("approve", arguments={"cent": 500})


@pytest.mark.parametrize(("verdict", "status"), [("approve", "complete"), (None, "interrupted")])
async def test_one_of_two_workers_is_asked(app, daemon, model, refund, verdict, status):
    asked = []

    async def decide(approval):
        asked.append(approval.id)
        await asyncio.sleep(0.02)
        return verdict

    model.default = then_report(call("refund", cents=9000))
    async with Kernova.create(url=daemon.url, name="test") as second:
        for worker in (app, second):
            worker.tool(refund, requires_approval=True)
            await worker.on_approval(decide).ready()
        results = await asyncio.gather(*(worker.run("go") for worker in (app, second) * 3))
        assert [each.status for each in results] == [status] * 6
        assert len(asked) == len(set(asked)) == 6


async def test_another_worker_takes_over_from_one_that_leaves_while_deciding(
    app, daemon, model, refund, paid
):
    deciding = asyncio.Event()

    async def never(approval):
        deciding.set()
        await asyncio.Event().wait()

    app.tool(refund, requires_approval=True)
    model.default = then_report(call("refund", cents=9000))
    async with Kernova.create(url=daemon.url, name="test") as first:
        await first.on_approval(never).ready()
        handle = await app.submit("go")
        await deciding.wait()
        await app.on_approval(lambda approval: "approve").ready()
    assert ((await handle.result()).answer, paid) == ("Refund issued.", [9000])
