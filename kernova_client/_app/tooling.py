"""Parts of the built-in tools that run in this process."""

from collections.abc import Mapping
from typing import Any

from kernova_client._app.core import AppCore
from kernova_client._functions import call_function
from kernova_client.built_ins import DEFAULT_BUILT_IN_TOOLS, WebSearchProvider
from kernova_client.definitions import tool

_WEB_SEARCH = "web-search"


class Tooling(AppCore):
    _search_provider: WebSearchProvider | None = None

    def _adopt(self, settings: dict[str, Any]) -> dict[str, Any]:
        given = settings.get("built_in_tools")
        if isinstance(given, Mapping) and callable(given.get("web_search_provider")):
            rest = dict(given)
            provider = rest.pop("web_search_provider")
            enabled = rest.get("enabled", DEFAULT_BUILT_IN_TOOLS)
            if _WEB_SEARCH in enabled and _WEB_SEARCH not in rest.get("disabled", ()):
                self._search_provider = provider
            settings = settings | {"built_in_tools": rest}
        return super()._adopt(settings)

    def _opened(self) -> None:
        super()._opened()
        provider = self._search_provider
        if provider is None:
            return

        @tool(_WEB_SEARCH, description="Search the web.", idempotent=True)
        async def search(query: str) -> Any:
            return await call_function(provider, query)

        search._add_to(self)
