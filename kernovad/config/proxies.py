"""Which proxy an outgoing request goes through, by `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`.

aiohttp's `trust_env` reads the same variables, but in a thread for each request, and it also applies `~/.netrc`.
"""

import contextlib
import ipaddress
import os
from collections.abc import Mapping
from urllib.parse import urlsplit


def proxy_for(url: str, environ: Mapping[str, str] = os.environ) -> str | None:
    """None means a direct connection, which this machine's own addresses always get."""

    def variable(name: str) -> str:
        return (environ.get(name) or environ.get(name.upper()) or "").strip()

    proxy = variable("https_proxy" if url.lower().startswith(("https:", "wss:")) else "http_proxy")
    if not proxy:
        return None
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    exempt = [
        "localhost",
        "127.0.0.0/8",
        "::1",
        "0.0.0.0",
        *variable("no_proxy").lower().replace(",", " ").split(),
    ]
    if any(_matches(entry, host, port) for entry in exempt):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _matches(entry: str, host: str, port: int | None) -> bool:
    """An entry is `*`, a network, or a domain with its subdomains and an optional port."""
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    domain = entry.lstrip("*.").removesuffix(f":{port}")
    return entry == "*" or host == domain or host.endswith(f".{domain}")
