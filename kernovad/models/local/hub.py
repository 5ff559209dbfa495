"""Downloading from the Hugging Face Hub. This blocks, so only a child process calls it."""

import contextlib
import hashlib
import os
import shutil
import urllib.parse
from collections.abc import Callable, Iterator, Mapping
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

_TIMEOUT_S = 60

Progress = Callable[[int, int], None]


class DownloadError(Exception):
    def __init__(self, message: str, *, is_transient: bool) -> None:
        super().__init__(message)
        self.is_transient = is_transient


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
    from huggingface_hub import HfApi

    with _reporting_faults(repository):
        info = HfApi(os.environ.get("HF_ENDPOINT")).model_info(repository, timeout=_TIMEOUT_S)
    return info.sha or "main", [file.rfilename for file in info.siblings or ()]


def download(
    repository: str,
    revision: str,
    name: str,
    sha256: str | None,
    progress: Progress,
    cache: Path | None = None,
) -> Path:
    """Fetch a file into `cache`, by default the user's Hugging Face cache, unless either has it already."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(int(self.n), int(self.total or 0))

    with _reporting_faults(f"{name} of {repository}"):
        endpoint = os.environ.get("HF_ENDPOINT")
        if isinstance(try_to_load_from_cache(repository, name, revision=revision), str):
            cache = None
        path = Path(
            hf_hub_download(
                repository, name, revision=revision, cache_dir=cache, endpoint=endpoint, tqdm_class=Reporter
            )
        )
    if sha256:
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                path.resolve().unlink()
                path.unlink(missing_ok=True)
                raise DownloadError(f"The download of {name} has the wrong checksum.", is_transient=True)
    return path


def place(source: Path, target: Path) -> None:
    """Give a file a second name, or on another disk a copy. `target` appears only when it is whole."""
    partial = target.with_name(f"{target.name}.part")
    partial.unlink(missing_ok=True)
    try:
        partial.hardlink_to(source.resolve())
    except OSError:
        shutil.copyfile(source, partial)
    with partial.open("rb") as file:
        os.fsync(file.fileno())
    partial.rename(target)


@contextlib.contextmanager
def _reporting_faults(what: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.HFValidationError as error:
        raise DownloadError(str(error), is_transient=False) from None
    except Exception as error:  # Its HTTP and Xet clients have errors of their own.
        refusal = error if isinstance(error, errors.HfHubHTTPError) else error.__cause__
        if not isinstance(refusal, errors.HfHubHTTPError):
            raise DownloadError(
                f"Cannot download {what}: {error.__cause__ or error}.", is_transient=True
            ) from None
        status = refusal.response.status_code
        hint = " Check the name, and set HF_TOKEN if the model is gated." if status < 429 else ""
        raise DownloadError(
            f"The Hub answered {status} for {what}.{hint}", is_transient=status >= 429
        ) from None
