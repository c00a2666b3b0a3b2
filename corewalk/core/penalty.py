"""The penalty (l2/2)·‖w − w₀‖², which training takes off every objective. The notes have none."""

from dataclasses import dataclass

import numpy as np

from corewalk.core.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class Penalty:
    """`centre` is w₀: the weights of the model that training starts from. None stands for zeros."""

    l2: float
    centre: FloatArray | None = None

    def offset(self, weights: FloatArray) -> FloatArray:
        return weights if self.centre is None else weights - self.centre

    def value(self, weights: FloatArray) -> float:
        offset = self.offset(weights)
        return 0.5 * self.l2 * float(np.dot(offset, offset))

    def gradient(self, weights: FloatArray) -> FloatArray:
        return self.l2 * self.offset(weights)
