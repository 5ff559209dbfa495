"""Downloading from the Hugging Face Hub. This blocks, so only a child process or a thread calls it."""

import hashlib
import json
import os
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

DEFAULT_CHAT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

# A revision, and the SHA-256 of its weights.
PINNED = {
    DEFAULT_CHAT_MODEL: (
        "31b70e2e869a7173562077fd711b654946d38674",
        "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
    ),
    "HuggingFaceTB/SmolLM2-135M-Instruct": (
        "77663ec67627ba28c6aff765817cb5530629a65d",
        "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
    ),
}

_BLOCK_BYTES = 2**20
_TIMEOUT_S = 60

Progress = Callable[[int, int], None]


class DownloadError(Exception):
    def __init__(self, message: str, *, passing: bool) -> None:
        super().__init__(message)
        self.passing = passing


def cache_folder(configured: str | None, environ: Mapping[str, str]) -> Path:
    if configured:
        return Path(configured).expanduser().absolute()
    return Path(environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kernova" / "models"


def gguf_path(cache: Path, model: str) -> Path:
    """Where a model's file is, or will be. `model` is a GGUF path, or a repository with an optional file."""
    path = Path(model).expanduser()
    if model.startswith(("/", "~", ".")) or path.is_file():
        return path.absolute()
    return cache / f"{urllib.parse.quote(model.removesuffix('.gguf').replace('/', '--'))}.gguf"


def describe(repository: str) -> tuple[str, list[str]]:
    """A repository's newest revision, and its files."""
    with _open(f"api/models/{urllib.parse.quote(repository)}", {}) as response:
        info = json.load(response)
    return info["sha"], [file["rfilename"] for file in info["siblings"]]


def download(
    repository: str, revision: str, name: str, target: Path, sha256: str | None, progress: Progress
) -> None:
    """Fetch a file, carrying on from where an earlier try stopped. `target` appears only when it is whole."""
    if target.exists():
        return
    partial = target.with_name(f"{target.name}.{revision[:12]}.part")
    path = urllib.parse.quote(f"{repository}/resolve/{revision}/{name}")
    # One byte is asked for again, so that a file that was complete still has a range to ask for.
    start = max(partial.stat().st_size - 1, 0) if partial.exists() else 0
    with _open(path, {"Range": f"bytes={start}-"} if start else {}) as response, partial.open("ab") as file:
        done = start if response.status == 206 else 0
        file.truncate(done)
        total = done + int(response.headers.get("Content-Length") or 0)
        progress(done, total)
        while block := response.read(_BLOCK_BYTES):
            done += file.write(block)
            progress(done, total)
        file.flush()
        os.fsync(file.fileno())
    if done < total:
        raise DownloadError(f"The download of {name} stopped at {done} of {total} bytes.", passing=True)
    if sha256:
        with partial.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                partial.unlink()
                raise DownloadError(f"The download of {name} has the wrong checksum.", passing=True)
    partial.rename(target)


def _open(path: str, headers: dict[str, str]) -> Any:
    url = f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co').rstrip('/')}/{path}"
    request = urllib.request.Request(url, headers=headers)
    if token := os.environ.get("HF_TOKEN"):
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        return urllib.request.urlopen(request, timeout=_TIMEOUT_S)
    except urllib.error.HTTPError as error:
        hint = " Check the name, and set HF_TOKEN if the model is gated." if error.code < 429 else ""
        raise DownloadError(f"{url} answered {error.code}.{hint}", passing=error.code >= 429) from None
    except OSError as error:
        raise DownloadError(f"Cannot reach {url}: {error}.", passing=True) from None
