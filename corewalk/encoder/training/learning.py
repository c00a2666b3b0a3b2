"""What the heads and the finder share: standardised inputs, and the loop that trains them."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

from corewalk.core.progress import Listener, Progress
from corewalk.encoder.terms import Floats

Step = TypeVar("Step")

_DECAY = 0.1
# Use bfloat16 only on a processor that supports it natively; any other is many times slower with it.
IS_HALVED = torch.cpu.get_capabilities().get("avx512_bf16", False)


def arrays_of(network: nn.Module) -> dict[str, Floats]:
    return {name: values.numpy() for name, values in network.state_dict().items()}


class Standardised(nn.Module):
    """Scales each dimension, because a few of an encoder's are hundreds of times larger than the rest."""

    mean: Tensor
    spread: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))

    def fit(self, sample: Tensor) -> None:
        self.mean, self.spread = sample.float().mean(0), sample.float().std(0, correction=0).clamp(min=1e-2)

    def forward(self, vectors: Tensor) -> Tensor:
        return vectors.float().sub(self.mean).div_(self.spread)


def minimise(
    network: nn.Module,
    rate: float,
    steps: Sequence[Step],
    backward: Callable[[Step], None],
    progress: Listener | None,
    plain_weights: tuple[Tensor, float] | None = None,
) -> None:
    """AdamW, at a rate that rises and then falls. `plain_weights` are extra weights and their rate."""
    groups: list[dict] = [{"params": list(network.parameters()), "lr": rate, "weight_decay": _DECAY}]
    if plain_weights is not None:
        groups.append({"params": [plain_weights[0]], "lr": plain_weights[1], "weight_decay": 0})
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: min(10 * (done + 1) / len(steps), (1 - done / len(steps)) / 0.9, 1)
    )
    for done, step in enumerate(steps, 1):
        optimizer.zero_grad()
        backward(step)
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        Progress(progress).report(done / len(steps))
    network.eval()
