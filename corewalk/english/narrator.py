"""The narrator of a story that is told in the first person, and the names by which others call them."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from corewalk.core.arrays import BoolArray
from corewalk.english.grammar import Form
from corewalk.english.speeches import Gap, Hint

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

# An entity is the narrator if this share of its mentions are "I", even though somebody calls it "sir".
_NARRATOR_SHARE = 0.8
# A narrator hardly ever narrates their own name, or calls it.
_RARELY = 0.2
# Somebody who is mostly spoken of, and is called now and then, is not the narrator.
_LEAST_CALLED = 0.4
# A second name, such as a nickname, must be called this often.
_ANOTHER_NAME = 5
# Many of a narrator's speeches have no tag, so only this share of the calls need be next to one that has.
_LEAST_ANSWERED = 0.1


def find_own_mentions(analysis: "Analysis") -> BoolArray:
    """Each "I", "me" and "my" outside the quotations, unless the file says who speaks it."""
    labels = analysis.listed_speakers
    is_unlisted = np.array([not (labels and labels[first]) for first, _ in analysis.spans], dtype=bool)
    return (analysis.forms == Form.I) & (analysis.quotation < 0) & is_unlisted


def find_names(analysis: "Analysis") -> BoolArray:
    """The names that are called in the speeches next to the narrator's, and are not narrated."""
    speeches, meaning = analysis.speeches, analysis.naming.meaning
    is_own = [speech.tag >= 0 and bool(analysis.is_narrator[speech.tag]) for speech in speeches]
    to_narrator, by_narrator, calls = Counter[int](), Counter[int](), Counter[int]()
    for number, speech in enumerate(speeches):
        called = {meaning[mention] for mention, hint in speech.hints if hint == Hint.CALLED} - {-1}
        calls.update(called)
        if is_own[number]:
            by_narrator.update(called)
        elif any(
            is_own[other] and speeches[max(other, number)].gap != Gap.MUCH_NARRATION
            for other in (number - 1, number + 1)
            if 0 <= other < len(speeches)
        ):
            to_narrator.update(called)
    narrated, uses = Counter(meaning[analysis.quotation < 0].tolist()), Counter(meaning.tolist())
    fitting = [
        (name, count)
        for name, count in to_narrator.most_common()
        if narrated[name] + by_narrator[name] <= _RARELY * calls[name]
        and count >= _LEAST_ANSWERED * calls[name]
        and calls[name] >= _LEAST_CALLED * uses[name]
    ]
    return np.isin(meaning, [name for name, count in fitting if count >= min(fitting[0][1], _ANOTHER_NAME)])


def is_narrator(analysis: "Analysis", members: Sequence[int]) -> bool:
    """Whether the entity with these mentions is known almost only as "I"."""
    return bool((analysis.forms[list(members)] == Form.I).mean() > _NARRATOR_SHARE)
