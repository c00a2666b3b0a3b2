"""A mention's form and its place in the sentence, from its own words and its neighbours."""

from enum import IntEnum

import numpy as np

from corewalk.english import word_lists as lists
from corewalk.english.phrases import POSSESSIVE_MARKS, MentionType, Phrase
from corewalk.features.feature import choice
from corewalk.features.quotations import quotation
from corewalk.features.rich import lexicon
from corewalk.features.sides import Array, Side, Text, once, per_mention

Form = IntEnum(
    "Form",
    "I WE YOU HE SHE IT THEY THIS_THAT HERE_THERE "
    "NAME DEFINITE DEMONSTRATIVE POSSESSED INDEFINITE QUANTIFIED BARE",
    start=0,
)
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
    | lexicon.CLAUSE_OPENERS
    | lists.words("up out down away off back again")
)
_BREAKS_CLAUSE = _PAUSES | lexicon.CLAUSE_OPENERS | lists.RELATIVES
_RECIPROCALS = frozenset(["each other", "one another"])
_REFLEXIVES = _RECIPROCALS | {word for word in lists.PRONOUNS if word.endswith(("self", "selves"))}
_CALLS = lists.words("oh o ah well yes no now come why dear please")


def levels(prefix: str, members: type[IntEnum]) -> list[str]:
    return [f"{prefix}_{member.name.lower()}" for member in members]


@once
def parents(text: Text) -> list[int]:
    """The smallest mention around each one, or -1."""
    spans, found, around = text.document.mentions, [], [-1]
    for mention, (_, last) in enumerate(spans):
        while around[-1] >= 0 and spans[around[-1]][1] < last:
            around.pop()
        found.append(around[-1])
        around.append(mention)
    return found


@per_mention
def possessor(text: Text) -> Array:
    """The mention that owns each one ("his" for "his sister"), or -1."""
    owners, roles = np.full(text.size, -1, dtype=np.int32), role(text).tolist()
    for mention, parent in enumerate(parents(text)):
        if parent >= 0 and roles[mention] == Role.POSSESSOR and text.start[mention] == text.start[parent]:
            owners[parent] = mention
    return owners


@per_mention
def form(text: Text) -> Array:
    return np.array([_form(phrase) for phrase in text.phrases], dtype=np.int8)


@per_mention
def kind(text: Text) -> Array:
    return _KIND_OF_FORM[form(text)]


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
    if phrase.type == MentionType.NAME and not phrase.is_list:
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
    return lists.PRONOUNS[word].family if word in ("we", "us", "you", "them") and not phrase.is_list else ""


@per_mention
def role(text: Text) -> Array:
    words, spans, around = text.words, text.document.mentions, parents(text)
    sentence = [*text.sentence_of_token.tolist(), -1]
    ends = {last for _, last in spans}
    quoted = ((quotation(text) >= 0) | (text.document.speakers is not None)).tolist()
    roles = []
    for mention, ((first, last), phrase) in enumerate(zip(spans, text.phrases, strict=True)):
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
        elif parent >= 0 and last < spans[parent][0] + text.phrases[parent].head_place:
            found = Role.MODIFIER
        elif parent >= 0 and text.phrases[parent].is_list and before not in lists.PREPOSITIONS:
            found = Role.CONJUNCT
        elif not is_pronoun and quoted[mention] and _is_call(phrase, before, after, last - first):
            found = Role.VOCATIVE
        elif not is_pronoun and follows_copula(words, first, before):
            found = Role.PREDICATE
        elif before in lexicon.SPEECH_VERBS and words[first - 2] in _PAUSES:
            found = Role.SUBJECT
        elif before in lists.PREPOSITIONS and not (before in lexicon.CLAUSE_OPENERS and _is_verb(after)):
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
            or (before in lexicon.CLAUSE_OPENERS and before not in ("and", "or") and after not in _PAUSES)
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
    is_somebody = phrase.type == MentionType.NAME or lexicon.singular(phrase.head) in lexicon.PEOPLE
    return is_set_off and is_bare and is_somebody and more_words < 4


def follows_copula(words: list[str], first: int, before: str) -> bool:
    return before in lexicon.COPULAS or (before in _ADVERBS and words[first - 2] in lexicon.COPULAS)


def _is_verb(word: str) -> bool:
    return (
        word in lists.AUXILIARIES
        or word in lexicon.IRREGULAR_VERBS
        or word.endswith(("ed", "ly"))
        or word == "'s"
    )


@per_mention
def is_reflexive(text: Text) -> Array:
    return np.array([p.text in _REFLEXIVES for p in text.phrases], dtype=bool)


@per_mention
def clause(text: Text) -> Array:
    """One number for mentions with no pause, conjunction or relative pronoun between their starts."""
    breaks = np.cumsum(text.each_word(_BREAKS_CLAUSE.__contains__), dtype=np.int32)
    return breaks[text.start] + text.sentence


@per_mention
def governor(text: Text) -> Array:
    """The nearest subject before each mention in its sentence, or -1."""
    subjects = np.where(role(text) == Role.SUBJECT, text.index, -1)
    latest = np.maximum.accumulate(np.append(-1, subjects))[:-1].astype(np.int32)
    return np.where(text.sentence[latest] == text.sentence, latest, -1)


@per_mention
def length(text: Text) -> Array:
    """0 for one word, 1 for two, 2 for more that end at the head, 3 with words after the head."""
    heads = np.array([phrase.head_place for phrase in text.phrases], dtype=np.int32)
    more = text.end - text.start
    return np.where(more > heads + 1, 3, np.minimum(more, 2)).astype(np.int8)


@choice(*levels("i", Form))
def i_form(i: Side) -> Array:
    """Which pronoun mention i is, or how it begins ("the", "this", "his", "a", "no", or bare)."""
    return form(i)


@choice(*levels("j", Form))
def j_form(j: Side) -> Array:
    """Which pronoun mention j is, or how it begins ("the", "this", "his", "a", "no", or bare)."""
    return form(j)


@choice(*levels("from", Kind)[:4], "from_proper_name", "from_definite", "from_a_some_no", "from_bare")
def i_kind(i: Side) -> Array:
    """The broad kind of mention i."""
    return kind(i)


@choice(*levels("to", Kind)[:4], "to_proper_name", "to_definite", "to_a_some_no", "to_bare")
def j_kind(j: Side) -> Array:
    """The broad kind of mention j."""
    return kind(j)


@choice("from_proper_name", "from_definite", "from_a_some_no", "from_bare", None)
def i_phrase_kind(i: Side) -> Array:
    """The broad kind of mention i, where it is a name or a noun phrase."""
    return np.where(kind(i) >= Kind.NAME, kind(i) - Kind.NAME, 4)


@choice("no_name", "only_i_a_name", "only_j_a_name", "two_names")
def which_are_names(i: Side, j: Side) -> Array:
    """Which of the two mentions are names."""
    return i.is_name + j.is_name * np.int8(2)


@choice(None, *levels("i", Role)[1:])
def i_role(i: Side) -> Array:
    """The part that mention i plays in its sentence, guessed from its neighbours."""
    return role(i)


@choice(None, *levels("j", Role)[1:])
def j_role(j: Side) -> Array:
    """The part that mention j plays in its sentence, guessed from its neighbours."""
    return role(j)


@choice("i_one_word", "i_two_words", "i_more_words", "i_words_after_head")
def i_length(i: Side) -> Array:
    """How long mention i is: a long description usually brings in something new."""
    return length(i)


@choice("j_one_word", "j_two_words", "j_more_words", "j_words_after_head")
def j_length(j: Side) -> Array:
    """How long mention j is."""
    return length(j)
