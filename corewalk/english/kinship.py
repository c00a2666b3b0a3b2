"""How likely two entities are to be one, by their words.

This only suggests merges for a person to judge, so it is looser than `bearers.py`, whose rules it shares.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import product

from corewalk.english import words as lists
from corewalk.english.analysis import Analysis
from corewalk.english.bearers import same_given_name, titles_agree
from corewalk.english.name_evidence import HABITUAL, Form
from corewalk.english.names import Name, is_given_name
from corewalk.english.narrator import is_narrator
from corewalk.english.pronouns import Gender

_MOST_FORMS = 6
_SHORTEST_STEM = 3
_ELDERS = lists.NOBLE_TITLES | {"mrs", "aunt", "uncle"}
_MOSTLY = 0.7


class Character:
    """What an entity's mentions tell about it. `names` has its commonest names, in order."""

    def __init__(self, analysis: Analysis, members: Sequence[int]) -> None:
        named = analysis.naming
        self._evidence = named.evidence
        counts = Counter(name for member in members if (name := named.names[member]))
        self.names = [name for name, _ in counts.most_common(_MOST_FORMS)]
        self._forms = list(dict.fromkeys(map(Form.of, self.names)))
        self._meaning = next((named.meaning[m] for m in members if named.names[m] in self.names[:1]), -1)
        self.is_narrator = is_narrator(analysis, members)
        genders = Counter(named.genders[list(members)].tolist())
        genders.update(analysis.phrases[member].gender for member in members if analysis.is_pronoun[member])
        del genders[Gender.UNKNOWN]
        self._gender = max(genders, key=genders.__getitem__, default=Gender.UNKNOWN)

    @property
    def is_only_called(self) -> bool:
        """Whether its names are called out and hardly ever narrated, as a narrator's are."""
        uses = sum(self._evidence.counts[form] for form in self._forms)
        return uses >= HABITUAL and sum(map(self._evidence.calls, self._forms)) >= _MOSTLY * uses

    def has_gender_of(self, other: "Character") -> bool:
        return self._gender == other._gender or Gender.UNKNOWN in (self._gender, other._gender)

    def kinship(self, other: "Character") -> tuple[float, str]:
        """How likely two named entities are to be one, from 0 to 1, and the reason."""
        one, two = self.names[0], other.names[0]
        if self._meaning == other._meaning:
            return 1, f"“{one.written}” and “{two.written}” are forms of one name"
        # "Lady Lucas" is the mother of "Charlotte Lucas", but "Master Davy" may grow into "Mr. Copperfield".
        own, others = ("mr" if name.title == "master" else name.title for name in (one, two))
        if own != others and (own in _ELDERS or others in _ELDERS or not titles_agree(own, others, True)):
            return 0, ""
        # Whoever keeps writing both "Mr. Knightley" and "Mr. John Knightley" means two men.
        is_habit = min(self._evidence.counts[Form.of(name)] for name in (one, two)) >= HABITUAL
        if one.title == two.title != "" and is_habit:
            return 0, ""
        if self._evidence.are_apart(Form.of(two), self._forms):
            return 0, ""
        best: tuple[float, str] = 0, ""
        for a, b in product(self.names, other.names):
            both = f"“{a.written}” and “{b.written}”"
            is_short_for = _may_be_short_for(a, b)
            if len(a.words) > 1 and len(b.words) > 1:
                if a.words[-1] == b.words[-1] and not (is_short_for or a.words[0][0] == b.words[0][0]):
                    return 0, ""
            elif is_short_for:
                best = max(best, (0.7, f"{both} may be a name and its nickname"))
            elif not set(a.words).isdisjoint(b.words):
                best = max(best, (0.6, f"{both} share a name"))
        return best


def _may_be_short_for(one: Name, other: Name) -> bool:
    """A known nickname, or one that is cut in the usual way: "Trot" for "Trotwood"."""
    if not all(len(n.words) > 1 or n.title in ("", *lists.BEFORE_GIVEN_NAMES) for n in (one, other)):
        return False
    short, long = sorted((one.words[0], other.words[0]), key=len)
    stem = short.removesuffix("ie").removesuffix("y")
    is_cut = len(stem) >= _SHORTEST_STEM and long.startswith(stem) and not is_given_name(short)
    return (
        len(short) > 1
        and short != long
        and (same_given_name(short, long, True) or (is_cut and long[-1] != "s"))
    )
