"""Turns a BERT checkpoint into a quantised ONNX model, for a repository that publishes none.

The graph is made of onnxruntime's own fused operators, so PyTorch is not needed.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import safetensors.numpy
from numpy.typing import NDArray

ARCHITECTURES = ("bert", "roberta", "xlm-roberta")

_FUSED = ("DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention", "SkipLayerNormalization")


class _Graph:
    def __init__(self, weights: dict[str, NDArray[Any]], epsilon: float) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._weights = weights
        self._epsilon = epsilon

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add a node, and return the name of its output."""
        names, output = [], f"n{len(self.nodes)}"
        for each in inputs:
            if not isinstance(each, str):
                self.constants.append(onnx.numpy_helper.from_array(each, f"c{len(self.constants)}"))
            names.append(each if isinstance(each, str) else self.constants[-1].name)
        domain = "com.microsoft" if operator in _FUSED else ""
        self.nodes.append(onnx.helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def lookup(self, table: NDArray[Any], indices: str) -> str:
        rows, scales = _quantised(table, 127)
        found = self.add("Cast", self.add("Gather", rows, indices), to=onnx.TensorProto.FLOAT)
        return self.add("Mul", found, self.add("Gather", scales, indices))

    def dense(self, input: str, name: str) -> str:
        # Seven bits, since with eight the sums overflow on processors that lack VNNI.
        rows, scales = _quantised(self._weights[f"{name}.weight"], 63)
        return self.add(
            "DynamicQuantizeMatMul", input, rows.T, scales[:, 0], "", self._weights[f"{name}.bias"]
        )

    def add_and_norm(self, input: str, residual: str, name: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.add("SkipLayerNormalization", input, residual, scale, bias, epsilon=self._epsilon)


def export(config: dict[str, Any], checkpoint: Path, target: Path) -> None:
    """The model takes the `input_ids` of one text, and gives a vector for each token."""
    weights = {
        name.removeprefix("bert.").removeprefix("roberta."): tensor.astype(np.float32, copy=False)
        for name, tensor in safetensors.numpy.load_file(checkpoint).items()
    }
    graph = _Graph(weights, config["layer_norm_eps"])
    first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    positions = (
        weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    length = graph.add("Shape", "input_ids", start=1)
    position_vectors = graph.add(
        "Slice", positions[None, first_position:], np.array([0]), length, np.array([1])
    )
    words = graph.lookup(weights["embeddings.word_embeddings.weight"], "input_ids")
    state = graph.add_and_norm(words, position_vectors, "embeddings")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        projections = [
            graph.dense(state, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")
        ]
        attended = graph.add("MultiHeadAttention", *projections, num_heads=config["num_attention_heads"])
        mixed = graph.dense(attended, f"{layer}.attention.output.dense")
        state = graph.add_and_norm(mixed, state, f"{layer}.attention.output")
        expanded = graph.add("Gelu", graph.dense(state, f"{layer}.intermediate.dense"))
        state = graph.add_and_norm(graph.dense(expanded, f"{layer}.output.dense"), state, f"{layer}.output")

    inputs = [onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [1, "tokens"])]
    outputs = [onnx.helper.make_tensor_value_info(state, onnx.TensorProto.FLOAT, None)]
    model = onnx.helper.make_model(
        onnx.helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    onnx.save(model, target)


def _quantised(matrix: NDArray[np.float32], max_value: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row as whole numbers up to `max_value`, and its scale."""
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-9) / np.float32(max_value)
    return np.rint(matrix / scales).astype(np.int8), scales
