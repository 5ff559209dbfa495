"""`http-fetch` and `web-search`."""

from typing import Any, Literal
from urllib.parse import urlencode

import msgspec

from kernova_client.protocol.tools import ToolFailed
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.sandbox import Fetcher, Jobs, Request
from kernovad.tools.source import Call

HttpMethod = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]

_MAX_RESULTS = 8
_TEXT_TYPES = ("text/", "json", "xml", "javascript", "yaml", "toml", "urlencoded")


class HttpFetch(Arguments):
    """Fetch a URL."""

    url: str
    method: HttpMethod = "GET"
    headers: dict[str, str] = {}
    body: str = ""


class WebSearch(Arguments):
    """Search the web."""

    query: str


class _Hit(msgspec.Struct):
    url: str
    title: str | None = None
    content: str | None = None


class _Hits(msgspec.Struct):
    results: list[_Hit]


class Web:
    def __init__(self, fetcher: Fetcher, jobs: Jobs, searxng_url: str | None) -> None:
        self._fetcher = fetcher
        self._jobs = jobs
        self._searxng_url = searxng_url

    def built_ins(self) -> list[BuiltIn[Any]]:
        fetch = BuiltIn("http-fetch", HttpFetch, self.fetch, idempotent=False)
        return [fetch, BuiltIn("web-search", WebSearch, self._search)] if self._searxng_url else [fetch]

    async def fetch(self, call: Call, arguments: HttpFetch) -> dict[str, Any]:
        request = Request(arguments.url, arguments.method, arguments.headers, arguments.body)
        await call.begin(repeatable=request.is_safe)
        response = await self._fetcher.fetch(request)
        if b"\0" in response.body[:1024] and not any(mark in response.content_type for mark in _TEXT_TYPES):
            body = f"[{len(response.body)} bytes that are not text]"
        elif response.content_type == "text/html":
            body = await self._readable(response.text, response.url)
        else:
            body = response.text
        # The body comes last, so that the rest survives when a long result is cut.
        return {
            "status": response.status,
            "url": response.url,
            "contentType": response.content_type,
            "truncated": response.truncated,
            "body": body,
        }

    async def _readable(self, html: str, url: str) -> str:
        try:
            return str(await self._jobs.run("read_html", {"html": html, "url": url}))
        except ToolFailed:
            # The request has been made, perhaps with an effect, so its reply must not turn into an error.
            return html

    async def _search(self, call: Call, arguments: WebSearch) -> list[dict[str, str | None]]:
        await call.begin(repeatable=True)
        base = str(self._searxng_url).rstrip("/").removesuffix("/search")
        request = Request(f"{base}/search?{urlencode({'q': arguments.query, 'format': 'json'})}")
        # The user chose this server, and it is often on their own network.
        response = await self._fetcher.fetch(request, trusted=True)
        try:
            hits = msgspec.json.decode(response.text, type=_Hits).results
        except (msgspec.DecodeError, RecursionError):
            raise ToolFailed(
                f"The search server answered {response.status}, and not with results. "
                "SearXNG needs `json` among the `search.formats` in its settings."
            ) from None
        return [{"title": hit.title, "url": hit.url, "snippet": hit.content} for hit in hits[:_MAX_RESULTS]]
