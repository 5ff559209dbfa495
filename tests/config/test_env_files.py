import asyncio
import os
import signal

import pytest

from kernova_client import ConfigError, Kernova
from kernovad.config import load_settings
from kernovad.config.env_files import with_env_files
from tests.support.waiting import eventually


def test_the_environment_beats_the_project_which_beats_the_data_folder(tmp_path):
    (project := tmp_path / "project").mkdir()
    (tmp_path / "kernova.toml").write_text('project = "project"\n')
    (tmp_path / ".env").write_bytes(b'\xef\xbb\xbfexport A="data" # mine\r\nB = data\r\nC=data\r\nD=\r\n')
    (project / ".env").write_text("B='a $b #c'\nC=project\nKERNOVA_LIMITS__NESTING=3\n")
    assert with_env_files({"A": "", "C": "set"}, tmp_path, str(project)) == {
        "A": "data",
        "B": "a $b #c",
        "C": "set",
        "KERNOVA_LIMITS__NESTING": "3",
    }
    assert load_settings([tmp_path / "kernova.toml"], {}, {}).limits.nesting == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"A=1\n\nKEY: sk-secret\n", "line 3 of"),
        (b"sk-secret\n", "line 1 of"),
        (b'KEY="sk-secret\n', "line 1 of"),
        ("KEY=sk-secret".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_named_and_not_quoted(tmp_path, content, cause):
    (tmp_path / ".env").write_bytes(content)
    with pytest.raises(ConfigError, match=cause) as raised:
        load_settings([tmp_path / "kernova.toml"], {}, {})
    assert "sk-secret" not in raised.value.message


async def test_a_daemon_uses_the_key_and_a_reload_reads_it_again(process, model):
    process.data_dir.mkdir(exist_ok=True)
    file = process.data_dir / ".env"
    file.write_text("OPENAI_API_KEY=sk-first\n")
    await process.start()
    async with Kernova.create(url=process.url) as app:

        async def key():
            await app.ask("Hello")
            return model.headers[-1]["Authorization"]

        async def is_second():
            return await key() == "Bearer sk-second"

        assert await key() == "Bearer sk-first"
        file.write_text("OPENAI_API_KEY=sk-second\n")
        process.process.send_signal(signal.SIGHUP)
        await eventually(is_second)


async def test_a_library_gets_its_variable_from_a_credential(process, model, monkeypatch, tmp_path):
    """OpenTelemetry's exporter reads its headers from the process's own environment."""
    heard = asyncio.Future()

    async def collector(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        if not heard.done():
            heard.set_result(head)
        writer.close()

    (credentials := tmp_path / "credentials").mkdir()
    (credentials / "OTEL_EXPORTER_OTLP_HEADERS").write_text("x-team=owls\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", os.fspath(credentials))
    async with await asyncio.start_server(collector, "127.0.0.1", 0) as server:
        monkeypatch.setenv(
            "OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        )
        await process.start()
        async with Kernova.create(url=process.url) as app:
            await app.ask("Hello")
        assert b"x-team: owls" in await heard
