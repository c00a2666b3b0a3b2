"""Computed pair features, kept up to a number of bytes, so that moving a weight recomputes none."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable

from corewalk.core.pairs import PairFeatures


class PairCache:
    """Forgets the least recently used first. The newest always stays, however large it is."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self.nbytes = 0
        self._held: OrderedDict[Hashable, tuple[PairFeatures, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], PairFeatures]) -> PairFeatures:
        with self._lock:
            if key in self._held:
                self._held.move_to_end(key)
                return self._held[key][0]
        # Outside the lock, so that one visitor's long document does not hold up another's slider.
        pairs = compute()
        with self._lock:
            if key not in self._held:
                # Even a document without pairs takes room, and must be forgotten in its turn.
                self._held[key] = pairs, pairs.nbytes + 4096
                self.nbytes += self._held[key][1]
            while self.nbytes > self.most_bytes and len(self._held) > 1:
                self.nbytes -= self._held.popitem(last=False)[1][1]
        return pairs

    def clear(self) -> None:
        with self._lock:
            self._held.clear()
            self.nbytes = 0


CACHE = PairCache(400 * 2**20)
