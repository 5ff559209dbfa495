"""all-MiniLM-L6-v2 on onnxruntime, in this process. It is loaded, and if need be downloaded, at first use."""

import asyncio
import fcntl
import http.client
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from kernova_client.protocol.daemon import Notice
from kernovad.memory.embedders.base import Embedder, EmbedderDown, unit
from kernovad.models.local import hub

REPOSITORY = "Xenova/all-MiniLM-L6-v2"

_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model_quantized.onnx"
_CHECKSUMS = {
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    _WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_MAX_TOKENS = 256


class LocalEmbedder(Embedder):
    name = f"local/{REPOSITORY}"
    loads = True

    def __init__(self, cache: Path, tell: Callable[[Notice], None], *, may_download: bool) -> None:
        self._folder = cache / f"{REPOSITORY.replace('/', '--')}-{_REVISION[:12]}"
        self._may_download = may_download
        self._tell = tell
        self._model: tuple[Any, Any] | None = None
        self._closed = False

    def withheld(self) -> str | None:
        if self._may_download or self._model or self._is_downloaded():
            return None
        return (
            "In production nothing is downloaded unasked, so text search serves alone. "
            'memory.embedder = "local" allows the download.'
        )

    async def embed(self, texts: Sequence[str], *, query: bool) -> list[bytes]:
        if self._model is None:
            self._model = await asyncio.to_thread(self._load, asyncio.get_running_loop())
        model = self._model
        # One at a time: the model quantises each batch as a whole, so a text's vector would depend on its company.
        try:
            return await asyncio.to_thread(lambda: [_vector(*model, text) for text in texts])
        except Exception as error:
            raise EmbedderDown(f"{REPOSITORY} failed: {error}.") from None

    async def close(self) -> None:
        self._closed = True

    def _path(self, name: str) -> Path:
        return self._folder / Path(name).name

    def _is_downloaded(self) -> bool:
        return all(self._path(name).exists() for name in _CHECKSUMS)

    def _load(self, loop: asyncio.AbstractEventLoop) -> tuple[Any, Any]:
        try:
            if not self._is_downloaded():
                self._download(loop)
        except (hub.DownloadError, OSError, http.client.HTTPException) as error:
            raise EmbedderDown(f"Cannot download {REPOSITORY}: {error}") from None
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            import tokenizers

            tokenizer = tokenizers.Tokenizer.from_file(str(self._path(_TOKENIZER)))
            tokenizer.no_padding()
            tokenizer.enable_truncation(_MAX_TOKENS)
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            return tokenizer, onnxruntime.InferenceSession(
                str(self._path(_WEIGHTS)), options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # Both libraries raise plain exceptions.
            raise EmbedderDown(
                f"Cannot load it: {error}. Delete {self._folder} to download it again."
            ) from None

    def _download(self, loop: asyncio.AbstractEventLoop) -> None:
        def show(done: int, total: int) -> None:
            if self._closed:
                raise EmbedderDown("The daemon is stopping.")
            notice = Notice("download", f"Downloading the embedder {REPOSITORY} (23 MB), once.", done, total)
            loop.call_soon_threadsafe(self._tell, notice)

        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / "lock").open("w") as lock:
            # The cache is the user's, so other daemons may be at the same files.
            fcntl.flock(lock, fcntl.LOCK_EX)
            for name, checksum in _CHECKSUMS.items():
                progress = show if name == _WEIGHTS else lambda done, total: None
                hub.download(REPOSITORY, _REVISION, name, self._path(name), checksum, progress)


def _vector(tokenizer: Any, session: Any, text: str) -> bytes:
    import numpy as np

    ids = np.array([tokenizer.encode(text[: _MAX_TOKENS * 16]).ids], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return unit(session.run(None, inputs)[0][0].mean(axis=0))
