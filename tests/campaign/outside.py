"""What is never killed: the model, the receiver of replies, the approver, and a subscriber to every event."""

import collections
import contextlib
import json

from aiohttp import web

from tests.campaign import shop
from tests.campaign.jobs import SEND
from tests.campaign.model import reply
from tests.support.model_server import ModelServer


@contextlib.asynccontextmanager
async def model(ledger):
    async with ModelServer() as server:
        server.default = reply
        server.sent = server.requests = server.headers = collections.deque(maxlen=0)
        yield server.url
    for violation in server.violations:
        ledger.note("trouble", text=f"The model was sent {violation}.")


@contextlib.asynccontextmanager
async def receiver(ledger):
    async def receive(request):
        with contextlib.suppress(ConnectionError):
            message = await request.json()
            if message["content"].startswith("This needs approval"):
                ledger.note("notice", job=shop.job_in(message["recipient"]), id=message["id"])
            else:
                action = _action(SEND, message["content"])
                ledger.note("effect", action=action, job=shop.job_in(message["content"]), run=None)
        return web.Response()

    app = web.Application()
    app.router.add_post("/", receive)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/"
    finally:
        await runner.cleanup()


def _action(tool, text):
    """A reminder's chat is sent two messages, and each is an effect of its own."""
    return "promise" if tool == SEND and shop.PROMISE in text else tool


def approve_and_listen(app, ledger):
    @app.on_approval
    async def decide(approval):
        call = json.dumps([approval.tool, approval.arguments])
        job, action = shop.job_in(call), _action(approval.tool.split()[0], call)
        verdict = "deny" if job and shop.kind_of(job) == "denied" else "approve"
        about = {"action": action, "job": job or approval.run_id, "reason": approval.reason}
        ledger.note("decided", id=approval.id, verdict=verdict, **about)
        return verdict

    async def hear(event):
        if event.seq:
            ledger.note("heard", seq=event.seq, type=event.type, run=event.run_id)

    app.get_kernel().events.subscribe("*", hear, after=0)
