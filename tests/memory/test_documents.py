import asyncio
import json
import os

import pytest

from kernova_client import Kernova
from kernova_client.errors import NotFound
from kernova_client.protocol.rag import UnreadableDocument
from kernovad.memory import documents
from tests.support.daemons import cli
from tests.support.samples import GUIDE, pdf
from tests.support.waiting import eventually

PAGE = """<html><head><title>Shop</title><style>p { color: red }</style></head>
<body><script>var hidden;</script>
<h1>Delivery</h1>
<p>Parcels go by <b>barge</b> &amp;
rail.</p>
<table><tr><td>Zone</td><td>Days</td></tr></table>
"""


async def test_a_query_gives_the_source_and_the_position(kernel):
    await kernel.rag.ingest(GUIDE, "guide.md")
    await kernel.rag.ingest(data=pdf("Welcome aboard", "Lifeboats are aft"), source="ship.PDF")
    refunds, boats = [
        (await kernel.rag.query(query))[0] for query in ("how long do refunds take", "lifeboat")
    ]
    assert (refunds.source, refunds.heading, refunds.start_line, refunds.index) == (
        "guide.md",
        "Guide > Refunds",
        13,
        1,
    )
    assert (boats.source, boats.page, boats.content) == ("ship.PDF", 2, "Lifeboats are aft")
    assert {each.source for each in await kernel.rag.query("lifeboat", source="guide.md")} == {"guide.md"}


async def test_ingesting_again_replaces_and_a_refusal_keeps_the_old(app, kernel):
    await kernel.rag.ingest("price is ten", "prices")
    await kernel.rag.ingest("price is twelve", "prices")
    with pytest.raises(UnreadableDocument, match="empty"):
        await kernel.rag.ingest(" \n", "prices")
    assert [each.content for each in await kernel.rag.query("price")] == ["price is twelve"]
    assert await app.recall("price") == []
    await kernel.rag.remove("prices")
    assert (await kernel.rag.query("price"), (await kernel.rag.list()).items) == ([], [])
    with pytest.raises(NotFound):
        await kernel.rag.remove("prices")


async def test_a_folder_is_ingested_but_for_the_files_that_are_listed_with_their_cause(daemon, tmp_path):
    folder = tmp_path / "docs"
    (folder / "deep").mkdir(parents=True)
    files = {"deep/a.md": GUIDE.encode(), "b.html": PAGE.encode(), ".env": b"KEY=1", "c.png": b"\x89PNG\0"}
    for name, data in (files | {"d.pdf": b"%PDF-", "e.txt": b""}).items():
        (folder / name).write_bytes(data)
    (folder / "f.txt").symlink_to("missing")
    os.mkfifo(folder / "g")
    code, out, err = await cli("rag", "ingest", "docs", "--url", daemon.url)
    assert (code, out) == (0, "Files ingested: 2. Chunks: 3. Skipped: 5.\n")
    for cause in (
        "7/7",
        "c.png is binary",
        "d.pdf cannot be read",
        "e.txt is empty",
        "No such file",
        "not a regular",
    ):
        assert cause in err
    _, out, _ = await cli("rag", "query", "barge", "--json", "--url", daemon.url)
    assert json.loads(out)[0]["source"] == str(folder / "b.html")


async def test_a_watcher_keeps_documents_in_step_with_files(app, kernel, tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    (folder / "a.txt").write_text("first draft")

    async def holds(*wanted):
        async def check():
            return sorted(each.content for each in await kernel.rag.query("draft")) == list(wanted)

        await eventually(check)

    app.watch("docs", f"{folder}/*.txt", "ingest", debounce_ms=20)
    await holds("first draft")
    (folder / "a.txt").write_text("second draft")
    (folder / "b.TXT").write_text("third draft")
    (folder / "~$a.txt").write_text("draft lock")
    await holds("second draft", "third draft")
    (folder / "a.txt").unlink()
    (folder / "b.TXT").write_bytes(b"\0")

    async def failed():
        return (await kernel.runs.list(kind="rag.file", status="failed")).items

    assert "b.TXT is binary" in (await eventually(failed))[0].error.message
    await holds("third draft")
    (folder / "b.TXT").write_text("\n")
    await holds()


async def test_a_watcher_remembers_changes(app, tmp_path):
    (tmp_path / "notes").mkdir()
    await app.watch("notes", f"{tmp_path}/notes/*", "memory", debounce_ms=20).ready()
    (tmp_path / "notes" / "todo").write_text("buy quinces")
    entry = (await eventually(lambda: app.recall("quinces", min_similarity=0.1)))[0]
    assert (entry.layer, entry.source) == ("working", str(tmp_path / "notes" / "todo"))


def paragraphs(word):
    return "\n\n".join(f"# {word} {n}\n\ntext" for n in range(200))


async def test_a_long_document_is_replaced_whole_or_not_at_all(kernel, daemon, monkeypatch):
    db = daemon.core.store.reader
    await kernel.rag.ingest(paragraphs("old"), "long.md")
    monkeypatch.setattr(documents, "_PAUSE_FACTOR", 10**6)
    monkeypatch.setattr(documents, "_MAX_PAUSE_S", 60)
    async with Kernova.create(url=daemon.url) as leaver:
        ingesting = asyncio.create_task(leaver.get_kernel().rag.ingest(paragraphs("new"), "long.md"))
        await eventually(lambda: db.value("SELECT count(*) FROM chunks") > 200)
        assert {each.heading[:3] for each in await kernel.rag.query("new", limit=300)} == {"old"}
        assert [each.source for each in (await kernel.rag.list()).items] == ["long.md"]
        monkeypatch.setattr(documents, "_PAUSE_FACTOR", 0)
        ingesting.cancel()
    await eventually(lambda: db.value("SELECT count(*) FROM chunks") == 200)

    await kernel.rag.ingest(paragraphs("new"), "long.md")
    assert {each.heading[:3] for each in await kernel.rag.query("old", limit=300)} == {"new"}
    await kernel.rag.remove("long.md")
    assert db.value("SELECT count(*) FROM entries") == db.value("SELECT count(*) FROM documents") == 0


async def test_a_slow_ingest_shows_progress_and_names_a_scanned_page(daemon, tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "_PROGRESS_EVERY_S", 0)
    (tmp_path / "deed.pdf").write_bytes(pdf("Cover", ""))
    _, _, err = await cli("rag", "ingest", "deed.pdf", "--url", daemon.url)
    assert "Reading deed.pdf" in err and "No text was found on page 2" in err


async def test_a_repository_is_ingested_without_what_it_ignores(kernel, tmp_path):
    kept = ["docs/a.md", "docs/keep.log", "docs/sub/build"]
    ignored = ["docs/b.log", "docs/build/c.md", "docs/sub/secret.md", "docs/~$a.docx", "docs/env/pyvenv.cfg"]
    rules = {
        ".gitignore": "*.log\r\nbuild/\r\n",
        "docs/.gitignore": "!keep.log\n/sub/secret.md",
        ".git/HEAD": "",
    }
    for name, text in (dict.fromkeys(kept + ignored, "text") | rules).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    for folder, wanted in (("docs", kept), ("docs/build", ["docs/build/c.md"])):
        report = await kernel.rag.ingest_files(folder)
        assert ([each.source for each in report.documents], report.skipped) == (
            [f"{tmp_path}/{n}" for n in wanted],
            [],
        )
