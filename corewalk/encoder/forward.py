"""The forward pass of a BERT or RoBERTa encoder, in ONNX Runtime, straight from its safetensors file.

A layer is written out below in ONNX's text syntax. The pass stops at the last number that the heads read, so
a layer whose states are not needed gives only its queries and keys.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, parser
from safetensors import safe_open

from corewalk.core.arrays import IntArray
from corewalk.encoder.terms import Floats

# Whether each kind of model numbers its positions from just after its padding piece, and not from 0.
_COUNTS_FROM_PADDING = {"bert": False, "roberta": True, "xlm-roberta": True, "camembert": True}
# The weights that the steps below use, and their names in the file. Each has a bias too.
_NAMES = {
    "norm": "embeddings.LayerNorm",
    "query": "encoder.layer.{}.attention.self.query",
    "key": "encoder.layer.{}.attention.self.key",
    "value": "encoder.layer.{}.attention.self.value",
    "mix": "encoder.layer.{}.attention.output.dense",
    "first_norm": "encoder.layer.{}.attention.output.LayerNorm",
    "widen": "encoder.layer.{}.intermediate.dense",
    "narrow": "encoder.layer.{}.output.dense",
    "second_norm": "encoder.layer.{}.output.LayerNorm",
}
_EMBEDDING = "after = LayerNormalization <epsilon = {epsilon:e}> (states, norm, norm_bias)"
_QUERIES_AND_KEYS = """
queries = Gemm <transB = 1> (states, query, query_bias)
keys = Gemm <transB = 1> (states, key, key_bias)
"""
_REST_OF_LAYER = """
values = Gemm <transB = 1> (states, value, value_bias)
batch_axis = Constant <value_ints = [0]> ()
q = Unsqueeze (queries, batch_axis)
k = Unsqueeze (keys, batch_axis)
v = Unsqueeze (values, batch_axis)
batch = com.microsoft.MultiHeadAttention <num_heads = {heads}> (q, k, v)
attended = Squeeze (batch, batch_axis)
mixed = Gemm <transB = 1> (attended, mix, mix_bias)
first_sum = Add (mixed, states)
between = LayerNormalization <epsilon = {epsilon:e}> (first_sum, first_norm, first_norm_bias)
wide = Gemm <transB = 1> (between, widen, widen_bias)
active = Gelu (wide)
narrowed = Gemm <transB = 1> (active, narrow, narrow_bias)
second_sum = Add (narrowed, between)
after = LayerNormalization <epsilon = {epsilon:e}> (second_sum, second_norm, second_norm_bias)
"""


class Layer(NamedTuple):
    """The inputs of a layer's attention, each of shape (heads, pieces, size).

    `mask[i, j]` says whether piece i sees piece j. Without a mask, every piece sees all.
    """

    queries: Floats
    keys: Floats
    mask: NDArray[np.bool_] | None = None


def can_run(config: Mapping[str, Any]) -> bool:
    return (
        config["model_type"] in _COUNTS_FROM_PADDING
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


class Forward:
    """Given a window's pieces, it gives their states after each of `layers`, and every layer's attention."""

    def __init__(self, weights: Path, config: Mapping[str, Any], layers: Sequence[int]) -> None:
        self._path, self._layers = weights, layers
        # The runtime's own count ignores a container's limits.
        self._threads = joblib.cpu_count(only_physical_cores=True)
        self._heads, self._epsilon = config["num_attention_heads"], config.get("layer_norm_eps", 1e-12)
        with safe_open(weights, "numpy") as file:
            self._names = {_usual_name(name): name for name in file.keys()}  # noqa: SIM118
        first = config.get("pad_token_id", 1) + 1 if _COUNTS_FROM_PADDING[config["model_type"]] else 0
        self._positions = (
            self._weights("embeddings.position_embeddings.weight")[first:]
            + self._weights("embeddings.token_type_embeddings.weight")[0]
        )
        self._embedding = self._session(_EMBEDDING, ["after"])
        self._sessions = [
            self._session(_QUERIES_AND_KEYS + _REST_OF_LAYER, ["queries", "keys", "after"], layer)
            if layer < max(layers)
            else self._session(_QUERIES_AND_KEYS, ["queries", "keys"], layer)
            for layer in range(config["num_hidden_layers"])
        ]

    def _weights(self, name: str) -> Floats:
        # While the file is open, all that was read of it stays in memory.
        with safe_open(self._path, "numpy") as file:
            return file.get_tensor(self._names[name]).astype(np.float32, copy=False)

    def _session(self, steps: str, outputs: list[str], layer: int = 0) -> onnxruntime.InferenceSession:
        model = parser.parse_model(
            '<ir_version: 9, opset_import: ["": 20, "com.microsoft": 1]> '
            f"layer (float[n, d] states) => ({', '.join(f'float[n, d] {each}' for each in outputs)}) "
            f"{{ {steps.format(heads=self._heads, epsilon=self._epsilon)} }}"
        )
        weights = {
            name: self._weights(f"{_NAMES[short].format(layer)}.{part}")
            for short in sorted(_NAMES.keys() & {name for node in model.graph.node for name in node.input})
            for name, part in ((short, "weight"), (f"{short}_bias", "bias"))
        }
        # A session keeps its model's bytes, so weights inside the model would be in memory twice.
        for name, values in weights.items():
            declared = model.graph.initializer.add(name=name, dims=values.shape, data_type=TensorProto.FLOAT)
            declared.data_location = TensorProto.EXTERNAL
            declared.external_data.add(key="location", value=name)
        options = onnxruntime.SessionOptions()
        given = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
        options.add_external_initializers(list(weights), given)
        options.intra_op_num_threads = self._threads
        # The layers take turns, so none may hold on to its working memory or keep the cores busy.
        options.enable_cpu_mem_arena = False
        options.add_session_config_entry("session.force_spinning_stop", "1")
        return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])

    def __call__(self, pieces: IntArray) -> tuple[Floats, list[Layer]]:
        with safe_open(self._path, "numpy") as file:
            table = file.get_slice(self._names["embeddings.word_embeddings.weight"])
            words = np.concatenate([table[piece : piece + 1] for piece in pieces.tolist()])
        states = self._embedding.run(None, {"states": words + self._positions[: len(pieces)]})
        attention = []
        for session in self._sessions:
            queries, keys, *after = session.run(None, {"states": states[-1]})
            states += after
            attention.append(Layer(self._by_head(queries), self._by_head(keys)))
        return np.hstack([states[layer] for layer in self._layers]), attention

    def _by_head(self, values: Floats) -> Floats:
        return values.reshape(len(values), self._heads, -1).swapaxes(0, 1)


def _usual_name(name: str) -> str:
    """A file may put the model's kind before each name, and older files name a norm's weights otherwise."""
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
