"""How likely two named entities are to be one. It is looser than `bearers`, as a person decides."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

from corewalk.text import name_lists
from corewalk.text.bearers import Naming, same_given_name, titles_agree
from corewalk.text.name_evidence import Form
from corewalk.text.names import Name, is_given_name
from corewalk.text.word_lists import Gender

_MOST_FORMS = 6
_SHORTEST_STEM = 3


class Kinship:
    """`groups` are the entities' mentions."""

    def __init__(self, named: Naming, groups: Sequence[Sequence[int]]) -> None:
        self._evidence = named.evidence
        self._names = [Counter(name for m in group if (name := named.names[m])) for group in groups]
        self._meanings = [{named.meaning[m] for m in group} - {-1} for group in groups]
        self._genders = [self._gender(names) for names in self._names]

    def _gender(self, names: Counter[Name]) -> Gender:
        known = (self._evidence.gender(Form.of(name)) for name, _ in names.most_common())
        return next(filter(None, known), Gender.UNKNOWN)

    def between(self, one: int, other: int) -> tuple[float, str]:
        """A strength from 0 to 1, and its reason."""
        if len({self._genders[one], self._genders[other]} - {Gender.UNKNOWN}) > 1:
            return 0, ""
        first, second = (
            [name for name, _ in self._names[each].most_common(_MOST_FORMS)] for each in (one, other)
        )
        if self._evidence.are_apart(Form.of(second[0]), [Form.of(name) for name in first]):
            return 0, ""
        if not self._meanings[one].isdisjoint(self._meanings[other]):
            return 1, f"“{first[0].written}” and “{second[0].written}” are forms of one name"
        titles = [{name.title for name in names} for names in (first, second)]
        clash = not all(titles_agree(a, b, True) for a, b in product(*titles))
        if any({"mrs", "miss"} <= {a, b} for a, b in product(*titles)):
            return 0, ""
        best: tuple[float, str] = 0, ""
        for a, b in product(first, second):
            both = f"“{a.written}” and “{b.written}”"
            are_given = all(
                len(n.words) > 1 or not n.title or n.title in name_lists.BEFORE_GIVEN_NAMES for n in (a, b)
            )
            if len(a.words) > 1 and len(b.words) > 1 and a.words[-1] != b.words[-1]:
                continue
            if are_given and a.words[0] != b.words[0] and _may_be_short_for(a.words[0], b.words[0]):
                best = max(best, (0.7, f"{both} may be a name and its nickname"))
            elif min(len(a.words), len(b.words)) == 1 and not set(a.words).isdisjoint(b.words):
                best = max(best, (0.6, f"{both} share a name"))
        return best[0] / (3 if clash else 1), best[1]


def _may_be_short_for(one: str, other: str) -> bool:
    """A known nickname, or one made in the usual way: "Trot" for "Trotwood", "Steerie" for "Steerforth"."""
    short, long = sorted((one, other), key=len)
    stem = short.removesuffix("ie").removesuffix("y")
    is_cut = len(stem) >= _SHORTEST_STEM and long.startswith(stem) and not is_given_name(short)
    return len(short) > 1 and (same_given_name(one, other, True) or (is_cut and not long.endswith("s")))
