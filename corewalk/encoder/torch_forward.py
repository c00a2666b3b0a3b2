"""The forward pass in torch: on a GPU, or for an encoder whose layers are not BERT's."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from corewalk.core.arrays import IntArray
from corewalk.encoder.forward import Layer
from corewalk.encoder.terms import Floats

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
# Hold this while using DEVICE. On Apple silicon, using the GPU from two threads can abort the process.
_DEVICE_LOCK = threading.Lock()


def _recording_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Any,
    *,
    recorded: list[Layer],
    **settings: Any,
) -> Any:
    """The fast kernel never forms attention weights, so record its queries and keys to compute a few."""
    sees = None if mask is None else mask[0, 0].cpu().numpy()
    recorded.append(Layer(query[0].cpu().numpy(), key[0].cpu().numpy(), sees))
    return transformers.AttentionInterface()["sdpa"](module, query, key, value, mask, **settings)


transformers.AttentionInterface.register("corewalk", _recording_attention)
# Without this a model gets no mask, though ModernBERT's layers see only the pieces nearby.
transformers.AttentionMaskInterface.register("corewalk", transformers.AttentionMaskInterface()["sdpa"])


def loaded(kind: str, folder: Path, **settings: Any) -> Any:
    """`kind` names one of transformers' classes, such as "AutoConfig"."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return getattr(transformers, kind).from_pretrained(
        folder, local_files_only=True, trust_remote_code=False, **settings
    )


class TorchForward:
    """It is called as `Forward` is."""

    def __init__(self, folder: Path, layers: Sequence[int]) -> None:
        model = loaded(
            "AutoModel", folder, use_safetensors=True, attn_implementation="corewalk", dtype=torch.float32
        )
        with _DEVICE_LOCK:
            self._model, self._layers = model.to(DEVICE).eval(), layers

    @torch.inference_mode()
    def __call__(self, pieces: IntArray) -> tuple[Floats, list[Layer]]:
        recorded: list[Layer] = []
        with _DEVICE_LOCK:
            batch = torch.tensor(pieces[None], device=DEVICE)
            found = self._model(batch, output_hidden_states=True, recorded=recorded)
            vectors = torch.cat([found.hidden_states[layer][0].cpu() for layer in self._layers], -1)
            del batch, found
        return vectors.numpy(), recorded
