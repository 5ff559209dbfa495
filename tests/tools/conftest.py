import os
import shutil

import pytest
from aiohttp import web


@pytest.fixture
def use(kernel):
    """Invoke a tool, and give its output, or the text `code: message` if it fails."""

    async def use(name, /, owner=None, **arguments):
        result = await kernel.tools.invoke(name=name, arguments=arguments, owner=owner)
        return result.output if result.success else f"{result.error.code}: {result.error.message}"

    return use


@pytest.fixture
def workspace(daemon):
    folder = daemon.data_dir / "workspace"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture
def need():
    def need(*programs):
        for program in programs:
            if not shutil.which(program, path="/usr/local/bin:/usr/bin:/bin") and not os.environ.get("CI"):
                pytest.skip(f"{program} is not installed")

    return need


class Site:
    """A web server on 127.0.0.1. `pages` maps a path to a function of the request."""

    def __init__(self):
        self.pages = {}
        self.requests = []

    async def handle(self, request):
        self.requests.append((request.method, request.raw_path, await request.text()))
        response = self.pages.get(request.path, lambda _: web.Response(text="hello"))(request)
        return response if isinstance(response, web.StreamResponse) else await response


@pytest.fixture
async def site():
    site, app = Site(), web.Application()
    app.router.add_route("*", "/{path:.*}", site.handle)
    runner = web.AppRunner(app, shutdown_timeout=0.01, access_log=None, handler_cancellation=True)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    site.port = runner.addresses[0][1]
    site.url = f"http://127.0.0.1:{site.port}"
    yield site
    await runner.cleanup()
