"""The approvals that are required by default, so that a model which obeys an injected text cannot do lasting harm."""

import ipaddress
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from kernova_client.errors import ToolDenied
from kernova_client.protocol.tools import Tool
from kernovad.approvals import grants
from kernovad.approvals.grants import GrantScope
from kernovad.config import Settings
from kernovad.engine import Run, runs
from kernovad.memory import memories
from kernovad.store import Reader, Tx
from kernovad.tools import exposure, links
from kernovad.tools.made import recipes
from kernovad.tools.made import table as made_tools
from kernovad.tools.programs import ToolResult
from kernovad.tools.sandbox import Request
from kernovad.tools.sandbox.addresses import is_public
from kernovad.tools.source import Call

_ALLOW_HOSTS = "built_in_tools.http_fetch.allow_hosts"
# Any other header is text of the model's choosing.
_USUAL_ACCEPTS = ("*/*", "application/json", "application/xml", "text/html", "text/markdown", "text/plain")

# The results of these sources and built-ins hold no text that a model wrote, apart from echoes of its arguments.
_LINK_SOURCES = ("client", "mcp", "process")
_LINK_TOOLS = ("http-fetch", "web-search", "search_documents", "read_skill")
_FILE_READERS = ("file-read", "file-search", "database-query")
_FILE_WRITERS = ("file-write", "file-edit", "shell-exec", "code-eval")
# Recorded for a tree whose model has written to the workspace, where it could piece a URL together.
_WROTE_FILES = "https://workspace.invalid"


class RequiredApproval(NamedTuple):
    """Why a call needs approval."""

    cause: str
    grant: GrantScope
    """What an approval with `always` allows from then on."""
    remedy: str = ""

    def refusal(self, tool: str) -> ToolDenied:
        return ToolDenied(
            f"The call to `{tool}` needs approval, since {self.cause}. Nobody could give it, so the tool did not "
            f"run. {self.remedy} To be asked, use `on_approval` or the dashboard, or set approvals.deliver_to."
        )


def exact_call(tool: Tool, arguments: dict[str, Any]) -> GrantScope:
    return GrantScope(tool=tool.name, app=tool.app, arguments=arguments)


