"""The colours of a document's clusters."""

from collections.abc import Iterable
from threading import Lock

from cachetools import LRUCache, cached

from corewalk.display.colours import CLUSTERS, share_out
from corewalk.english.analysis import analyse
from corewalk.text.document import Document, group_by_label


def colour_numbers(document: Document, roots: Iterable[int]) -> dict[int, int]:
    """An index into `CLUSTERS` for each root whose cluster has several mentions."""
    return share_out(roots, _preferred(document))


@cached(LRUCache(128), key=lambda document: document.gold_digest, lock=Lock())
def _preferred(document: Document) -> list[int]:
    """As `Document.preferred_colours`, but the largest entities' earliest names get different colours too.

    In the names-first graph, an entity's earliest name is its root.
    """
    numbers, meaning = list(document.preferred_colours), analyse(document).naming.meaning.tolist()
    groups = document.gold_groups or group_by_label(None if each < 0 else each for each in meaning)
    for rank, members in enumerate(sorted(groups, key=len, reverse=True)):
        name = next((member for member in members if meaning[member] >= 0), None)
        if name is not None and not document.has_gold:
            numbers[name] = rank % len(CLUSTERS)
        elif name is not None and name != members[0]:
            # The cluster's first mention may be a root too, so take a colour far from that mention's.
            numbers[name] = (rank + len(CLUSTERS) // 2) % len(CLUSTERS)
    return numbers
