"""What the text view draws: the words, and each mention in its cluster's colour."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any

from corewalk.display.colours import CLUSTER_FILLS
from corewalk.models.colouring import colour_numbers
from corewalk.text.document import Document

# A longer document is shown this many mentions at a time, around the selected one.
PAGE = 800
# The parts of the data that depend only on which words are shown.
WORDS = ("tokens", "breaks", "gaps", "spans", "unread")
# A line this long that ends within a sentence shows that the text was hard-wrapped.
_WRAPPED_LINE = 55


def text_data(
    document: Document,
    roots: Sequence[int],
    *,
    selected: int | None = None,
    marks: Mapping[int, str] | None = None,
    notes: Mapping[int, str] | None = None,
    name_of: Callable[[int], str] | None = None,
    tag_of: Callable[[int], str] | None = None,
    is_draft: bool = False,
) -> dict[str, Any]:
    """The data of text.js, which emits {"mention": number}.

    Args:
        roots: for each mention, the root whose colour and number it takes; -1 for no cluster.
        marks: outlines, each "selected", "reward", "good", "bad" or "rival".
        notes: a few words shown after a mention.
        name_of: what the cluster with a root is called, for the tooltips.
        tag_of: what to write after a mention, in place of its root's number.
        is_draft: the view says that more roots will follow, and soon emits {"finish": true}.
    """
    size = len(document.mentions)
    begin = (selected or 0) // PAGE * PAGE
    end = min(begin + PAGE, size)
    spans = document.mentions[begin:end]
    first = spans[0][0] if begin else 0
    last = len(document.tokens)
    if end < size:
        last = max(document.mentions[end][0], *(span[1] + 1 for span in spans))
    sizes, numbers = Counter(roots), colour_numbers(document, roots)
    # Most clusters are one mention, whose name would only repeat its words.
    named = {root for root in roots[begin:end] if root >= 0 and sizes[root] > 1}
    ends = accumulate(len(sentence) for sentence in document.sentences)
    breaks = [place - first for place in ends if first < place < last]
    gaps = _gaps(document, first, last, breaks) if document.keeps_original_text else None
    data = {
        "key": f"{document.digest}:{begin}:{hash(document.text)}",
        "tokens": document.tokens[first:last],
        "breaks": breaks,
        "gaps": gaps,
        "spans": [(start - first, stop - first) for start, stop in spans],
        "begin": begin,
        "total": size,
        "roots": list(roots[begin:end]),
        "alone": [root for root in roots[begin:end] if sizes[root] == 1],
        "fills": CLUSTER_FILLS,
        "colours": [numbers.get(root) for root in roots[begin:end]],
        "names": {str(root): name_of(root) for root in named} if name_of else {},
        "tags": tag_of and list(map(tag_of, range(begin, end))),
        "selected": selected,
        "draft": is_draft,
        "marks": {str(mention): mark for mention, mark in (marks or {}).items()},
        "notes": {str(mention): note for mention, note in (notes or {}).items()},
    }
    return data | _as_given(document, first, last, gaps) if gaps and document.original_offsets else data


def _as_given(document: Document, first: int, last: int, gaps: list[str]) -> dict[str, Any]:
    """The tokens as the text spells them, and what reading passed over before each and after the last."""
    text, offsets = document.text, document.token_offsets
    edges = [0, *chain.from_iterable(offsets[first:last]), len(text)]
    between = {place: text[edges[2 * place] : edges[2 * place + 1]] for place in range(last - first + 1)}
    return {
        "tokens": [text[start:end] for start, end in offsets[first:last]],
        "unread": {
            str(place): gap.replace("\n", " ") if gaps[place : place + 1] == [" "] else gap
            for place, gap in between.items()
            if gap.strip() and (place or not first) and (place < last - first or last == len(offsets))
        },
    }


def _gaps(document: Document, first: int, last: int, breaks: Sequence[int]) -> list[str]:
    """What stands before each token: nothing, a space, a line break, or "¶" where a paragraph begins."""
    text, offsets = document.text, document.token_offsets[first:last]
    gaps, long_lines = [""], []
    for (_, end), (start, _) in pairwise(offsets):
        lines = text.count("\n", end, start)
        if lines == 1 and "\n" not in text[max(end - _WRAPPED_LINE, 0) : end] and end >= _WRAPPED_LINE:
            long_lines.append(len(gaps))
        gaps.append("¶" if lines > 1 else "\n" if lines else " " if start > end else "")
    if not set(long_lines) <= set(breaks):
        for place in long_lines:
            gaps[place] = " "
    return gaps
