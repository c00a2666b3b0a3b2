"""A mention's form and its role in the sentence, judged from its words and its neighbours."""

from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from corewalk.core.arrays import BoolArray, IntArray
from corewalk.english import words as lists
from corewalk.english.phrases import POSSESSIVE_MARKS, MentionType, Phrase, singular
from corewalk.english.pronouns import PRONOUNS

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

Form = IntEnum(
    "Form",
    "I WE YOU HE SHE IT THEY THIS_THAT HERE_THERE "
    "NAME DEFINITE DEMONSTRATIVE POSSESSED INDEFINITE QUANTIFIED BARE",
    start=0,
)
# The forms, in broader groups.
Kind = IntEnum("Kind", "I_WE_YOU HE_SHE IT_THIS THEY NAME DEFINITE INDEFINITE BARE", start=0)
Role = IntEnum(
    "Role",
    "OTHER SUBJECT POSSESSOR AFTER_PREPOSITION PREDICATE APPOSITIVE VOCATIVE MODIFIER CONJUNCT",
    start=0,
)

_FORMS_OF_KIND = {
    Kind.I_WE_YOU: (Form.I, Form.WE, Form.YOU),
    Kind.HE_SHE: (Form.HE, Form.SHE),
    Kind.IT_THIS: (Form.IT, Form.THIS_THAT, Form.HERE_THERE),
    Kind.THEY: (Form.THEY,),
    Kind.NAME: (Form.NAME,),
    Kind.DEFINITE: (Form.DEFINITE, Form.DEMONSTRATIVE, Form.POSSESSED),
    Kind.INDEFINITE: (Form.INDEFINITE, Form.QUANTIFIED),
    Kind.BARE: (Form.BARE,),
}
_KIND_OF_FORM = np.array([kind for own in Form for kind in Kind if own in _FORMS_OF_KIND[kind]], np.int8)
QUOTE_MARKS = lists.words("\" “ ” ‘ ' `` ''")
_PAUSES = lists.words(", . ! ? ; : -- — – ( )") | QUOTE_MARKS | {""}
_SUBJECT_PRONOUNS = lists.words("i we he she they thou")
_OBJECT_PRONOUNS = lists.words("me us him them thee")
_ADVERBS = lists.words("not n't never always also still now then only just indeed really quite once")
_AFTER_OBJECT_HER = (
    _PAUSES
    | lists.PREPOSITIONS
    | lists.DETERMINERS
    | lists.CLAUSE_OPENERS
    | lists.words("up out down away off back again")
)
_BREAKS_CLAUSE = _PAUSES | lists.CLAUSE_OPENERS | lists.RELATIVES
_RECIPROCALS = frozenset(["each other", "one another"])
_REFLEXIVES = _RECIPROCALS | {word for word in PRONOUNS if word.endswith(("self", "selves"))}
_CALLS = lists.words("oh o ah well yes no now come why dear please")
_COPULAS = lists.listed("verbs", "copulas")
_AFTER_A_SUBJECT = lists.AUXILIARIES | lists.listed("verbs", "after a subject") | {"'s"}
_PAST, _PRESENT = lists.listed("verbs", "past"), lists.listed("verbs", "present")


def find_parents(analysis: "Analysis") -> list[int]:
    """The smallest mention around each one, or -1."""
    spans, found, around = analysis.spans, [], [-1]
    for mention, (_, last) in enumerate(spans):
        while around[-1] >= 0 and spans[around[-1]][1] < last:
            around.pop()
        found.append(around[-1])
        around.append(mention)
    return found


def find_possessors(analysis: "Analysis") -> IntArray:
    """The mention that owns each one ("his" for "his sister"), or -1."""
    owners, roles = np.full(analysis.size, -1, dtype=np.int32), analysis.roles.tolist()
    for mention, parent in enumerate(analysis.parents):
        if (
            parent >= 0
            and roles[mention] == Role.POSSESSOR
            and analysis.start[mention] == analysis.start[parent]
        ):
            owners[parent] = mention
    return owners


def find_forms(analysis: "Analysis") -> IntArray:
    return np.array([_form(phrase) for phrase in analysis.phrases], dtype=np.int8)


def find_kinds(analysis: "Analysis") -> IntArray:
    return _KIND_OF_FORM[analysis.forms]


def _form(phrase: Phrase) -> int:
    first = phrase.first_word
    if phrase.type == MentionType.PRONOUN:
        return Form[phrase.head.upper()]
    if phrase.text in lists.DEMONSTRATIVES:
        return Form.THIS_THAT
    if phrase.text in ("here", "there", "hither", "thither"):
        return Form.HERE_THERE
    if phrase.type != MentionType.NAME and (pronoun := _pronoun_within(phrase)):
        return Form[pronoun.upper()]
    if first in lists.QUANTIFIERS:
        return Form.QUANTIFIED
    if first in lists.INDEFINITES:
        return Form.INDEFINITE
    if first in lists.POSSESSIVES:
        return Form.POSSESSED
    if phrase.type == MentionType.NAME:
        return Form.NAME
    if " 's " in phrase.text and "'s" in phrase.text.split()[: phrase.head_place + 1]:
        return Form.POSSESSED
    if first in lists.DEMONSTRATIVES:
        return Form.DEMONSTRATIVE
    return Form.DEFINITE if first == "the" else Form.BARE


