"""Builds an int8 ONNX graph from a BERT classifier's published weights, without PyTorch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

_RUNTIME = "com.microsoft"  # ONNX Runtime's own operators, which fuse several steps each.
# Seven bits, because processors without VNNI overflow when they add two full 8-bit products.
_LARGEST_WEIGHT = 63
_LARGEST_EMBEDDING = 127


def classifier_graph(weights: Path, config: Mapping[str, Any]) -> bytes:
    """The graph takes `ids` and `segments` for one unpadded text, and returns its logits."""
    with safe_open(weights, "numpy") as tensors:
        graph = _Graph(tensors, config)
        states = graph.embeddings()
        for layer in range(last := config["num_hidden_layers"] - 1):
            states = graph.layer(layer, states, states)
        # The classifier reads only the first token, so the last layer computes no other.
        first = graph.layer(last, graph.slice(states, 1, axis=1), states)
        pooled = graph.node("Tanh", graph.dense("bert.pooler.dense", first))
        return graph.serialised(graph.dense("classifier", pooled))


class _Graph:
    """Each method adds nodes and returns the name of their output."""

    def __init__(self, tensors: Any, config: Mapping[str, Any]) -> None:
        self._tensors, self._config = tensors, config
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def embeddings(self) -> str:
        prefix = "bert.embeddings"
        table, scales = _quantised(self._tensor(f"{prefix}.word_embeddings"), _LARGEST_EMBEDDING)
        rows = self.node("Gather", self._constant(table), "ids")
        words = self.node(
            "Mul",
            self.node("Cast", rows, to=TensorProto.FLOAT),
            self.node("Gather", self._constant(scales[:, None]), "ids"),
        )
        segment_table = self._constant(self._tensor(f"{prefix}.token_type_embeddings"))
        position_table = self._constant(self._tensor(f"{prefix}.position_embeddings"))
        positions = self.slice(position_table, self.node("Shape", "ids", start=1), axis=0)
        places = self.node("Add", self.node("Gather", segment_table, "segments"), positions)
        return self._normalised(prefix, words, places)

    def layer(self, number: int, queries: str, states: str) -> str:
        prefix = f"bert.encoder.layer.{number}"
        attended = self.node(
            "MultiHeadAttention",
            self.dense(f"{prefix}.attention.self.query", queries),
            self.dense(f"{prefix}.attention.self.key", states),
            self.dense(f"{prefix}.attention.self.value", states),
            domain=_RUNTIME,
            num_heads=self._config["num_attention_heads"],
        )
        output = f"{prefix}.attention.output"
        mixed = self._normalised(output, self.dense(f"{output}.dense", attended), queries)
        wide = self.node("Gelu", self.dense(f"{prefix}.intermediate.dense", mixed), domain=_RUNTIME)
        output = f"{prefix}.output"
        return self._normalised(output, self.dense(f"{output}.dense", wide), mixed)

    def dense(self, prefix: str, states: str) -> str:
        matrix, scales = _quantised(self._tensor(prefix), _LARGEST_WEIGHT)
        return self.node(
            "DynamicQuantizeMatMul",
            states,
            self._constant(matrix.T),
            self._constant(scales),
            "",  # No zero point: the weights are symmetric.
            self._constant(self._tensor(prefix, "bias")),
            domain=_RUNTIME,
        )

    def slice(self, values: str, end: int | str, axis: int) -> str:
        bounds = [
            b if isinstance(b, str) else self._constant(np.array([b])) for b in (0, end, axis)
        ]
        return self.node("Slice", values, *bounds)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def serialised(self, output: str) -> bytes:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            for name in ("ids", "segments")
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "classifier", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        return bytes(model.SerializeToString())

    def _normalised(self, prefix: str, states: str, residual: str) -> str:
        return self.node(
            "SkipLayerNormalization",
            states,
            residual,
            self._constant(self._tensor(f"{prefix}.LayerNorm")),
            self._constant(self._tensor(f"{prefix}.LayerNorm", "bias")),
            domain=_RUNTIME,
            epsilon=self._config["layer_norm_eps"],
        )

    def _tensor(self, prefix: str, part: str = "weight") -> NDArray[np.float32]:
        return np.asarray(self._tensors.get_tensor(f"{prefix}.{part}"), np.float32)

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name


def _quantised(
    matrix: NDArray[np.float32], largest: int
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers, and the scale of each row."""
    scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-8) / largest
    scaled = matrix / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales.astype(np.float32)
