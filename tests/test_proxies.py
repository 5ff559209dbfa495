import asyncio

import pytest

from kernova_client.protocol.channels import ChannelUnavailable
from kernovad.channels.adapters import http_client
from kernovad.config.proxies import proxy_for

PROXY = "http://proxy:3128"


@pytest.mark.parametrize(
    ("url", "no_proxy", "expected"),
    [
        ("https://api.example.com/v1", "", PROXY),
        ("wss://api.example.com", "ample.com", PROXY),
        ("http://api.example.com", "", None),
        ("https://API.example.com", "other.org, .example.com", None),
        ("https://example.com:8443", "example.com:8443", None),
        ("https://example.com", "example.com:8443", PROXY),
        ("https://example.com", "*", None),
        ("https://10.1.2.3", "10.0.0.0/8", None),
        ("https://localhost:8000", "", None),
        ("https://[::1]:8000", "", None),
    ],
)
def test_which_requests_go_through_the_proxy(url, no_proxy, expected):
    assert proxy_for(url, {"HTTPS_PROXY": "proxy:3128", "no_proxy": no_proxy}) == expected


async def test_a_channels_call_asks_the_proxy_for_a_tunnel_and_is_tried_again_if_refused(monkeypatch):
    asked = []

    async def refuse(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).split()[:2])
        writer.write(b"HTTP/1.1 403 Forbidden\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as proxy:
        monkeypatch.setenv("https_proxy", f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        with pytest.raises(ChannelUnavailable, match="403"):
            await http_client.call("Twilio", "POST", "https://sms.invalid/send")
    assert asked == [[b"CONNECT", b"sms.invalid:443"]]
