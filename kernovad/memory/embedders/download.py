"""Fetching a local embedder, and converting it if need be. Run as: -m MODULE MODEL FOLDER [HUB_CACHE]

It runs apart from the daemon, since it must stop when told to and may need a gigabyte for a moment. It prints
"DONE TOTAL" as the weights arrive. If it fails, its last line says why.
"""

import fcntl
import json
import shutil
import sys
from pathlib import Path

from kernovad.memory.embedders.local import PINNED, TOKENIZER, WEIGHTS, has_files
from kernovad.models.local import hub

_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_CHECKPOINT = "model.safetensors"
_SETTINGS = (
    "config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)


def fetch(model: str, folder: Path, hub_cache: Path | None) -> None:
    checksums: dict[str, str | None] = {}
    if is_folder := Path(model).is_absolute():
        names = [
            name for name in (*_ONNX_FILES, _CHECKPOINT, TOKENIZER, *_SETTINGS) if Path(model, name).is_file()
        ]
    elif model in PINNED:
        revision, checksums = PINNED[model]
        names = list(checksums)
    else:
        revision, names = hub.describe(model)
    weights = next((name for name in (*_ONNX_FILES, _CHECKPOINT) if name in names), None)
    if weights is None or TOKENIZER not in names:
        raise ValueError(f"it must have {TOKENIZER}, and either an ONNX model or {_CHECKPOINT}")

    def obtain(name: str) -> Path:
        if is_folder:
            return Path(model, name)
        progress = _print_progress if name == weights else lambda done, total: None
        return hub.download(model, revision, name, checksums.get(name), progress, cache=hub_cache)

    for name in (TOKENIZER, *(name for name in _SETTINGS if name in names)):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(obtain(name), folder / name)
    if weights != _CHECKPOINT:
        hub.place(obtain(weights), folder / WEIGHTS)
        return
    from kernovad.memory.embedders import onnx_export

    config = json.loads((folder / "config.json").read_bytes())
    if config.get("model_type") not in onnx_export.ARCHITECTURES:
        raise ValueError(
            f"it has no ONNX file, and a `{config.get('model_type')}` model cannot be converted to one"
        )
    onnx_export.export(config, obtain(weights), converted := folder / "converted.onnx")
    hub.place(converted, folder / WEIGHTS)
    converted.unlink()


def _print_progress(done: int, total: int) -> None:
    print(done, total, flush=True)


def main(model: str, folder: Path, hub_cache: Path | None) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "lock").open("w") as lock:
            # The cache is the user's, so other daemons may be at the same files.
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not has_files(folder):
                fetch(model, folder, hub_cache)
    except (hub.DownloadError, OSError, ValueError) as error:
        print(" ".join(str(error).split()))
        sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]) if sys.argv[3:] else None)