def _pronoun_within(phrase: Phrase) -> str:
    """The pronoun that "we four", "all of you" or "each other" amounts to, or ""."""
    if phrase.text in _RECIPROCALS:
        return "they"
    word = phrase.first_word
    if word in ("all", "both") and len(phrase.content) <= 1:
        word = phrase.text.rpartition(" ")[2]
    return PRONOUNS[word].family if word in ("we", "us", "you", "them") and not phrase.is_list else ""


def find_roles(analysis: "Analysis") -> IntArray:
    words, spans, around = analysis.words, analysis.spans, analysis.parents
    sentence = [*analysis.sentence_of_token.tolist(), -1]
    ends = {last for _, last in spans}
    quoted = ((analysis.quotation >= 0) | (analysis.listed_speakers is not None)).tolist()
    roles = []
    for mention, ((first, last), phrase) in enumerate(zip(spans, analysis.phrases, strict=True)):
        before = words[first - 1] if sentence[first - 1] == sentence[first] else ""
        after = words[last + 1] if sentence[last + 1] == sentence[last] else ""
        is_pronoun, parent = phrase.type == MentionType.PRONOUN, around[mention]
        if is_pronoun and phrase.text in _SUBJECT_PRONOUNS:
            found = Role.SUBJECT
        elif is_pronoun and phrase.text in lists.POSSESSIVES:
            is_object = phrase.text == "her" and after in _AFTER_OBJECT_HER
            found = _object_role(before) if is_object else Role.POSSESSOR
        elif not is_pronoun and (after == "'s" or (last > first and words[last] in POSSESSIVE_MARKS)):
            found = Role.POSSESSOR
        elif parent >= 0 and last < spans[parent][0] + analysis.phrases[parent].head_place:
            found = Role.MODIFIER
        elif parent >= 0 and analysis.phrases[parent].is_list and before not in lists.PREPOSITIONS:
            found = Role.CONJUNCT
        elif not is_pronoun and quoted[mention] and _is_call(phrase, before, after, last - first):
            found = Role.VOCATIVE
        elif not is_pronoun and follows_copula(words, first, before):
            found = Role.PREDICATE
        elif before in lists.SPEECH_VERBS and words[first - 2] in _PAUSES:
            found = Role.SUBJECT
        elif before in lists.PREPOSITIONS and not (before in lists.CLAUSE_OPENERS and _is_verb(after)):
            found = Role.AFTER_PREPOSITION
        elif (
            not is_pronoun
            and before in (",", "(", "--", "—", ":")
            and first - 2 in ends
            and not _is_verb(after)
        ):
            found = Role.APPOSITIVE
        elif phrase.text not in _OBJECT_PRONOUNS and (
            before == ""
            or _is_verb(after)
            or (before in lists.CLAUSE_OPENERS and before not in ("and", "or") and after not in _PAUSES)
        ):
            found = Role.SUBJECT
        else:
            found = Role.OTHER
        roles.append(found)
    return np.array(roles, dtype=np.int8)


def _object_role(before: str) -> Role:
    return Role.AFTER_PREPOSITION if before in lists.PREPOSITIONS else Role.OTHER


def _is_call(phrase: Phrase, before: str, after: str, more_words: int) -> bool:
    is_set_off = (before in _PAUSES or before in _CALLS) and after in _PAUSES
    is_bare = phrase.first_word == "my" or phrase.first_word not in lists.DETERMINERS
    is_somebody = phrase.type == MentionType.NAME or singular(phrase.head) in lists.PEOPLE
    return is_set_off and is_bare and is_somebody and more_words < 4


def follows_copula(words: list[str], first: int, before: str) -> bool:
    return before in _COPULAS or (before in _ADVERBS and words[first - 2] in _COPULAS)


def _is_verb(word: str) -> bool:
    return word in _AFTER_A_SUBJECT or word.endswith(("ed", "ly"))


def find_reflexives(analysis: "Analysis") -> BoolArray:
    return np.array([p.text in _REFLEXIVES for p in analysis.phrases], dtype=bool)


def find_clauses(analysis: "Analysis") -> IntArray:
    """Mentions share a number if no pause, conjunction or relative pronoun lies between their starts."""
    breaks = np.cumsum(analysis.each_word(_BREAKS_CLAUSE.__contains__), dtype=np.int32)
    return breaks[analysis.start] + analysis.sentence


def find_subjects(analysis: "Analysis") -> IntArray:
    """The nearest subject before each mention in its sentence, or -1."""
    subjects = np.where(analysis.roles == Role.SUBJECT, np.arange(analysis.size), -1)
    latest = np.maximum.accumulate(np.append(-1, subjects))[:-1].astype(np.int32)
    return np.where(analysis.sentence[latest] == analysis.sentence, latest, -1)


def find_tenses(analysis: "Analysis") -> IntArray:
    """Above 0 for the past and below 0 for the present. A verb just after the mention counts most."""
    signs = analysis.each_word(lambda word: (word in _PAST or word.endswith("ed")) - (word in _PRESENT))
    of_sentence = np.bincount(analysis.sentence_of_token, signs[: len(analysis.sentence_of_token)])[
        analysis.sentence
    ]
    return 100 * signs[analysis.end + 1] + 30 * signs[analysis.end + 2] + of_sentence
