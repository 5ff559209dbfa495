"""A scripted server of embeddings on 127.0.0.1."""

import asyncio

from aiohttp import web

TOPICS = (("cat", "feline"), ("dog", "canine"))


class Embeddings:
    """Knows that a feline is a cat. `shift` and `size` make it another model."""

    def __init__(self):
        self.requests, self.keys = [], []
        self.status, self.shift, self.size = 200, 0, 8
        self.held = None
        self.release = asyncio.Event()

    async def __aenter__(self):
        application = web.Application()
        application.router.add_post("/v1/embeddings", self.answer)
        self._runner = web.AppRunner(application, shutdown_timeout=0.01, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.host = f"127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def answer(self, http):
        request = await http.json()
        self.requests.append(request)
        self.keys.append(http.headers.get("Authorization"))
        if self.held in request["input"]:
            await self.release.wait()
        if any("poison" in text for text in request["input"]):
            return web.json_response({}, status=400)
        data = [{"index": n, "embedding": self._vector(text)} for n, text in enumerate(request["input"])]
        return web.json_response({"data": data[::-1]}, status=self.status)

    def _vector(self, text):
        topic = next((n for n, words in enumerate(TOPICS) if any(word in text for word in words)), 2)
        return [3.0 * (n == topic + self.shift) for n in range(self.size)]
