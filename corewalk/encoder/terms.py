"""What the heads give the features."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# The digest and the number of words of each training text, in the order of their division among the heads.
Texts = tuple[tuple[str, int], ...]
Floats = NDArray[np.float32]


class Terms(NamedTuple):
    """What the heads make of a document, with a row for each mention.

    For a mention i and an earlier j, the fit is `as_later[i] @ as_earlier[j]`, and the attention's term is
    `attention[i, i - j - 1]`, or 0 past that row's end.
    """

    as_later: Floats
    as_earlier: Floats
    refers_back: Floats
    prominence: Floats
    attention: Floats
