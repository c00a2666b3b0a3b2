"""Computed pair features, kept up to a number of bytes, so that moving a weight recomputes none."""

import threading
from collections.abc import Callable, Hashable

from cachetools import LRUCache, cached

from corewalk.core.pairs import PairFeatures

_MOST_BYTES = 400 * 2**20


def _size(pairs: PairFeatures) -> int:
    """Even a document without pairs takes room, and the newest must fit however large it is."""
    return min(pairs.nbytes + 4096, _MOST_BYTES)


@cached(LRUCache(_MOST_BYTES, _size), key=lambda key, compute: key, lock=threading.Lock())
def remembered(key: Hashable, compute: Callable[[], PairFeatures]) -> PairFeatures:
    return compute()


clear = remembered.cache_clear
