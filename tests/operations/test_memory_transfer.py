import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from kernova_client import Kernova
from tests.support.daemons import InProcessDaemon, cli


async def exported(daemon, *flags):
    out = (await cli("memory", "export", "--url", daemon.url, *flags))[1]
    return [json.loads(line) for line in out.splitlines()]


def without_ids(entries):
    return [{name: value for name, value in entry.items() if name != "id"} for entry in entries]


async def test_memory_moves_whole_and_a_second_import_adds_nothing(daemon, app, tmp_path):
    then = datetime(2024, 5, 1, tzinfo=UTC)
    await app.remember("Line one\nline\u2028two \x1b[2J 東京", tags=["a"], metadata={"n": 1}, ttl_ms=10**9)
    for _ in range(2):
        await app.remember("Thanks!", layer="episodic", thread_id="t", created_at=then, owner="bo")
    promoted = await app.remember(
        "The lamp is blue", layer="working", shared=True, source="note", created_at=then
    )
    await app.get_kernel().memory.promote(promoted.id)
    for number in range(3):
        await app.remember(f"{number} " + "long " * 199_000, ttl_ms=10**9)
    assert "7 entries" in (await cli("memory", "export", "all.jsonl", "--url", daemon.url))[1]
    original = [json.loads(line) for line in Path("all.jsonl").read_text().splitlines()]
    assert [entry["content"] for entry in await exported(daemon, "--owner", "bo")] == ["Thanks!"] * 2

    async with InProcessDaemon(tmp_path / "other", {}) as other, Kernova.create(url=other.url) as there:
        for added in (7, 0):
            out = (await cli("memory", "import", "all.jsonl", "--json", "--url", other.url))[1]
            assert json.loads(out) == {"added": added, "present": 7 - added, "expired": 0}
        assert without_ids(await exported(other)) == without_ids(original)
        assert (await there.recall("lamp", owner="bo"))[0].content == "The lamp is blue"


async def test_an_imported_summary_is_still_forgotten_with_its_source(daemon, kernel):
    lines = [
        '{"id": "a", "content": "The code is 4012", "archived": true, "summary": "b"}',
        "",
        '{"id": "b", "content": "In short: 4012"}',
        '{"content": "Gone", "expiresAt": "2020-01-01T00:00:00Z"}',
    ]
    saved_on_windows = "\r\n".join(lines).encode("utf-8-sig")
    out = (await cli("memory", "import", "-", "--owner", "bo", "--url", daemon.url, stdin=saved_on_windows))[
        1
    ]
    assert out == "Imported 2 entries (0 there already, 1 expired).\n"
    (source,) = (await kernel.memory.list(owner="bo", archived=True)).items
    await kernel.memory.forget(source.id)
    assert (await kernel.memory.list(owner="bo")).items == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"content": "cut', "truncated"),
        (b'{"content": "x", "layer": "deep"}', "layer"),
        (b"caf\xe9", "UTF-8"),
        (b'{"content": "x", "expiresAt": "9999-12-31T23:59:59-05:00"}', "9998"),
    ],
)
async def test_a_bad_line_is_named_and_nothing_is_imported(daemon, kernel, line, cause):
    code, _, err = await cli(
        "memory", "import", "-", "--url", daemon.url, stdin=b'{"content": "ok"}\n' + line
    )
    assert (code, "Line 2" in err, cause in err) == (2, True, True)
    assert (await kernel.memory.list()).items == []
