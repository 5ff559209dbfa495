"""Turns a Llama-architecture checkpoint with a SmolLM tokenizer into a quantised GGUF file."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]

# Four-bit weights cost a small model more than the memory is worth.
_SMALL_BYTES = 10**9


def convert(source: Path, target: Path, progress: Callable[[int, int], None]) -> None:
    config = _read_json(source / "config.json")
    weights = np.memmap(source / "model.safetensors", dtype=np.uint8, mode="r")
    header_end = 8 + int.from_bytes(weights[:8].tobytes(), "little")
    tensors: Json = json.loads(weights[8:header_end].tobytes())
    tensors.pop("__metadata__", None)

    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, config, source)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for index, (name, entry) in enumerate(tensors.items()):
        progress(index, len(tensors))
        start, end = entry["data_offsets"]
        tensor = _from_bfloat16(weights[header_end + start : header_end + end]).reshape(entry["shape"])
        if name.endswith("q_proj.weight"):
            tensor = _interleave(tensor, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            tensor = _interleave(tensor, config["num_key_value_heads"])
        kind = gguf.GGMLQuantizationType.Q4_0
        if tensor.ndim == 1:
            kind = gguf.GGMLQuantizationType.F32
        elif "embed_tokens" in name or weights.size < _SMALL_BYTES:
            kind = gguf.GGMLQuantizationType.Q8_0
        gguf_name = names.get_name(name, try_suffixes=(".weight",)) or name
        writer.add_tensor(gguf_name, gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    progress(len(tensors), len(tensors))


def _read_json(path: Path) -> Json:
    content: Json = json.loads(path.read_text("utf-8"))
    return content


def _from_bfloat16(raw: NDArray[np.uint8]) -> NDArray[np.float32]:
    """A bfloat16 is the top half of a float32."""
    return (np.asarray(raw).view(np.uint16).astype(np.uint32) << 16).view(np.float32)


def _interleave(tensor: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """The checkpoint rotates the two halves of each head together; llama.cpp rotates neighbours."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


def _add_shape(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_tokenizer(writer: gguf.GGUFWriter, config: Json, source: Path) -> None:
    tokenizer = _read_json(source / "tokenizer.json")
    vocabulary: dict[str, int] = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read_json(source / "tokenizer_config.json")["chat_template"])
