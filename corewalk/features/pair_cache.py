"""Computed pair features, kept up to a number of bytes, so that moving a weight recomputes none."""

import threading
from collections.abc import Callable, Container, Hashable

from cachetools import LRUCache, cached

from corewalk.core.pairs import PairFeatures

_MOST_BYTES = 400 * 2**20


def _size(pairs: PairFeatures) -> int:
    """An entry with no pairs still takes room. The size is capped so that the newest entry always fits."""
    return min(pairs.nbytes + 4096, _MOST_BYTES)


_kept: LRUCache[tuple[Hashable, ...], PairFeatures] = LRUCache(_MOST_BYTES, _size)
_lock = threading.Lock()


@cached(_kept, key=lambda key, compute: key, lock=_lock)
def remembered(key: tuple[Hashable, ...], compute: Callable[[], PairFeatures]) -> PairFeatures:
    """A key begins with its document's digest."""
    return compute()


def keep_only(digests: Container[Hashable]) -> None:
    with _lock:
        for key in [key for key in _kept if key[0] not in digests]:
            del _kept[key]


clear = remembered.cache_clear
