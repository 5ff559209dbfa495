"""A real S3 server on 127.0.0.1, and a link to it that can be slowed or cut."""

import asyncio
import contextlib
import itertools
import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import botocore.config
import botocore.exceptions
import botocore.session
import pytest

KEY_ID, SECRET = "kernova-tests", "known-to-the-tests"
# With these, no AWS library looks for credentials anywhere else.
VARIABLES = {
    "AWS_ACCESS_KEY_ID": KEY_ID,
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_CONFIG_FILE": os.devnull,
}
BUCKET = "replicas"
_START_S = 90


def needs(program):
    return pytest.mark.skipif(
        not shutil.which(program) and not os.environ.get("CI"), reason=f"needs {program}"
    )


def use_only_test_credentials(environ):
    for name in [name for name in environ if name.startswith(("AWS_", "LITESTREAM_"))]:
        del environ[name]
    environ.update(VARIABLES)


def _free_ports(count):
    with contextlib.ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


def url_of(port, path, bucket=BUCKET):
    return f"s3://{bucket}/{path}?endpoint=http://127.0.0.1:{port}"


class S3Server:
    """SeaweedFS, with one bucket."""

    def __init__(self, folder):
        self._folder = folder

    def __enter__(self):
        self._folder.mkdir(parents=True)
        identity = {
            "name": "tests",
            "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}],
            "actions": ["Admin"],
        }
        (self._folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        names = list(itertools.product(("s3", "master", "volume", "filer"), ("port", "port.grpc")))
        ports = self._ports = _free_ports(len(names))
        self.port = ports[0]
        flags = "-ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.raftHashicorp -dir=."
        flags += " -s3 -s3.config=s3.json -s3.port.iceberg=0 -master.volumeSizeLimitMB=512 -volume.max=32"
        flags += "".join(f" -{part}.{kind}={port}" for (part, kind), port in zip(names, ports, strict=True))
        with (self._folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                [shutil.which("weed"), "server", *flags.split()],
                cwd=self._folder,
                env=VARIABLES,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            self._make_bucket()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        # It makes these whatever its flags say.
        for path in Path("/tmp").glob("seaweed*.sock"):
            if any(f"-{port}." in path.name for port in self._ports):
                path.unlink(missing_ok=True)

    def objects(self, path):
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=f"{path}/")
        return [each["Key"] for page in pages for each in page.get("Contents", ())]

    def _make_bucket(self):
        self.client = botocore.session.get_session().create_client(
            "s3",
            "us-east-1",
            endpoint_url=f"http://127.0.0.1:{self.port}",
            aws_access_key_id=KEY_ID,
            aws_secret_access_key=SECRET,
            config=botocore.config.Config(retries={"total_max_attempts": 1}, proxies={}),
        )
        deadline = time.monotonic() + _START_S
        while True:
            with contextlib.suppress(botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError):
                with contextlib.suppress(
                    self.client.exceptions.BucketAlreadyOwnedByYou, self.client.exceptions.BucketAlreadyExists
                ):
                    self.client.create_bucket(Bucket=BUCKET)
                # It takes one write at once, and holds back the next until it has run for 15 s.
                for _ in range(2):
                    self.client.put_object(Bucket=BUCKET, Key="ready", Body=b"ready")
                return
            is_starting = self._process.poll() is None and time.monotonic() < deadline
            assert is_starting, (self._folder / "log").read_text()[-2000:]
            time.sleep(0.1)


class Link:
    """Forwards connections to a port, each request `latency_ms` late. While it `is_cut`, it hangs up instead."""

    def __init__(self, target, latency_ms=0, tls=None):
        self.latency_ms = latency_ms
        self.is_cut = False
        self._target = target
        self._tls = tls
        self._tasks = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=self._tls)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        is_new_request = True

        async def forward(source, sink, is_request):
            nonlocal is_new_request
            with contextlib.suppress(OSError), contextlib.closing(sink):
                while (data := await source.read(2**16)) and not self.is_cut:
                    if is_request and is_new_request and self.latency_ms:
                        await asyncio.sleep(self.latency_ms / 1000)
                    is_new_request = not is_request and not data.startswith(b"HTTP/1.1 100")
                    sink.write(data)
                    await sink.drain()

        with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(writer):
            answers, requests = await asyncio.open_connection("127.0.0.1", self._target)
            await asyncio.gather(forward(reader, requests, True), forward(answers, writer, False))
        self._tasks.discard(asyncio.current_task())
