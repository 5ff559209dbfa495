"""What differs when the replica is in a bucket."""

import asyncio
import contextlib
import os
import socket
import ssl

import pytest

from kernova_client import Kernova
from kernova_client.errors import ConfigError, Conflict, ReplicaUnavailable
from kernovad.config.replication import ReplicationSettings
from kernovad.replication import lease
from kernovad.replication.s3 import S3Storage
from tests.replication.replicas import restore_to, restored
from tests.support.daemons import InProcessDaemon
from tests.support.gateway import self_signed
from tests.support.s3 import BUCKET, Link, S3Server, needs, url_of
from tests.support.waiting import eventually

pytestmark = [needs("litestream"), needs("weed"), pytest.mark.xdist_group("s3")]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3") / "server") as running:
        yield running


def daemon_in(folder, url, **more):
    return InProcessDaemon(folder, {"replication": {"url": url, **more}})


async def test_a_restore_from_a_bucket_stops_the_daemon_that_wrote_it(server, model, tmp_path):
    url = url_of(server.port, "shop/æ ø")
    old = daemon_in(tmp_path / "old", url)
    await old.start()
    async with Kernova.create(url=old.url, name="test") as app:
        await app.get_kernel().memory.forget((await app.remember("Secret.")).id)
        run_id = await app.enqueue("later", 1)
    async with await restored(tmp_path / "new", url) as new:
        assert new.core.store.reader.value("SELECT id FROM runs WHERE kind = 'task'") == run_id
        with pytest.raises(Conflict, match="has been replaced"):
            await old._task
        await eventually(
            lambda: len([key for key in server.objects("shop") if key.endswith("files.zip")]) == 1
        )


async def test_a_private_authority_is_trusted_only_if_aws_ca_bundle_names_it(
    server, model, tmp_path, monkeypatch
):
    certificate, key = self_signed(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    async with Link(server.port, tls=tls) as link:
        url = url_of(link.port, "private").replace("http:", "https:")
        with pytest.raises(ReplicaUnavailable, match="CERTIFICATE_VERIFY_FAILED"):
            await daemon_in(tmp_path / "old", url).start()
        monkeypatch.setenv("AWS_CA_BUNDLE", str(certificate))
        async with daemon_in(tmp_path / "old", url) as old, Kernova.create(url=old.url, name="test") as app:
            run_id = await app.enqueue("later", 1)
        async with await restored(tmp_path / "new", url) as new:
            assert new.core.store.reader.value("SELECT id FROM runs WHERE kind = 'task'") == run_id


def test_a_folder_named_by_a_tilde_is_refused():
    with pytest.raises(ValueError, match="takes no `~`"):
        ReplicationSettings(url="file:///~/replica")


async def test_of_two_who_take_the_lease_at_once_one_wins(server):
    storage = lease.open_storage(ReplicationSettings(url=url_of(server.port, "race")), os.environ)
    held = None
    for _ in range(5):
        wanted = [lease.Lease("db", lease.next_generation(held and held.lease), "here") for _ in range(2)]
        outcomes = await asyncio.gather(
            *(lease.write(storage, each, held) for each in wanted), return_exceptions=True
        )
        held = await lease.read(storage)
        assert [each for each, error in zip(wanted, outcomes, strict=True) if error is None] == [held.lease]
    storage.close()


async def test_mistakes_are_refused_with_their_cause(server, model, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        nobody = closed.getsockname()[1]
    url, folder = url_of(server.port, "mistakes"), tmp_path / "data"
    with pytest.raises(ConfigError, match=r"SignatureDoesNotMatch.*secret_access_key") as refused:
        await daemon_in(
            folder, url, access_key_id=os.environ["AWS_ACCESS_KEY_ID"], secret_access_key="hunter2"
        ).start()
    assert "hunter2" not in refused.value.message
    with pytest.raises(ConfigError, match="no bucket `typo`"):
        await daemon_in(folder, url_of(server.port, "mistakes", bucket="typo")).start()
    with pytest.raises(ReplicaUnavailable, match="Could not connect"):
        await daemon_in(folder, url_of(nobody, "mistakes")).start()
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "unknown")
    with pytest.raises(ConfigError, match="InvalidAccessKeyId"):
        await restore_to(tmp_path / "new", url)
    assert server.objects("mistakes") == []


async def test_storage_that_ignores_conditions_is_refused(server, model, tmp_path, monkeypatch):
    monkeypatch.setattr(S3Storage, "put_if", lambda self, name, content, _: self.put(name, content) or True)
    with pytest.raises(ConfigError, match="ignores If-Match"):
        await daemon_in(tmp_path / "data", url_of(server.port, "careless")).start()


async def test_a_daemon_that_starts_in_an_outage_serves_reads_and_then_recovers(
    impatient, server, model, tmp_path
):
    async with (
        Link(server.port) as link,
        daemon_in(tmp_path / "data", url_of(link.port, "outage")) as daemon,
        Kernova.create(url=daemon.url, name="test") as app,
    ):
        run_id = await app.enqueue("later", 1)
        await daemon.stop()
        link.is_cut = True
        await daemon.start()
        assert (await app.get_kernel().runs.get(run_id)).run_id == run_id
        with pytest.raises(ReplicaUnavailable, match="Cannot reach"):
            await app.enqueue("later", 2)
        link.is_cut = False
        await eventually(lambda: daemon.core.store.replica.status()["available"])
        await app.enqueue("later", 3)
        assert daemon.core.store.reader.value("SELECT count(*) FROM runs WHERE kind = 'task'") == 2


async def test_a_write_that_is_cut_off_after_its_headers_leaves_the_old_object(server):
    """SeaweedFS would store an empty object, unless a checksum tells it otherwise."""

    async def pass_only_headers(reader, writer):
        answers, requests = await asyncio.open_connection("127.0.0.1", server.port)
        with contextlib.closing(writer), contextlib.closing(requests):
            requests.write(await reader.readuntil(b"\r\n\r\n"))
            assert b"100 Continue" in await answers.readline()
            requests.close()
            await asyncio.sleep(0.2)

    def storage_at(port):
        return contextlib.closing(
            lease.open_storage(ReplicationSettings(url=url_of(port, "cut")), os.environ)
        )

    async with await asyncio.start_server(pass_only_headers, "127.0.0.1", 0) as link:
        with storage_at(server.port) as storage, storage_at(link.sockets[0].getsockname()[1]) as cut:
            storage.put("object", b"old")
            version = storage.get("object").version
            for write in ((cut.put, "object", b"new"), (cut.put_if, "object", b"new", version)):
                with pytest.raises(ReplicaUnavailable):
                    await cut.call(*write)
                assert storage.get("object").content == b"old"


async def test_an_upload_of_litestreams_that_left_an_empty_object_does_not_stop_a_restore(
    server, model, tmp_path
):
    url = url_of(server.port, "empty")
    async with daemon_in(tmp_path / "old", url) as old, Kernova.create(url=old.url, name="test") as app:
        run_id = await app.enqueue("later", 1)
    folder, _, name = max(key for key in server.objects("empty") if "/0000/" in key).rpartition("/")
    following = lease.last_transaction([name]) + 1
    server.client.put_object(Bucket=BUCKET, Key=f"{folder}/{following:016x}-{following:016x}.ltx", Body=b"")
    async with await restored(tmp_path / "new", url) as new:
        assert new.core.store.reader.value("SELECT id FROM runs WHERE kind = 'task'") == run_id
