"""A quotation as one more mention, whose walk ends at its speaker.

Its walker first moves to a mention j with probability q_j, and then walks as any other does. So it ends at
the root r with probability Σ_j q_j P[j,r]. No mention moves to a quotation, so P itself is unchanged.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypedDict

import numpy as np
from propcache.api import cached_property

from corewalk.core.walk.roots import absorb
from corewalk.english.analysis import Analysis, analyse
from corewalk.english.grammar import Form
from corewalk.english.speeches import Hint
from corewalk.english.stage import FACTS
from corewalk.english.turn_taking import shipped_weights
from corewalk.formats.stored.schemas import Correction

if TYPE_CHECKING:
    from corewalk.models.resolution import Resolution

# A root can be the speaker if at least this much of the first move goes to its entity.
_LEAST_SHARE = 0.1
_COLUMNS_AT_ONCE = 100


class Quotation(TypedDict):
    """`start` and `end` are offsets in the document's `text`. `speaker` is a place in `entities`, or None."""

    start: int
    end: int
    speaker: int | None
    probability: float


class Ending(NamedTuple):
    """The root where a quotation's walk most likely ends. None stands for somebody who is not mentioned."""

    root: int | None
    probability: float


class Reasons(NamedTuple):
    """Why turn-taking gives one person a speech. `mention` is a mention of that person, or -1 for nobody."""

    mention: int
    probability: float
    weights: dict[str, float]


@dataclass(frozen=True, eq=False)
class QuotationWalks:
    """Quotations are numbered from 0 in text order."""

    resolution: "Resolution"

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.resolution.document)

    @cached_property
    def corrected(self) -> dict[int, int]:
        """The mention to which each corrected quotation moves for certain."""
        found, made = dict[int, int](), self.resolution.corrections
        for place, each in enumerate(made):
            if each.quotation is not None and (number := quotation_at(self.analysis, each.quotation)) >= 0:
                found |= dict.fromkeys(_together_with(self.analysis, number, made[:place]), each.groups[0][0])
        return found

    def offsets(self, number: int) -> tuple[int, int]:
        (first, last), offsets = self.analysis.quotation_spans[number], self.resolution.document.token_offsets
        return offsets[first][0], offsets[last][1]

    def first_move(self, number: int, to_hearer: bool = False) -> dict[int, float]:
        """q_j by mention. Whatever is lacking from 1 goes to somebody who is not mentioned nearby.

        The walker moves to the speech's own "I" or to its tag, so that the speaker agrees with them. If the
        tag is a name, or there is neither, it moves to the people at hand by their chances in turn-taking.
        """
        analysis, place = self.analysis, self.analysis.speech_of_quotation[number]
        speech = analysis.speeches[place]
        if to_hearer:
            own = mentions_in(analysis, speech.quotations, Form.YOU)
        elif number in self.corrected:
            own = [self.corrected[number]]
        else:
            tags = [speech.tag] if (speech.tag, Hint.TAG) in speech.hints else []
            is_named = any(analysis.is_name[tags])
            own = [] if is_named else mentions_in(analysis, speech.quotations, Form.I) or tags
        if own:
            return {own[0]: 1.0}
        chances = (analysis.turns.hearer if to_hearer else analysis.turns.speaker)[place].tolist()
        return {j: q for j, q in zip(analysis.stage.mentions[place].tolist(), chances, strict=True) if j >= 0}

    def endings(self, numbers: Iterable[int], to_hearer: bool = False) -> list[Ending]:
        """The speaker, or the hearer, of each of these quotations."""
        moves = [self.first_move(number, to_hearer) for number in numbers]
        roots, asking = self.resolution.roots, dict[int, list[int]]()
        found = [Ending(None, max(1 - sum(move.values()), 0.0)) for move in moves]
        for place, move in enumerate(moves):
            shares: dict[int, float] = defaultdict(float)
            for mention, chance in move.items():
                shares[roots[mention]] += chance
            for root, share in shares.items():
                if share >= max(_LEAST_SHARE, found[place].probability):
                    asking.setdefault(root, []).append(place)
        wanted, walk = sorted(asking), self.resolution.walk
        for begin in range(0, len(wanted), _COLUMNS_AT_ONCE):
            some = wanted[begin : begin + _COLUMNS_AT_ONCE]
            for root, column in zip(some, absorb(walk, np.arange(walk.size)[:, None] == some).T, strict=True):
                for place in asking[root]:
                    chance = min(float(sum(q * column[j] for j, q in moves[place].items())), 1.0)
                    if found[place].root is None or chance > found[place].probability:
                        found[place] = Ending(root, chance)
        return found

    @cached_property
    def speakers(self) -> list[Ending]:
        return self.endings(range(len(self.analysis.quotation_spans)))

    @cached_property
    def hearers(self) -> list[Ending]:
        """One for each speech."""
        return self.endings((speech.quotations[0] for speech in self.analysis.speeches), to_hearer=True)

    def listed(self, roots: Sequence[int]) -> list[Quotation]:
        """Every quotation, with its speaker as a place in `roots`, or None if it is not among them."""
        places: dict[int | None, int] = {root: place for place, root in enumerate(roots)}
        offsets = map(self.offsets, range(len(self.speakers)))
        return [
            Quotation(start=start, end=end, speaker=places.get(root), probability=chance)
            for (start, end), (root, chance) in zip(offsets, self.speakers, strict=True)
        ]

    def reasons(self, number: int) -> list[Reasons]:
        """The people at hand, the likeliest first, with the weights of the facts that hold of each."""
        stage, place = self.analysis.stage, self.analysis.speech_of_quotation[number]
        chances, weights = self.analysis.turns.speaker[place], shipped_weights().speaker
        return [
            Reasons(
                int(stage.mentions[place, person]),
                float(chances[person]),
                {FACTS[k]: float(weights[k]) for k in np.flatnonzero(stage.facts[place, person])},
            )
            for person in np.argsort(-chances, kind="stable")
            if chances[person] > 0
        ]


def mentions_in(analysis: Analysis, quotations: Iterable[int], form: Form) -> list[int]:
    """The mentions of this form in these quotations."""
    found = []
    for first, last in map(analysis.quotation_spans.__getitem__, quotations):
        begin, end = analysis.start.searchsorted(np.array([first, last + 1], analysis.start.dtype)).tolist()
        found += (begin + np.flatnonzero(analysis.forms[begin:end] == form)).tolist()
    return found


def quotation_at(analysis: Analysis, token: int) -> int:
    """The number of the quotation that holds this token, or -1."""
    return int(analysis.quotation_of_token[token])


def following_the_speaker(analysis: Analysis, number: int, before: Sequence[Correction]) -> list[int]:
    """The mentions that a correction of this quotation's speaker carries with it."""
    if number < 0:
        return []
    speech, numbers = (
        analysis.speeches[analysis.speech_of_quotation[number]],
        _together_with(analysis, number, before),
    )
    has_pronoun = (speech.tag, Hint.TAG) in speech.hints and analysis.forms[speech.tag] in (Form.HE, Form.SHE)
    tags = [speech.tag] if has_pronoun and numbers == speech.quotations else []
    return [*mentions_in(analysis, numbers, Form.I), *tags]


def _together_with(analysis: Analysis, number: int, before: Sequence[Correction]) -> list[int]:
    """A correction applies to a whole speech, except for quotations that were given a speaker `before`."""
    named = {quotation_at(analysis, each.quotation) for each in before if each.quotation is not None}
    speech = analysis.speeches[analysis.speech_of_quotation[number]]
    return [each for each in speech.quotations if each == number or each not in named]
