"""A sentence-transformers model on onnxruntime, in this process. It is loaded, and if need be fetched, at first use."""

import asyncio
import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from kernova_client.protocol.daemon import Notice
from kernovad import children
from kernovad.memory.embedders.base import Embedder, EmbedderDown, TextRefused, unit
from kernovad.models.local import hub

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

TOKENIZER = "tokenizer.json"
WEIGHTS = "model_quantized.onnx"

# A revision, and the files to fetch, with their SHA-256.
PINNED: dict[str, tuple[str, dict[str, str | None]]] = {
    ENGLISH: (
        "751bff37182d3f1213fa05d7196b954e230abad9",
        {
            TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        },
    ),
    MULTILINGUAL: (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        {
            TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
            "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
            "config.json": None,
            "sentence_bert_config.json": None,
        },
    ),
}

_DEFAULT_WINDOW = 256
_MAX_WINDOW = 512
_MAX_TOKENS_READ = 768
_E5_PROMPTS = {"query": "query: ", "passage": "passage: "}


def has_files(folder: Path) -> bool:
    return (folder / WEIGHTS).exists() and (folder / TOKENIZER).exists()


class LocalEmbedder(Embedder):
    may_download = True
    max_tokens = _DEFAULT_WINDOW - 16

    def __init__(
        self,
        model: str,
        cache_dir: str | None,
        environ: Mapping[str, str],
        notify: Callable[[Notice], None],
        *,
        is_download_allowed: bool,
    ) -> None:
        """`model` is a repository of the Hub, or the absolute path of a folder."""
        self.name = f"local/{model}"
        cache = hub.cache_folder(cache_dir, environ)
        version = f"-{PINNED[model][0][:12]}" if model in PINNED else ""
        self._model = model
        self._folder = cache / f"{model.strip('/').replace('/', '--')}{version}"
        self._hub_cache = [str(cache / "hub")] if cache_dir else []
        self._environ = environ
        self._is_download_allowed = is_download_allowed
        self._notify = notify
        self._encoder: _Encoder | None = None

    def is_downloaded(self) -> bool:
        return has_files(self._folder)

    def why_unavailable(self) -> str | None:
        if self._is_download_allowed or self._encoder or self.is_downloaded():
            return None
        return (
            "In production nothing is downloaded unasked, so text search serves alone. "
            'memory.embedder = "local" allows the download.'
        )

    async def embed(self, texts: Sequence[str], *, query: bool) -> list[bytes]:
        encoder = self._encoder = self._encoder or await self._load()
        # One at a time: the model quantises each batch as a whole, so a text's vector would depend on the others.
        try:
            return await asyncio.to_thread(lambda: [encoder.vector(text, query=query) for text in texts])
        except Exception as error:  # Both libraries raise plain exceptions.
            raise TextRefused(f"{self._model} failed: {error}.") from None

    async def _load(self) -> "_Encoder":
        if not self.is_downloaded():
            await self._download()
        try:
            return await asyncio.to_thread(_Encoder, self._model, self._folder)
        except Exception as error:
            raise EmbedderDown(
                f"Cannot load it: {error}. Delete {self._folder} to download it again."
            ) from None

    async def _download(self) -> None:
        module = children.python_module("kernovad.memory.embedders.download")
        child = await children.spawn(
            [*module, self._model, str(self._folder), *self._hub_cache],
            self._environ,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
        )
        cause = "its process ended early"
        try:
            assert child.process.stdout
            async for line in child.process.stdout:
                match line.split():
                    case [done, total] if done.isdigit() and total.isdigit():
                        message = f"Downloading the embedder {self._model} ({int(total) / 1e6:.0f} MB), once."
                        self._notify(Notice("download", message, int(done), int(total)))
                    case _:
                        cause = line.decode(errors="replace").strip().rstrip(".")
        finally:
            await child.stop()
        if not self.is_downloaded():
            raise EmbedderDown(f"Cannot get {self._model}: {cause}.")


class _Encoder:
    def __init__(self, model: str, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        import tokenizers

        def settings(name: str) -> dict[str, Any]:
            return json.loads((folder / name).read_bytes()) if (folder / name).exists() else {}

        window = min(
            settings("sentence_bert_config.json").get("max_seq_length") or _DEFAULT_WINDOW, _MAX_WINDOW
        )
        self._max_windows = max(_MAX_TOKENS_READ // window, 1)
        self._takes_first_token = bool(settings("1_Pooling/config.json").get("pooling_mode_cls_token"))
        # The E5 models need prefixes that their settings do not give.
        self._prompts: dict[str, str] = settings("config_sentence_transformers.json").get("prompts") or (
            _E5_PROMPTS if "e5" in Path(model).name.split("-") else {}
        )
        self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(window)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(folder / WEIGHTS), options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def vector(self, text: str, *, query: bool) -> bytes:
        """A text that is longer than the model reads is read a window at a time. Of a query, only the first is."""
        import numpy as np

        prompt = (
            self._prompts.get("query")
            if query
            else self._prompts.get("passage") or self._prompts.get("document")
        )
        first = self._tokenizer.encode((prompt or "") + text[: _MAX_TOKENS_READ * 8])
        pooled = []
        for window in [first, *first.overflowing][: 1 if query else self._max_windows]:
            ids = np.array([window.ids], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            states = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
            pooled.append(states[0] * len(states) if self._takes_first_token else states.sum(axis=0))
        return unit(np.sum(pooled, axis=0))
