from datetime import timedelta

import httpx
import pytest
import support
import web
from shop import open_account

from kernova_client.testing import TestContext


@pytest.fixture(autouse=True)
def shop_data(monkeypatch, tmp_path):
    monkeypatch.setenv("SHOP_DATA", str(tmp_path))


@pytest.fixture
async def http(kernova):
    support.define(kernova)
    web.api.state.kernova = kernova
    async with httpx.AsyncClient(transport=httpx.ASGITransport(web.api), base_url="http://test") as client:
        yield client


def as_(user):
    return {"Authorization": f"Bearer {user}"}


def refunding(order, cents):
    """A model that asks for a refund, and then repeats what came of it."""

    def reply(request):
        if request.messages[-1].role == "tool":
            return request.messages[-1].content
        return {"tool_calls": [{"name": "refund", "arguments": {"order": order, "cents": cents}}]}

    return reply


def refunded(owner):
    with open_account(owner) as account:
        return [order["refunded"] for order in account.orders()]


def test_a_customer_sees_only_their_own_orders():
    with open_account("globex/ann") as account:
        assert [order["item"] for order in support.orders(TestContext(deps=account))] == ["Laser"]


async def test_a_refund_is_for_the_customers_own_orders_and_within_its_limit(kernova, http):
    for order, cents, said in [
        ("G-1", 500, "no order G-1"),
        ("A-1", 999_999, "maximum"),
        ("A-1", 500, "Refunded"),
    ]:
        kernova.script(refunding(order, cents))
        assert said in (await kernova.ask("Refund it.", owner="acme/ann")).answer
    assert (refunded("acme/ann"), refunded("globex/ann")) == ([500], [0])


async def test_a_large_refund_waits_for_the_tenants_staff_through_a_reload(kernova, http):
    kernova.script(refunding("A-1", 9000))
    run = (await http.post("/messages", json={"text": "Refund it."}, headers=as_("acme-ann"))).json()["run"]
    await kernova.advance()
    reloaded = (await http.get("/messages", headers=as_("acme-ann"))).json()
    assert reloaded == {"messages": [{"role": "user", "text": "Refund it."}], "running": [run]}

    (approval,) = (await http.get("/approvals", headers=as_("acme-staff"))).json()
    for user, cents, status in [
        ("acme-ann", 5000, 403),
        ("globex-staff", 5000, 404),
        ("acme-staff", -1, 422),
        ("acme-staff", 5000, 204),
    ]:
        body = {"decision": "approve", "arguments": {"order": "A-1", "cents": cents}}
        assert (
            await http.post(f"/approvals/{approval['id']}", json=body, headers=as_(user))
        ).status_code == status

    await kernova.advance()
    whole = (await http.get(f"/runs/{run}/events", headers=as_("acme-ann"))).text
    first, rest = whole.split("\n\n", 1)
    resumed = await http.get(
        f"/runs/{run}/events", headers=as_("acme-ann") | {"Last-Event-ID": first.split()[1]}
    )
    assert ("Waiting for our staff" in first, resumed.text, refunded("acme/ann")) == (True, rest, [5000])
    assert (await http.get(f"/runs/{run}/events", headers=as_("acme-bob"))).status_code == 404
    for bad in ("-1", "9" * 30):
        refused = await http.get(f"/runs/{run}/events", headers=as_("acme-ann") | {"Last-Event-ID": bad})
        assert refused.status_code == 422


async def test_three_days_after_a_refund_a_poor_rating_gets_an_apology(kernova, http):
    kernova.script(refunding("A-1", 500))
    await kernova.ask("Refund it.", owner="acme/ann")
    with open_account("acme/ann") as account:
        await kernova.advance(timedelta(days=2))
        assert account.letters() == []
        await kernova.advance(timedelta(days=1))
        (letter,) = account.letters()
        await http.post(letter.split()[-1], json={"stars": 1}, headers=as_("acme-ann"))
        await kernova.advance()
        assert account.letters() == [letter, "We are sorry. A person will call you."]
