"""The one reader behind each way in, and the process in which it runs."""

import asyncio

import pytest
from aiohttp import web

from kernova_client import Attachment
from kernova_client.protocol.rag import UnreadableDocument
from kernovad import children
from kernovad.config.memory import RagSettings
from kernovad.readers.pool import Readers
from kernovad.readers.values import File
from tests.support import samples
from tests.support.waiting import eventually

TOOLS = {"enabled": ["file-read", "http-fetch"], "http_fetch": {"allow_private_network": True}}


@pytest.fixture
def settings():
    return {"built_in_tools": TOOLS, "limits": {"tool_result_chars": 1000}}


@pytest.fixture
async def served():
    """The files that a server gives, by name, with no type or charset."""
    files, application = {}, web.Application()

    async def answer(request):
        return web.Response(body=files[request.match_info["name"]])

    application.router.add_get("/{name}", answer)
    runner = web.AppRunner(application, shutdown_timeout=0.01, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield files, f"http://127.0.0.1:{runner.addresses[0][1]}"
    await runner.cleanup()


@pytest.fixture
def spawned(monkeypatch):
    processes, spawn = [], children.spawn

    async def noted(*args, **options):
        child = await spawn(*args, **options)
        processes.append(child.process)
        return child

    monkeypatch.setattr(children, "spawn", noted)
    return processes


async def test_a_file_reads_the_same_by_every_way_in(app, kernel, daemon, model, served, spawned):
    files, url = served
    files |= {
        "policy.docx": samples.docx("Five days"),
        "prices.xlsx": samples.xlsx([["sku", "price"], ["SKU-4821", 12.5]]),
        "talk.pptx": samples.pptx("Five days"),
        "terms.pdf": samples.pdf("Five days"),
        "chairs.csv": "name;price\r\nBürostuhl;129,00 €\r\n".encode("cp1252"),
        "shop.html": '<meta charset="Shift_JIS"><p>返品は五日以内です'.encode("cp932"),
    }
    (daemon.data_dir / "workspace").mkdir(exist_ok=True)
    for name, data in files.items():
        (daemon.data_dir / "workspace" / name).write_bytes(data)
        await kernel.rag.ingest(data=data, source=name)
        (passage,) = await kernel.rag.query("anything", source=name)
        read = await kernel.tools.invoke(name="file-read", arguments={"path": name})
        fetched = await kernel.tools.invoke(name="http-fetch", arguments={"url": f"{url}/{name}"})
        await app.ask("Read it", attachments=[Attachment(name, data)])
        assert read.output == fetched.output["body"] == passage.content
        assert f"\n{passage.content}\n" in model.requests[-1]["messages"][-1]["content"]
    assert len(spawned) == 1
    raw = await kernel.tools.invoke(name="file-read", arguments={"path": "chairs.csv", "raw": True})
    assert raw.output == "name;price\r\nBürostuhl;129,00 €\r\n"


async def test_a_long_page_is_fetched_in_parts_and_an_archive_is_refused(kernel, served):
    files, url = served
    files |= {"long.html": b"<p>" + b"word " * 300 + b"end", "site.zip": samples.zipped({"a": "b"})}

    async def fetch(name, **arguments):
        return await kernel.tools.invoke(name="http-fetch", arguments={"url": f"{url}/{name}", **arguments})

    first = (await fetch("long.html")).output
    rest = (await fetch("long.html", offset=first["nextOffset"])).output
    assert (first["body"] + rest["body"], "nextOffset" in rest) == ("word " * 300 + "end", False)
    error = (await fetch("site.zip")).error
    assert (error.code, "ZIP archive" in error.message) == ("unreadable_document", True)


async def test_an_attachment_is_read_once_and_shown_the_same_every_time(app, daemon, model, monkeypatch):
    files = [Attachment("a.pdf", samples.pdf("Five days")), Attachment("scan.pdf", samples.pdf(""))]
    await app.thread("t").ask("Read them", attachments=files)
    monkeypatch.setattr(daemon.core.readers, "read", None)
    assert (await app.thread("t").ask("And?")).success
    first, second = (request["messages"] for request in model.requests)
    assert "Five days" in first[-1]["content"] and "seems to be scanned" in first[-1]["content"]
    assert second[: len(first)] == first


@pytest.mark.parametrize(
    ("limits", "make", "cause"),
    [
        ({"read_timeout_ms": 20}, lambda: samples.report(200), "took more than 0.02 s"),
        ({"read_memory_bytes": 2**27}, lambda: samples.epub("x" * 2**26), "more than 128 MiB"),
    ],
)
async def test_a_file_past_a_limit_is_refused_and_its_process_ended(spawned, limits, make, cause):
    readers = Readers(RagSettings(**limits), {})
    with pytest.raises(UnreadableDocument, match=cause):
        await readers.read(File(make()))
    await readers.close()
    assert spawned[0].returncode is not None


async def test_cancelling_ends_the_process_and_the_next_file_is_read(spawned):
    readers, pages = Readers(RagSettings(), {}), []
    reading = asyncio.create_task(
        readers.read(File(samples.report(600)), None, lambda done, _: pages.append(done))
    )
    await eventually(lambda: pages)
    reading.cancel()
    await eventually(lambda: spawned[0].returncode)
    assert pages[-1] < 600
    assert (await readers.read(File(samples.pdf("Next")))).markdown == "Next"
    await readers.close()
