"""The penalty (l2/2)·‖w − w₀‖², which training takes off every objective. The notes have none."""

from dataclasses import dataclass

import numpy as np

from corewalk.core.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class Penalty:
    """`centre` is w₀: the weights of the model that training starts from. None stands for zeros.

    A `stiffness` H adds ½(w − w₀)ᵀH(w − w₀), which holds the weights more firmly in some directions.
    """

    l2: float
    centre: FloatArray | None = None
    stiffness: FloatArray | None = None

    def offset(self, weights: FloatArray) -> FloatArray:
        return weights if self.centre is None else weights - self.centre

    def value(self, weights: FloatArray) -> float:
        return 0.5 * float(np.dot(self.offset(weights), self.gradient(weights)))

    def gradient(self, weights: FloatArray) -> FloatArray:
        offset = self.offset(weights)
        return self.l2 * offset if self.stiffness is None else self.l2 * offset + self.stiffness @ offset

    def hessian(self, size: int) -> FloatArray:
        return self.l2 * np.eye(size) + (0 if self.stiffness is None else self.stiffness)
