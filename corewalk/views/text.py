"""What the text view draws: the words, and each mention in its cluster's colour."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from corewalk.display.colours import CLUSTER_FILLS
from corewalk.text.document import Document

# A longer document is shown this many mentions at a time, around the selected one.
PAGE = 800


def text_data(
    document: Document,
    roots: Sequence[int],
    *,
    selected: int | None = None,
    marks: Mapping[int, str] | None = None,
    notes: Mapping[int, str] | None = None,
    name_of: Callable[[int], str] | None = None,
    tag_of: Callable[[int], str] | None = None,
) -> dict[str, Any]:
    """The data of text.js, which emits {"mention": number}.

    Args:
        roots: for each mention, the root whose colour and number it takes; -1 for no cluster.
        marks: outlines, each "selected", "reward", "good", "bad" or "rival".
        notes: a few words shown after a mention.
        name_of: what the cluster with a root is called, for the tooltips.
        tag_of: what to write after a mention, in place of its root's number.
    """
    size = len(document.mentions)
    begin = (selected or 0) // PAGE * PAGE
    end = min(begin + PAGE, size)
    spans = document.mentions[begin:end]
    first = spans[0][0] if begin else 0
    last = len(document.tokens)
    if end < size:
        last = max(document.mentions[end][0], *(span[1] + 1 for span in spans))
    sizes, numbers = Counter(roots), document.colour_numbers
    breaks = accumulate(len(sentence) for sentence in document.sentences)
    return {
        "key": f"{document.digest}:{begin}",
        "tokens": document.tokens[first:last],
        "breaks": [place - first for place in breaks if first < place < last],
        "spans": [(start - first, stop - first) for start, stop in spans],
        "begin": begin,
        "total": size,
        "roots": list(roots[begin:end]),
        "alone": [root for root in roots[begin:end] if sizes[root] == 1],
        "fills": CLUSTER_FILLS,
        "colours": [numbers[root] for root in roots[begin:end]],
        "names": {str(root): name_of(root) for root in set(roots[begin:end]) - {-1}} if name_of else {},
        "tags": tag_of and list(map(tag_of, range(begin, end))),
        "selected": selected,
        "marks": {str(mention): mark for mention, mark in (marks or {}).items()},
        "notes": {str(mention): note for mention, note in (notes or {}).items()},
    }
