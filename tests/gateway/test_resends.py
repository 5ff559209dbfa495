"""No stock OpenAI client can make a run happen twice."""

import asyncio
from pathlib import Path

import openai
import pytest
from aiohttp import web

from kernova_client import Kernova
from kernovad.backups.restore import restore
from tests.support.gateway import bearer, gateway_url, new_token, post, runs_of
from tests.support.model_server import call, then_report, tool_results
from tests.support.waiting import eventually

PAY = {"model": "clerk", "messages": [{"role": "user", "content": "Pay."}]}


@pytest.fixture
def settings():
    return {"gateway": {"port": 0}, "models": {"max_retries": 0}}


@pytest.fixture
async def shop(app, model):
    class Shop:
        def __init__(self):
            self.paid, self.may_finish = [], asyncio.Event()

        async def pay(self):
            self.paid.append(1)
            await self.may_finish.wait()
            return "paid"

        def post(self, **headers):
            return post(f"{self.url}/chat/completions", json=PAY, headers=bearer(self.token) | headers)

    shop, model.default = Shop(), then_report(call("pay"))
    app.tool("pay", execute=shop.pay).agent("clerk")
    shop.url, shop.token = await gateway_url(app) + "/v1", await new_token(app, "user", owner="ada")
    return shop


async def test_a_failure_after_a_tool_has_a_status_that_no_client_retries(shop, model):
    shop.may_finish.set()
    model.default = lambda request: web.Response(status=503) if tool_results(request) else call("pay")
    status, reply = await shop.post()
    assert (status, reply["error"]["code"], shop.paid) == (424, "model_unavailable", [1])

    model.default = lambda _request: web.Response(status=503)
    assert (await shop.post())[0] == 503


async def test_a_request_that_the_openai_package_sends_again_joins_its_run(shop, app):
    retried = []

    async def note_retry(request):
        if request.headers["x-stainless-retry-count"] != "0":
            retried.append(1)
            shop.may_finish.set()

    http = openai.DefaultAsyncHttpxClient(trust_env=False, event_hooks={"request": [note_retry]})
    async with openai.AsyncOpenAI(base_url=shop.url, api_key=shop.token, http_client=http) as client:
        first = await client.chat.completions.create(**PAY, timeout=0.5)
        assert (first.choices[0].message.content, shop.paid, bool(retried)) == ("paid", [1], True)

        assert (await client.chat.completions.create(**PAY)).id != first.id


async def test_a_request_with_no_sign_of_a_retry_joins_only_a_run_whose_client_has_gone(shop, app):
    gone, staying = asyncio.create_task(shop.post()), asyncio.create_task(shop.post())
    await eventually(lambda: len(shop.paid) == 2)
    gone.cancel()
    await asyncio.sleep(0.1)
    resent = asyncio.create_task(shop.post())
    await asyncio.sleep(0.1)
    shop.may_finish.set()
    answered = {reply["id"] for _, reply in await asyncio.gather(staying, resent)}
    assert (answered, len(shop.paid)) == ({run.run_id for run in await runs_of(app, "ask")}, 2)

    assert (await shop.post())[1]["id"] not in answered


async def test_a_retry_across_a_restore_is_refused(daemon, shop, kernel):
    backup = await kernel.daemon.backup()
    await daemon.stop()
    await asyncio.to_thread(restore, Path(backup.path), daemon.data_dir, replace=True)
    await daemon.start()
    async with Kernova.create(url=daemon.url) as app:
        shop.url = await gateway_url(app) + "/v1"

    status, reply = await shop.post(**{"X-Stainless-Retry-Count": "1"})
    assert (status, reply["error"]["code"], shop.paid) == (424, "database_changed", [])
