import json
import os

import pytest

from kernova_client.errors import NotFound
from kernova_client.protocol.rag import UnreadableDocument
from kernovad.memory.documents.chunker import chunk
from kernovad.memory.documents.parser import read
from tests.support.daemons import cli
from tests.support.waiting import eventually

GUIDE = """# Guide

## Install

Run the installer.

```sh
# not a heading

make
```

Refunds
-------

Refunds take five days.
"""

PAGE = """<html><head><title>Shop</title><style>p { color: red }</style></head>
<body><script>var hidden;</script>
<h1>Delivery</h1>
<p>Parcels go by <b>barge</b> &amp;
rail.</p>
<table><tr><td>Zone</td><td>Days</td></tr></table>
"""


def pdf(*pages):
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for n, text in enumerate(pages):
        stream = f"BT /F1 12 Tf 10 10 Td ({text}) Tj ET"
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /Contents {5 + 2 * n} 0 R /Resources << /Font << /F1 3 0 R >> >> >>"
        )
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    return f"{body}{table}trailer\n<< /Root 1 0 R /Size {len(objects) + 1} >>\nstartxref\n{len(body)}\n%%EOF".encode()


def places(content, format, size=1000):
    return [
        (each.heading, each.start_line, each.end_line) for each in chunk(read(content, "x", format), size)
    ]


@pytest.mark.parametrize("saved", [GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n"), GUIDE.replace("\n", "\r")])
def test_markdown_is_split_at_its_headings_however_it_was_saved(saved):
    assert places(saved.encode(), "markdown") == [("Guide > Install", 1, 11), ("Guide > Refunds", 13, 16)]


def test_html_gives_its_text_alone():
    (only,) = chunk(read(PAGE, "x", "html"), 1000)
    assert only.text == "Shop\n\nDelivery\n\nParcels go by barge & rail.\n\nZone | Days"
    assert (only.heading, only.end_line) == ("Shop > Delivery", 6)


@pytest.mark.parametrize(
    "text", ["A short sentence. " * 200, "x" * 999, "line\n" * 500, "長い文章です。" * 99]
)
def test_a_long_block_is_split_with_nothing_lost(text):
    chunks = chunk(read(text, "x", "text"), 100)
    assert max(len(each.text) for each in chunks) <= 100
    assert "".join("".join(each.text for each in chunks).split()) == "".join(text.split())
    assert chunks[-1].end_line == len(text.splitlines())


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
    (folder / "b.txt").write_text("third draft")
    await holds("second draft", "third draft")
    (folder / "a.txt").unlink()
    (folder / "b.txt").write_bytes(b"\0")
    await holds()


async def test_a_watcher_remembers_changes(app, tmp_path):
    (tmp_path / "notes").mkdir()
    await app.watch("notes", f"{tmp_path}/notes/*", "memory", debounce_ms=20).ready()
    (tmp_path / "notes" / "todo").write_text("buy quinces")
    entry = (await eventually(lambda: app.recall("quinces", min_similarity=0.1)))[0]
    assert (entry.layer, entry.source) == ("working", str(tmp_path / "notes" / "todo"))
