import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

import kernova_client
from kernova_client import Context, DaemonUnavailable, NotFound
from kernova_client.sync import Kernova
from tests.support.daemons import python, script
from tests.support.model_server import call, then_report


@pytest.fixture
def blocking(daemon):
    """Run a function of a blocking app in a thread, since the daemon is on the test's own loop."""

    def use(function):
        with Kernova.create(url=daemon.url, name="test") as app:
            return function(app)

    return lambda function: asyncio.to_thread(use, function)


async def test_it_has_every_method_and_none_is_awaited(blocking, model):
    def use(app):
        assert {name for name in dir(kernova_client.Kernova) if name[0] != "_"} <= set(dir(app))
        assert app.agent("support").ask("Hi").answer == "Hello there."
        assert "".join(app.stream("Hi")) == "Hello there."
        handle = app.submit("Hi")
        assert "".join(each.text for each in handle.events() if each.type == "text") == "Hello there."
        assert app.get_run(handle.run_id).result().success
        thread = app.thread("t")
        thread.ask("Hi")
        assert [each.role for each in thread.messages()] == ["user", "assistant"]
        assert next(thread.follow()).text == "Hi"
        assert app.recall(app.remember("Likes tea.").content)[0].content == "Likes tea."
        with pytest.raises(NotFound):
            app.get_kernel().runs.get("none")
        with ThreadPoolExecutor(8) as pool:
            assert all(pool.map(lambda n: app.ask(str(n)).success, range(16)))
        return app

    model.default = "Hello there."
    with pytest.raises(DaemonUnavailable, match="closed"):
        (await blocking(use)).ask("Hi")


async def test_it_serves_handlers_which_may_call_it_back(blocking, model):
    def use(app):
        @app.tool(requires_approval=True)
        def refund(ctx: Context):
            app.wait(ctx.progress("Paying."))
            return app.get_kernel().runs.get(app.enqueue("receipt")).parent_id == ctx.run_id

        @app.tool
        async def stalls():
            app.ask("Hi")

        @app.workflow
        async def waits(input, ctx):
            return await ctx.receive("go")

        assert app.run("Refund.").resume("approve").answer == "true"
        assert "plain `def`" in app.get_kernel().tools.invoke(name="stalls").error.message
        handle = app.start_workflow("waits")
        handle.signal("go", 7)
        assert handle.result().output == 7

    model.default = then_report(call("refund"))
    await blocking(use)


SCRIPT = """
import asyncio, os, sys
from kernova_client.sync import Kernova

async def notebook_cell():
    print(app.ask("Hi").answer)

app = Kernova.create(url=sys.argv[1])
asyncio.run(notebook_cell())
sys.stdout.flush()
if os.fork() == 0:
    try:
        app.ask("Hi")
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""


async def test_it_works_inside_a_running_loop_and_needs_no_closing(daemon):
    code, out, err = await python("-c", SCRIPT, daemon.url)
    assert (code, err) == (0, "")
    assert out.startswith("ok\nThis app was opened before the process forked.")


async def test_serve_ends_on_a_signal(daemon, kernel):
    source = """
import sys
from kernova_client.sync import Kernova
Kernova.create(url=sys.argv[1]).task("job", lambda: "done").serve()
print("stopped")
"""
    async with script(source, daemon.url) as process:
        assert (await kernel.runs.wait((await kernel.queue.enqueue(handler="job")).run_id)).output == "done"
        process.send_signal(signal.SIGTERM)
        assert (await process.stdout.read(), await process.wait()) == (b"stopped\n", 0)
