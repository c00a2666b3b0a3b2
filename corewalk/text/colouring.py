"""The colour that each mention gives its cluster, should it be a root. It lasts while weights move."""

from threading import Lock

from cachetools import LRUCache, cached

from corewalk.display.colours import CLUSTERS
from corewalk.text.bearers import naming
from corewalk.text.document import Document, group_by_label


@cached(LRUCache(128), key=lambda document: document.gold_digest, lock=Lock())
def colour_numbers(document: Document) -> list[int]:
    """As `Document.colour_numbers`, but the first names of the largest entities differ too.

    Those are the roots of the names-first graph.
    """
    numbers, meaning = list(document.colour_numbers), naming(document).meaning.tolist()
    groups = document.gold_groups or group_by_label(None if each < 0 else each for each in meaning)
    for rank, members in enumerate(sorted(groups, key=len, reverse=True)):
        name = next((member for member in members if meaning[member] >= 0), None)
        if name is not None and not document.has_gold:
            numbers[name] = rank % len(CLUSTERS)
        elif name is not None and name != members[0]:
            # Half way round from the cluster's first mention, which may be a root beside it.
            numbers[name] = (rank + len(CLUSTERS) // 2) % len(CLUSTERS)
    return numbers
