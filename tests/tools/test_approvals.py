import asyncio
import threading

import pytest

from kernova_client import Conflict, InvalidParams, Kernova
from kernovad import clock
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually, pending_approval, run_in_status


@pytest.fixture
async def deployed(app, model):
    done = []

    @app.tool(requires_approval=True)
    def deploy(target: str) -> str:
        done.append(target)
        return f"deployed {target}"

    model.default = then_report(call("deploy", target="live"))
    return done


async def test_an_ask_waits_for_approval_and_logs_how_to_give_it(app, kernel, deployed, caplog):
    handle = await app.submit("go")
    approval = await pending_approval(app)
    await run_in_status(app, handle.run_id, "waiting")
    assert (approval.tool, approval.arguments, deployed) == ("deploy", {"target": "live"}, [])
    assert approval.id in caplog.text
    await kernel.approvals.decide(approval.id, "approve")
    assert (await handle.result()).answer == "deployed live"


async def test_a_denial_and_its_reason_reach_the_model(app, kernel, deployed):
    handle = await app.submit("go")
    await kernel.approvals.decide((await pending_approval(app)).id, "deny", reason="Not on a Friday.")
    assert "Not on a Friday." in (await handle.result()).answer
    assert deployed == []


async def test_edited_arguments_are_used_if_they_fit_the_schema(app, kernel, deployed):
    handle = await app.submit("go")
    approval = await pending_approval(app)
    with pytest.raises(InvalidParams, match="still pending"):
        await kernel.approvals.decide(approval.id, "approve", {"target": 5})
    await kernel.approvals.decide(approval.id, "approve", {"target": "staging"})
    await handle.result()
    assert deployed == ["staging"]


async def test_an_approval_expires_even_while_the_daemon_is_down(app, daemon, kernel, deployed):
    handle = await app.submit("go")
    approval = await pending_approval(app)
    await daemon.restart(after_ms=86_400_000)
    assert "expired" in (await handle.result()).answer
    with pytest.raises(Conflict, match="already expired"):
        await kernel.approvals.decide(approval.id, "approve")
    assert deployed == []


async def test_cancelling_closes_an_approval_and_a_retry_opens_it_again(app, kernel, deployed):
    handle = await app.submit("go")
    approval = await pending_approval(app)
    await handle.cancel()
    assert (await kernel.approvals.list()).items == []
    await kernel.runs.retry(handle.run_id)
    await kernel.approvals.decide(approval.id, "approve")
    assert (await handle.result()).answer == "deployed live"


async def test_a_handler_decides_its_own_apps_approvals_old_and_new(app, daemon, deployed):
    earlier = await app.submit("earlier")
    await pending_approval(app)
    strangers = []
    async with Kernova.create(url=daemon.url, name="other") as other:
        other.on_approval(strangers.append)
        await other.ready()
        app.on_approval(lambda approval: "approve")
        results = [await earlier.result(), await app.ask("later")]
    assert ([result.answer for result in results], strangers) == (["deployed live"] * 2, [])


@pytest.fixture
async def slow_payment(app, model):
    """A tool that is not idempotent, outlasts its time limit, and finishes when told to."""
    finish, payments = threading.Event(), []

    @app.tool(timeout_ms=50)
    def pay(amount: int) -> str:
        payments.append(amount)
        finish.wait(30)
        return "paid"

    yield finish, payments
    finish.set()


async def test_a_late_result_is_recorded_and_closes_the_approval(app, kernel, model, slow_payment):
    finish, payments = slow_payment
    model.default = then_report(call("pay", amount=5))
    handle = await app.submit("go")
    assert (await pending_approval(app)).reason == "outcome_unknown"
    finish.set()
    assert ((await handle.result()).answer, payments) == ("paid", [5])
    assert [each.status for each in (await kernel.approvals.list(status="all")).items] == ["resolved"]


async def test_after_an_unknown_outcome_the_model_cannot_call_again_unasked(app, kernel, model, slow_payment):
    finish, payments = slow_payment
    model.script(call("pay", amount=5), call("pay", amount=5))
    handle = await app.submit("go")
    await kernel.approvals.decide((await pending_approval(app)).id, "deny")
    again = await pending_approval(app)
    assert (again.reason, payments) == ("repeats_unknown", [5])
    assert "nobody knows" in model.requests[1]["messages"][-1]["content"]

    async def late_results():
        return [step.late_result for step in (await kernel.runs.get(handle.run_id)).steps if step.late_result]

    finish.set()
    assert await eventually(late_results) == [{"output": "paid"}]


async def test_the_doubt_follows_the_thread_into_its_next_ask(app, kernel, model, slow_payment):
    model.default = lambda request: (
        call("pay", amount=5) if request["messages"][-1]["role"] == "user" else "ok"
    )
    handle = await app.submit("go", thread_id="t")
    await pending_approval(app)
    clock.jump(86_400_000)
    await handle.result()
    await app.submit("try again", thread_id="t")
    assert ((await pending_approval(app)).reason, slow_payment[1]) == ("repeats_unknown", [5])


async def test_an_idempotent_tool_that_times_out_is_an_ordinary_error(app, model):
    async def hang():
        await asyncio.Event().wait()

    app.tool("hang", execute=hang, idempotent=True, timeout_ms=20)
    model.default = then_report(call("hang"))
    assert "did not finish within 20 ms" in (await app.ask("go")).answer
