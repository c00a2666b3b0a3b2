"""What settles a short everyday text: the latest subject, another word for a thing, and who is called."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from corewalk.core.arrays import BoolArray, IntArray
from corewalk.english import words as lists
from corewalk.english.grammar import Form, Role
from corewalk.english.sorts import FITS, Sort
from corewalk.english.speeches import Gap

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

_LOOK_BACK, _SENTENCES_BACK = 25, 3
_PEOPLE = (Sort.MAN, Sort.WOMAN, Sort.PERSON, Sort.DOER)
_UNORGANISED = lists.words("family couple pair crowd audience public police staff")
ORGANISATIONS = (lists.GROUPS - _UNORGANISED) | lists.listed("people", "businesses")
OCCUPATIONS = (lists.PEOPLE - lists.KIN) | lists.listed("people", "public figures")
_NAMED_PLACES = lists.listed("others", "named places")
# For a general word, the more exact words that it may stand for.
_KINDS = {general: exact for names, exact in lists.table("kinds").items() for general in names.split()}
_ANIMALS = lists.listed("kinds", "bird", "insect", "dog", "fish", "animal creature beast pet")
_KINDS |= dict.fromkeys(("animal", "creature", "beast", "pet"), _ANIMALS)
_SETS_OFF = lists.words(", . ! ? ; : -- — hi hello hey dear thanks") | {""}


def find_latest_subjects(analysis: "Analysis") -> IntArray:
    """For "he", "she", "it" or "they": the last subject that fits, within two sentences, or -1."""
    forms, sorts, sentences = analysis.forms, analysis.sorts.tolist(), analysis.sentence.tolist()
    subjects = np.flatnonzero((analysis.roles == Role.SUBJECT) & (forms > Form.YOU))
    voices, fits = analysis.voices.tolist(), FITS.tolist()
    found = np.full(analysis.size, -1, dtype=np.int32)
    for mention in np.flatnonzero((forms >= Form.HE) & (forms <= Form.THEY)).tolist():
        for earlier in subjects[: np.searchsorted(subjects, mention)][:-_LOOK_BACK:-1].tolist():
            if sentences[earlier] < sentences[mention] - 1:
                break
            if fits[sorts[mention]][sorts[earlier]] and voices[earlier] == voices[mention]:
                found[mention] = earlier
                break
    return found


def find_described(analysis: "Analysis") -> IntArray:
    """For the first use of a phrase such as "the company", the nearby mention that it describes, or -1."""
    sorts, roles, sentences = analysis.sorts.tolist(), analysis.roles.tolist(), analysis.sentence.tolist()
    is_first = (analysis.forms == Form.DEFINITE) & (analysis.earlier_with_head == 0)
    ends_at_head = [phrase.head_place for phrase in analysis.phrases] == analysis.end - analysis.start
    found, around = np.full(analysis.size, -1, dtype=np.int32), analysis.parents
    # In `"No," said Ada.` and then `"Yes," said the queen.`, the queen is somebody else.
    exchanges = {
        (one.tag, other.tag) for one, other in pairwise(analysis.speeches) if other.gap == Gap.NOTHING
    }
    for mention in np.flatnonzero(is_first & ends_at_head & (analysis.end - analysis.start <= 2)).tolist():
        fitting = [
            earlier
            for earlier in range(mention - 1, max(mention - _LOOK_BACK, 0) - 1, -1)
            if sentences[earlier] >= sentences[mention] - _SENTENCES_BACK
            and around[mention] != earlier
            and (earlier, mention) not in exchanges
            and _can_describe(analysis, mention, earlier, sorts)
        ]
        found[mention] = min(fitting, key=lambda earlier: roles[earlier] != Role.SUBJECT, default=-1)
    return found


def _can_describe(analysis: "Analysis", mention: int, earlier: int, sorts: list[int]) -> bool:
    head, other, its_sort = analysis.phrases[mention].head, analysis.phrases[earlier], sorts[earlier]
    if not analysis.is_name[earlier]:
        return other.head in _KINDS.get(head, ())
    is_subject = analysis.roles[earlier] == Role.SUBJECT
    if head in ORGANISATIONS:
        # A name that speaks or acts is taken for a person or, as "Liverpool", for a place.
        acts = is_subject and its_sort in (Sort.PERSON, Sort.PLACE) and not other.title
        is_one = its_sort in (Sort.UNKNOWN, Sort.GROUP, Sort.THING) or other.head in ORGANISATIONS
        return (is_one or acts) and other.head.removesuffix("s") not in ORGANISATIONS - {other.head}
    if analysis.sentence[earlier] == analysis.sentence[mention]:
        return False
    if head in OCCUPATIONS:
        is_unlisted = its_sort == Sort.UNKNOWN and (is_subject or len(other.name_words) > 1)
        return is_unlisted or (its_sort in _PEOPLE and bool(FITS[sorts[mention], its_sort]))
    return head in _NAMED_PLACES and its_sort in (Sort.PLACE, Sort.UNKNOWN)


def find_called(analysis: "Analysis") -> BoolArray:
    """The names that are called without a quotation, as in "Marta, would you" and "thank you, Marta"."""
    set_off_before = analysis.each_word(_SETS_OFF.__contains__)[analysis.start - 1] > 0
    set_off_after = analysis.each_word((_SETS_OFF - {":"}).__contains__)[analysis.end + 1] > 0
    has_you = np.isin(analysis.sentence, analysis.sentence[analysis.forms == Form.YOU])
    is_outermost = np.array(analysis.parents, dtype=int) < 0
    return (
        analysis.is_name & (analysis.opens_sentence | set_off_before) & set_off_after & has_you & is_outermost
    )
