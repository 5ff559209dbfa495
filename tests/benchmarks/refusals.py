"""What the worst message past each limit costs the daemon to refuse. Each is as large as the limit on bytes allows.

    python -m tests.benchmarks.refusals

It fails if one is not refused, or takes over a second of CPU or 512 MB.
"""

import asyncio
import io
import sys
import tempfile
from pathlib import Path

from kernova_client import Kernova, WebhookChannelAdapter
from tests.support import resources
from tests.support.daemons import DaemonProcess
from tests.support.gateway import channel_url, post
from tests.support.raw import RawClient

MAX_CPU_S, MAX_MB = 1, 512
MESSAGE, BODY = 32 * 2**20 - 1000, 25 * 2**20 - 1000
DEEP = b"[" * 200 + b"]" * 200


def array(item, size, last=b"0"):
    return b"[" + (item + b",") * (size // (len(item) + 1)) + last + b"]"


def call(data):
    return b'{"jsonrpc":"2.0","id":1,"method":"event.publish","params":{"type":"a.b","data":' + data + b"}}"


def after_a_string(piece, size):
    return b'["' + piece * (size // len(piece)) + b'",' + DEEP + b"]"


MESSAGES = {
    "too many bytes": lambda: call(b'"' + b"x" * (MESSAGE + 1000) + b'"'),
    "nested arrays": lambda: call(array(DEEP, MESSAGE)),
    "one endless nesting": lambda: b"[" * MESSAGE,
    "nesting after escaped quotes": lambda: call(after_a_string(b'\\"', MESSAGE)),
    "nesting after backslashes": lambda: call(after_a_string(b"\\\\", MESSAGE)),
    "nesting after bracketed strings": lambda: call(array(b'"' + b"[" * 30 + b'"', MESSAGE // 2, DEEP)),
    "nothing but quotes, then nesting": lambda: b'"' * MESSAGE + DEEP,
    "a batch of calls": lambda: array(b'{"jsonrpc":"2.0","method":"ping"}', MESSAGE),
    "a batch of numbers": lambda: array(b"0", MESSAGE),
    "arrays nested to the limit": lambda: call(array(b"[" * 120 + b"]" * 120, MESSAGE)),
    "small objects": lambda: call(array(b'{"a":1}', MESSAGE)),
    "small strings": lambda: call(array(b'","', MESSAGE)),
}
BODIES = {
    "a webhook's nested arrays": ("application/json", lambda: array(DEEP, BODY)),
    "a webhook's small objects": ("application/json", lambda: array(b'{"a":1}', BODY)),
    "a form's escapes": ("application/x-www-form-urlencoded", lambda: b"a=" + b"%41" * (BODY // 3)),
    "a form's fields": ("application/x-www-form-urlencoded", lambda: b"a&" * (BODY // 2)),
    "a form's parts": ("multipart/form-data; boundary=b", lambda: b"--b\r\n\r\n" * (BODY // 7)),
    "a form's lines": ("multipart/form-data; boundary=b", lambda: b"--b\r\n" + b"\n" * BODY),
}


async def measure(name, pid, refuse):
    idle_mb, before = resources.reset_peak(pid), resources.cpu_seconds(pid)
    is_refused = await refuse
    cpu_s, mb = resources.cpu_seconds(pid) - before, resources.peak_mb(pid) - idle_mb
    print(f"{name:36}{cpu_s:8.2f}{mb:8.0f}{'' if is_refused else '  NOT REFUSED'}", flush=True)
    return is_refused and cpu_s <= MAX_CPU_S and mb <= MAX_MB


async def main(folder):
    async def send(message):
        async with RawClient(daemon.data_dir) as client:
            return (await client.exchange(message))["error"]["data"]["code"] == "limit_exceeded"

    async def send_body(content_type, body):
        return (await post(url, data=io.BytesIO(body), headers={"Content-Type": content_type}))[0] in (
            400,
            413,
        )

    daemon = await DaemonProcess(folder / "data").start(gateway__port=0, memory__embedder="mock")
    try:
        async with Kernova.create(url=daemon.url) as app:
            url, pid = (
                await channel_url(app.channel("hook", WebhookChannelAdapter()), "hook"),
                daemon.process.pid,
            )
            print(f"{'':36}{'CPU s':>8}{'MB':>8}")
            held = [await measure(name, pid, send(make())) for name, make in MESSAGES.items()]
            held += [
                await measure(name, pid, send_body(type, make())) for name, (type, make) in BODIES.items()
            ]
    finally:
        await daemon.kill()
    return all(held)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not asyncio.run(main(Path(scratch))))
