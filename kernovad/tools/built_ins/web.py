"""`http-fetch` and `web-search`."""

from typing import Annotated, Any, Literal
from urllib.parse import urlencode, urlsplit

import msgspec

from kernova_client.protocol.rag import UnreadableDocument
from kernova_client.protocol.tools import ToolFailed
from kernovad.readers.formats import PLAIN_FORMATS
from kernovad.readers.pool import Readers
from kernovad.readers.values import File, Reading
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.sandbox import Fetcher, Request
from kernovad.tools.sandbox.fetcher import Response
from kernovad.tools.source import Call

HttpMethod = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]

_MAX_RESULTS = 8


class HttpFetch(Arguments):
    """Fetch a URL. Pages and documents come as Markdown, unless `raw`. `offset` skips characters."""

    url: str
    method: HttpMethod = "GET"
    headers: dict[str, str] = {}
    body: str = ""
    offset: Annotated[int, msgspec.Meta(ge=0)] = 0
    raw: bool = False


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
    def __init__(
        self, fetcher: Fetcher, readers: Readers, searxng_url: str | None, result_chars: int
    ) -> None:
        self._fetcher = fetcher
        self._readers = readers
        # The rest of a result is for its other fields, and for JSON's escapes.
        self._page_chars = max(result_chars * 4 // 5, 1)
        self._searxng_url = searxng_url

    def built_ins(self) -> list[BuiltIn[Any]]:
        fetch = BuiltIn("http-fetch", HttpFetch, self.fetch, idempotent=False)
        return [fetch, BuiltIn("web-search", WebSearch, self._search)] if self._searxng_url else [fetch]

    async def fetch(self, call: Call, arguments: HttpFetch) -> dict[str, Any]:
        request = Request(arguments.url, arguments.method, arguments.headers, arguments.body)
        await call.begin(repeatable=request.is_safe)
        response = await self._fetcher.fetch(request, may_redirect=call.may_redirect)
        try:
            reading = await self._read(response, raw=arguments.raw)
            body, is_paged = reading.markdown, request.is_safe and reading.format not in PLAIN_FORMATS
        except UnreadableDocument as error:
            # A request that may have had an effect must not turn into an error, nor must a status be lost.
            if request.is_safe and response.status < 300:
                raise
            body, is_paged = f"[{error.message}]", False
        end = arguments.offset + self._page_chars if is_paged else len(body)
        # The body comes last, so that the rest survives when a long result is cut.
        return {
            "status": response.status,
            "url": response.url,
            "contentType": response.content_type,
            "truncated": response.truncated,
            **({"nextOffset": end} if end < len(body) else {}),
            "body": body[arguments.offset : end],
        }

    async def _read(self, response: Response, *, raw: bool) -> Reading:
        name = urlsplit(response.url).path
        file = File(response.body, name, response.content_type, response.charset, response.url)
        file.raw = raw or not response.body
        try:
            return await self._readers.read(file)
        except UnreadableDocument as error:
            if not response.truncated:
                raise
            raise UnreadableDocument(
                f"{error.message} Only its first {len(response.body):,} bytes were fetched: see "
                "built_in_tools.http_fetch.max_response_bytes."
            ) from None

    async def _search(self, call: Call, arguments: WebSearch) -> list[dict[str, str | None]]:
        await call.begin(repeatable=True)
        base = str(self._searxng_url).rstrip("/").removesuffix("/search")
        request = Request(f"{base}/search?{urlencode({'q': arguments.query, 'format': 'json'})}")
        # The user chose this server, and it is often on their own network.
        response = await self._fetcher.fetch(request, trusted=True)
        try:
            hits = msgspec.json.decode(response.body, type=_Hits).results
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise ToolFailed(
                f"The search server answered {response.status}, and not with results. "
                "SearXNG needs `json` among the `search.formats` in its settings."
            ) from None
        return [{"title": hit.title, "url": hit.url, "snippet": hit.content} for hit in hits[:_MAX_RESULTS]]