class Guards:
    def __init__(self, db: Reader, settings: Settings) -> None:
        self._db = db
        self._fetching = settings.built_in_tools.http_fetch

    def required_approval(self, call: Call, tool: Tool, arguments: dict[str, Any]) -> RequiredApproval | None:
        """`tool` is the call's tool as it is now."""
        if request := self._request_of(call, arguments):
            required = self._for_request(call.run, request)
        elif tool.untrusted_server is not None:
            remedy = f"To allow it, set mcp.servers.{tool.untrusted_server}.trusted."
            required = RequiredApproval(
                "its server does not say that it only reads", GrantScope(tool=tool.name), remedy
            )
        elif self._is_lasting_change(tool, arguments) and exposure.is_exposed(self._db, call.run):
            required = RequiredApproval(
                "it makes a lasting change, and the run has read text from outside",
                exact_call(tool, arguments),
            )
        else:
            return None
        return (
            None if required is None or grants.covers(self._db, call.run.owner, required.grant) else required
        )

    def redirect_check(self, call: Call, arguments: dict[str, Any]) -> Callable[[str, int], bool] | None:
        """A host that is allowed may redirect to wherever a URL's query says, and so pass on what a model wrote."""
        request = self._request_of(call, arguments)
        if request is None or call.use.approved:
            return None

        def may_follow(url: str, status: int) -> bool:
            origin = _origin_of(url)
            if origin is None or origin == _origin_of(request.url) or self._is_allowed_host(call.run, origin):
                return True
            resends_body = status in (307, 308) and not request.is_safe
            return (
                not resends_body
                and self._cause(call.run, Request(request.url, headers=request.headers)) is None
            )

        return may_follow

    def record(self, tx: Tx, call: Call, arguments: dict[str, Any], result: ToolResult) -> None:
        """Note what a call has brought into its run: text from outside, and links."""
        run, tool = call.run, call.tool
        name, request = tool.acts_as or tool.name, self._request_of(call, arguments)
        written = links.in_value(arguments)
        if request:
            # What a URL holds within it is the model's, and a page may echo that.
            written = links.in_value([request.url[1:], request.body, dict(request.headers)])
            if result.error is None:
                links.give_requested(tx, run, request.url)
        links.note_written(tx, run, written)
        if name in _FILE_WRITERS:
            links.give_requested(tx, run, _WROTE_FILES)

        if result.attachments or (exposure.reads_outside(tool) and result.output != []):
            exposure.expose(tx, run)
        base_url = result.output.get("url") if request and isinstance(result.output, dict) else None
        if (found := links.in_value(result.output, base_url)) and _gives_links(tx, run, tool):
            links.give(tx, run, found)

    def _request_of(self, call: Call, arguments: dict[str, Any]) -> Request | None:
        """The HTTP request that a call makes, if its model chooses the address."""
        tool = call.tool
        if tool.acts_as == "http-fetch" and (recipe := made_tools.get(self._db, call.run.owner, tool.name)):
            made = recipes.http_request(recipe, arguments)
            return Request(made.url, made.method, made.headers, made.body)
        if tool.source == "built-in" and tool.name in ("http-fetch", "image-describe"):
            return Request(
                **{
                    name: arguments[name]
                    for name in ("url", "method", "headers", "body")
                    if name in arguments
                }
            )
        return None

    def _for_request(self, run: Run, request: Request) -> RequiredApproval | None:
        origin = _origin_of(request.url)
        if origin is None or self._is_unreachable(origin[0]) or self._is_allowed_host(run, origin):
            return None
        if cause := self._cause(run, request):
            return RequiredApproval(
                cause, GrantScope(host=_host_name(origin)), f"To allow it, add {origin[0]} to {_ALLOW_HOSTS}."
            )
        return None

    def _cause(self, run: Run, request: Request) -> str | None:
        if not request.is_safe:
            return f"it sends a {request.method} request"
        if not exposure.is_exposed(self._db, run):
            return None
        has_own_headers = any(
            name.lower() != "accept" or value not in _USUAL_ACCEPTS for name, value in request.headers.items()
        )
        if request.body or has_own_headers:
            return "the run has read text from outside, and the request has headers or a body"
        if not links.is_given(self._db, run, request.url):
            return "the run has read text from outside, and this exact URL is in nothing that it was given"
        return None

    def _is_allowed_host(self, run: Run, origin: tuple[str, int]) -> bool:
        host, port = origin
        names = (host, f"{host}:{port}")
        is_listed = any(fnmatchcase(name, each) for each in self._fetching.host_patterns for name in names)
        return is_listed or grants.covers(self._db, run.owner, GrantScope(host=_host_name(origin)))

    def _is_unreachable(self, host: str) -> bool:
        """Nobody is asked about a request that the address check is sure to refuse."""
        try:
            is_private = host == "localhost" or not is_public(str(ipaddress.ip_address(host)))
        except ValueError:
            return False
        return is_private and not self._fetching.allow_private_network

    def _is_lasting_change(self, tool: Tool, arguments: dict[str, Any]) -> bool:
        if tool.source != "built-in":
            return False
        if tool.name == "schedule":
            return arguments.get("action") == "create" and bool(arguments.get("cron"))
        if tool.name == "remember" and not arguments.get("pinned") and arguments.get("replaces"):
            # To replace an entry is to forget it. But an exposed conversation may correct its own notes.
            sql = "SELECT pinned OR NOT exposed FROM memories WHERE id = ?"
            return bool(self._db.value(sql, (memories.number(arguments["replaces"]),)))
        return tool.name == "forget" or (tool.name == "remember" and bool(arguments.get("pinned")))


def _gives_links(db: Reader, run: Run, tool: Tool) -> bool:
    name = tool.acts_as or tool.name
    if name in _FILE_READERS:
        return not links.is_given(db, run, _WROTE_FILES)
    if tool.source == "client":
        # It may have asked a model of its own.
        return not any(child.usage for child in runs.children(db, run.id))
    return name in _LINK_TOOLS or tool.source in _LINK_SOURCES


def _origin_of(url: str) -> tuple[str, int] | None:
    """The host and port, read by the HTTP client's own parser. None for a URL that it would not fetch."""
    from yarl import URL

    try:
        parsed = URL(url)
        if parsed.scheme.lower() in ("http", "https") and parsed.raw_host and parsed.port is not None:
            return parsed.raw_host.lower().rstrip("."), parsed.port
    except ValueError:
        pass
    return None


def _host_name(origin: tuple[str, int]) -> str:
    host, port = origin
    return host if port in (80, 443) else f"{host}:{port}"
