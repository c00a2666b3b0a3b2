"""The colours of a document's clusters."""

from collections.abc import Iterable
from threading import Lock

from cachetools import LRUCache, cached

from corewalk.display.colours import CLUSTERS, share_out
from corewalk.english.bearers import naming
from corewalk.text.document import Document, group_by_label


def colour_numbers(document: Document, roots: Iterable[int]) -> dict[int, int]:
    """A place in `CLUSTERS` for each of these roots that has several mentions."""
    return share_out(roots, _preferred(document))


@cached(LRUCache(128), key=lambda document: document.gold_digest, lock=Lock())
def _preferred(document: Document) -> list[int]:
    """As `Document.preferred_colours`, but the first names of the largest entities differ too.

    Those are the roots of the names-first graph.
    """
    numbers, meaning = list(document.preferred_colours), naming(document).meaning.tolist()
    groups = document.gold_groups or group_by_label(None if each < 0 else each for each in meaning)
    for rank, members in enumerate(sorted(groups, key=len, reverse=True)):
        name = next((member for member in members if meaning[member] >= 0), None)
        if name is not None and not document.has_gold:
            numbers[name] = rank % len(CLUSTERS)
        elif name is not None and name != members[0]:
            # Half way round from the cluster's first mention, which may be a root beside it.
            numbers[name] = (rank + len(CLUSTERS) // 2) % len(CLUSTERS)
    return numbers
