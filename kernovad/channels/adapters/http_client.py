"""Calling a service over HTTP, and telling a request that surely failed from one that may not have."""

import asyncio
import contextlib
from collections.abc import Iterator, Sequence
from typing import Annotated, Any
from urllib.parse import urljoin

import aiohttp
import msgspec
from yarl import URL

from kernova_client.errors import KernovaError, OutcomeUnknown
from kernova_client.protocol.channels import ChannelError, ChannelUnavailable
from kernova_client.protocol.messages import MAX_ATTACHMENT_BYTES
from kernovad.config.proxies import proxy_for
from kernovad.kinds import preview

Url = Annotated[str, msgspec.Meta(pattern=r"^https?://\S+$")]

_TIMEOUT_S, _CONNECT_S = 30, 10
TIMEOUT = aiohttp.ClientTimeout(total=_TIMEOUT_S, connect=_CONNECT_S)
_SLOWEST_BYTES_PER_S = 80_000
_MAX_REDIRECTS = 3


class Hosts(msgspec.Struct, frozen=True):
    """Where a service keeps files: at the origin of its API, or over HTTPS in one of its domains."""

    api_url: str
    domains: Sequence[str] = ()

    def allows(self, url: str) -> bool:
        with contextlib.suppress(ValueError):
            place, api = URL(url), URL(self.api_url)
            if (place.scheme, place.host, place.port) == (api.scheme, api.host, api.port):
                return True
            in_domain = f".{place.host}".endswith(tuple(f".{each}" for each in self.domains))
            return place.scheme == "https" and in_domain
        return False


class Reply(msgspec.Struct):
    body: bytes
    message_id: str | None

    def field(self, name: str) -> Any:
        """A field of the JSON object that is the body, if it is one."""
        with contextlib.suppress(msgspec.DecodeError):
            return msgspec.json.decode(self.body, type=dict[str, Any]).get(name)
        return None


@contextlib.contextmanager
def network_errors(service: str) -> Iterator[None]:
    try:
        yield
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        cause = getattr(error, "os_error", None) or "it timed out"
        raise ChannelUnavailable(f"Cannot connect to {service}: {cause}.") from None
    except aiohttp.ClientHttpProxyError as error:
        raise ChannelUnavailable(
            f"The proxy would not connect to {service}: it replied {error.status}."
        ) from None
    except aiohttp.InvalidURL:
        raise ChannelError(f"The address of {service} is not a valid URL.") from None
    except (aiohttp.ClientError, TimeoutError):
        raise OutcomeUnknown(f"{service} gave no reply to the request.") from None


@contextlib.contextmanager
def harmless() -> Iterator[None]:
    """Around requests that change nothing, of which it does not matter whether they arrived."""
    try:
        yield
    except OutcomeUnknown as error:
        raise ChannelUnavailable(error.message) from None


def status_error(service: str, status: int, detail: str, retry_after: str | None) -> KernovaError:
    message = f"{service} replied {status}: {preview(detail.strip()) or 'no reason'}."
    if status in (408, 429, 503):
        seconds = int(retry_after) if retry_after and retry_after.isdecimal() else 0
        return ChannelUnavailable(message, retryAfterMs=min(seconds, 86_400) * 1000)
    # A server that fails, or a proxy that gives up on it, may do so after the work is done.
    return OutcomeUnknown(message) if status >= 500 else ChannelError(message, status=status)


def timeout_for(file: bytes) -> aiohttp.ClientTimeout:
    """A large file takes minutes to send and to work on. A small one must not hold up its chat that long."""
    return aiohttp.ClientTimeout(total=_TIMEOUT_S + len(file) / _SLOWEST_BYTES_PER_S, connect=_CONNECT_S)


async def call(
    service: str, method: str, url: str, timeout: aiohttp.ClientTimeout = TIMEOUT, **request: Any
) -> Reply:
    """One attempt, on a connection of its own: the failure of a reused one would leave the outcome in doubt."""
    with network_errors(service):
        async with aiohttp.request(
            method, url, timeout=timeout, allow_redirects=False, proxy=proxy_for(url), **request
        ) as response:
            body = await response.read()
    if response.status >= 300:
        raise status_error(
            service, response.status, body.decode(errors="replace"), response.headers.get("Retry-After")
        )
    return Reply(body, response.headers.get("X-Message-Id"))


async def download(service: str, url: str, hosts: Hosts, credentials: dict[str, str] | None = None) -> bytes:
    """Fetch a file from the service's own hosts, up to a byte past the limit. No redirect gets the credentials."""
    for _ in range(_MAX_REDIRECTS + 1):
        if not hosts.allows(url):
            raise ChannelError(f"{service} does not hold it.")
        with network_errors(service):
            # A signed address must go as it is written.
            async with aiohttp.request(
                "GET",
                URL(url, encoded=url.isascii() and " " not in url),
                headers=credentials,
                timeout=TIMEOUT,
                allow_redirects=False,
                proxy=proxy_for(url),
            ) as response:
                if response.status == 200:
                    try:
                        return await response.content.readexactly(MAX_ATTACHMENT_BYTES + 1)
                    except asyncio.IncompleteReadError as ended:
                        return ended.partial
        if "Location" not in response.headers:
            break
        url, credentials = urljoin(url, response.headers["Location"]), None
    raise status_error(service, response.status, response.reason or "", None)
