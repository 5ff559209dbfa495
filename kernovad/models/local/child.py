"""The embedded model's process: fetch the model if need be, then serve it on a loopback port.

It reads one `Launch` on standard input, and writes `Report`s on standard output, one a line.
"""

import fcntl
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import msgspec

from kernovad.models.local import hub
from kernovad.models.local.reports import Failed, Launch, Progress, Ready, Report

_REPORT_EVERY_S = 0.25
_QUANTISATIONS = ("q4_k_m", "q4_0", "q8_0", "")


def report(message: Report) -> None:
    os.write(sys.stdout.fileno(), msgspec.json.encode(message) + b"\n")


def reporter(stage: str) -> hub.Progress:
    last = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal last
        if done == total or time.monotonic() - last > _REPORT_EVERY_S:
            last = time.monotonic()
            report(Progress(stage, done, total))

    return progress


def fetch(model: str, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.with_suffix(".lock").open("w") as lock:
        # Another daemon of this user may be fetching the same model.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if target.exists():
            return
        if model in hub.PINNED:
            _fetch_and_convert(model, target)
        else:
            _fetch_gguf(model, target)


def _fetch_gguf(model: str, target: Path) -> None:
    repository = "/".join(model.split("/")[:2])
    name = model.removeprefix(repository).lstrip("/")
    revision, files = hub.describe(repository)
    whole = [file for file in files if file.endswith(".gguf") and "-of-" not in file and "mmproj" not in file]
    name = name or next((file for kind in _QUANTISATIONS for file in whole if kind in file.lower()), "")
    if not name:
        raise hub.DownloadError(
            f"{repository} holds no GGUF file. Choose a repository that does.", is_transient=False
        )
    staging = target.with_suffix(".source")
    hub.place(hub.download(repository, revision, name, None, reporter("download"), staging), target)
    shutil.rmtree(staging, ignore_errors=True)


def _fetch_and_convert(model: str, target: Path) -> None:
    from kernovad.models.local.convert import convert

    revision, sha256 = hub.PINNED[model]
    source = target.with_suffix(".source")
    source.mkdir(exist_ok=True)
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        checksum, progress = (
            (sha256, reporter("download")) if name.startswith("model") else (None, lambda *_: None)
        )
        path = hub.download(model, revision, name, checksum, progress, source)
        (source / name).unlink(missing_ok=True)
        (source / name).symlink_to(path)
    converted = source / "model.gguf"
    convert(source, converted, reporter("convert"))
    with converted.open("rb") as file:
        os.fsync(file.fileno())
    converted.rename(target)
    shutil.rmtree(source)


def serve(launch: Launch) -> None:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = launch.path
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    # llama.cpp's server allows any origin, so without a key any web page could use it.
    params.api_keys = [launch.api_key]
    params.ui = False
    params.verbosity = 1
    params.warmup = False
    params.n_ctx = launch.context_size
    params.n_parallel = 1
    params.cache_ram_mib = 512
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = launch.threads
    server = xllamacpp.Server(params)
    report(Ready(server.listening_address))
    signal.pause()


def main() -> None:
    launch = msgspec.json.decode(sys.stdin.buffer.readline(), type=Launch)
    try:
        if not Path(launch.path).exists():
            fetch(launch.model, Path(launch.path))
    except hub.DownloadError as error:
        report(Failed(str(error), error.is_transient))
        return
    except OSError as error:
        report(Failed(f"The download failed: {error}.", is_transient=True))
        return
    try:
        serve(launch)
    except ImportError as error:
        report(Failed(f"llama.cpp cannot be loaded: {error}. On Debian or Ubuntu, install libgomp1.", False))
    except RuntimeError as error:
        report(Failed(f"llama.cpp cannot load {launch.path}: {error}. Is it a whole GGUF file?", False))


if __name__ == "__main__":
    main()
