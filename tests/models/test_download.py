"""Fetching the embedded model, from a stand-in for the Hub."""

import asyncio
import hashlib
import random

import pytest
from aiohttp import web

from kernova_client import Kernova
from kernovad.models.local import hub

CONTENT = random.Random(0).randbytes(3 * 2**20)
REVISION = "a" * 40


@pytest.fixture
async def ranges(monkeypatch):
    """Serve a repository whose first download breaks off, and give the offsets that were asked for."""
    asked = []

    async def describe(_request):
        return web.json_response(
            {
                "id": "org/m",
                "sha": REVISION,
                "siblings": [{"rfilename": "m-Q8_0.gguf"}, {"rfilename": "m-Q4_0.gguf"}],
            }
        )

    async def file(request):
        if request.method == "HEAD":
            headers = {"X-Repo-Commit": REVISION, "ETag": '"e"', "Content-Length": str(len(CONTENT))}
            return web.Response(headers=headers)
        start = request.http_range.start or 0
        asked.append(start)
        response = web.StreamResponse(
            status=206 if start else 200, headers={"Content-Length": str(len(CONTENT) - start)}
        )
        await response.prepare(request)
        await response.write(CONTENT[start : 2**20 if len(asked) == 1 else None])
        response.force_close()
        return response

    server = web.Application()
    server.add_routes(
        [web.get("/api/models/org/m", describe), web.get(f"/org/m/resolve/{REVISION}/m-Q4_0.gguf", file)]
    )
    runner = web.AppRunner(server)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{runner.addresses[0][1]}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield asked
    await runner.cleanup()


async def test_a_download_says_what_it_is_doing_and_tries_again_if_it_breaks_off(ranges, tmp_path, capsys):
    models = {"default": "local/org/m", "local": {"cache_dir": tmp_path / "cache"}}
    async with Kernova.create(ephemeral=True, models=models) as app:
        result = await app.ask("hi")
    assert len(ranges) == 2
    assert (tmp_path / "cache/org--m.gguf").read_bytes() == CONTENT
    err = capsys.readouterr().err
    assert "Downloading the model org/m (3 MB)" in err
    assert "100%" in err
    assert "Is it a whole GGUF file?" in result.answer


async def test_a_file_with_the_wrong_checksum_is_thrown_away(ranges, tmp_path):
    ranges.append("no break")
    sha256 = hashlib.sha256(b"other").hexdigest()
    with pytest.raises(hub.DownloadError, match="checksum"):
        await asyncio.to_thread(
            hub.download, "org/m", REVISION, "m-Q4_0.gguf", sha256, lambda *_: None, tmp_path
        )
    assert [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size > 1000] == []


async def test_in_production_nothing_is_downloaded_unasked(ranges, tmp_path):
    async with Kernova.create(
        ephemeral=True, env="production", models={"local": {"cache_dir": "cache"}}
    ) as app:
        result = await app.ask("hi")
    assert (result.error.code, "KERNOVA_MODEL" in result.answer) == ("model_not_configured", True)
    assert not (tmp_path / "cache").exists()
