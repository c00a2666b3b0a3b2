"""Characters who are known by a description, a *byname*, such as "the stranger" or "my aunt"."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from corewalk.english import words as lists
from corewalk.english.grammar import Form
from corewalk.english.speeches import Gap

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

# "The girl" and "the father" mean another person in each scene.
_OF_ANYBODY = lists.listed("others", "general") | lists.KIN | lists.words("other latter former")
_FEWEST_USES, _FEWEST_TAGS = 8, 3
# A byname belongs to a named person who, by turn-taking, speaks this share of its speeches.
_OWNERS_SHARE = 0.2


class Byname(NamedTuple):
    """`owner` is the guessed entity of the named person whom it describes, or -1."""

    uses: list[int]
    owner: int


def find_bynames(analysis: "Analysis") -> list[Byname]:
    uses: dict[str, list[int]] = defaultdict(list)
    is_narrators = (analysis.possessors >= 0) & analysis.is_narrator[analysis.possessors] & ~analysis.is_name
    for mention in np.flatnonzero((analysis.forms == Form.DEFINITE) | is_narrators).tolist():
        if is_narrators[mention] or analysis.phrases[mention].head not in _OF_ANYBODY:
            uses[analysis.phrases[mention].text].append(mention)
    tagged = {speech.tag: number for number, speech in enumerate(analysis.speeches)}
    found = []
    for own in uses.values():
        speeches = [tagged[mention] for mention in own if mention in tagged]
        if len(own) >= _FEWEST_USES and len(speeches) >= _FEWEST_TAGS:
            found.append(Byname(own, _owner(analysis, analysis.phrases[own[0]].head, speeches)))
    return found


def _owner(analysis: "Analysis", head: str, speeches: list[int]) -> int:
    """Whoever has that title, as "Dr. Quill" for "the doctor", or takes its turns and seldom answers it."""
    stage, names, votes = analysis.stage, analysis.naming.names, Counter[int]()
    named = set(stage.entities[analysis.is_name].tolist())
    titled = {
        stage.entities[m] for m, name in enumerate(names) if name and name.title == lists.TITLES.get(head)
    }
    for number in speeches:
        for person, chance in zip(stage.people[number].tolist(), analysis.turns.speaker[number], strict=True):
            votes[person] += (person in named) * chance + (person in titled)
        for other in (number - 1, number + 1):
            if (
                0 <= other < len(analysis.speeches)
                and analysis.speeches[max(other, number)].gap == Gap.NOTHING
            ):
                tag = analysis.speeches[other].tag
                if tag >= 0 and analysis.is_name[tag]:
                    votes[stage.entities[tag]] -= 1
    owner, count = votes.most_common(1)[0]
    return int(owner) if count >= max(_OWNERS_SHARE * len(speeches), 2) else -1
