"""The `basic` features: twenty that can be read from their names. Each describes "i refers to j"."""

import numpy as np

from corewalk.english import words as lists
from corewalk.english.pronouns import Gender, Number
from corewalk.features.facts import voice
from corewalk.features.feature import feature
from corewalk.features.sides import Array, Side, Text, per_mention

_OPENS_A_NEW_ENTITY = lists.INDEFINITES | lists.QUANTIFIERS


@per_mention
def first_name(text: Text) -> Array:
    """A code for a name's first word after its title, or -1."""
    words = text.as_words(phrase.name_words[0] if phrase.name_words else "" for phrase in text.phrases)
    return np.where(words == "", -1, words.codes)


@per_mention
def is_indefinite(text: Text) -> Array:
    is_bare_plural = (text.number == Number.PLURAL) & ~text.first_word.isin(lists.DETERMINERS)
    return (text.first_word.isin(_OPENS_A_NEW_ENTITY) | is_bare_plural) & ~text.is_pronoun & ~text.is_name


@per_mention
def is_third_person_pronoun(text: Text) -> Array:
    return text.is_pronoun & (text.person == 3)


@per_mention
def leads_its_sentence(text: Text) -> Array:
    return np.diff(text.sentence, prepend=-1) > 0


def differ(first: Array, second: Array) -> Array:
    """Both are known (not 0), and they are not the same."""
    return (first != second) & (first != 0) & (second != 0)


@feature
def constant(i: Side, j: Side) -> Array:
    """Always 1: how readily any mention links to any other."""
    return np.array(True)


@feature
def same_text(i: Side, j: Side) -> Array:
    """Two names or noun phrases have the same words: "the ferry" and "The ferry"."""
    return (i.text == j.text) & ~i.is_pronoun


@feature
def same_head(i: Side, j: Side) -> Array:
    """The same main word, as in "an old ferry" and "the ferry". Two names go by name_alias instead."""
    return (i.head == j.head) & ~i.is_pronoun & ~j.is_pronoun & ~(i.is_name & j.is_name)


@feature
def name_alias(i: Side, j: Side) -> Array:
    """Two names are the same, or one is a short form of the other: "Ada Quill" and "Ada"."""
    one_word = (first_name(i) == i.head.codes) | (first_name(j) == j.head.codes)
    share_a_word = (first_name(i) == first_name(j)) | (i.head == j.head)
    return (first_name(i) >= 0) & (first_name(j) >= 0) & ((share_a_word & one_word) | (i.text == j.text))


@feature
def same_pronoun(i: Side, j: Side) -> Array:
    """Both are forms of one pronoun: "she" and "her"."""
    return (i.head == j.head) & i.is_pronoun & j.is_pronoun


@feature
def same_speaker(i: Side, j: Side) -> Array:
    """The same "I", "we" or "you", within one quotation or both outside any."""
    return same_pronoun(i, j) & (i.person < 3) & (voice(i) == voice(j))


@feature
def gender_agrees(i: Side, j: Side) -> Array:
    """A pronoun suits a name or noun phrase: "she" and "Mrs. Quill", or "they" and any plural."""
    both_plural = (i.number == Number.PLURAL) & (j.number == Number.PLURAL)
    same_gender = (i.gender == j.gender) & (i.gender != Gender.UNKNOWN)
    return (same_gender | both_plural) & (i.is_pronoun != j.is_pronoun) & ~person_differs(i, j)


@feature
def gender_differs(i: Side, j: Side) -> Array:
    """Both genders are known, and they differ: "he" and "Mrs. Quill"."""
    return differ(i.gender, j.gender)


@feature
def number_differs(i: Side, j: Side) -> Array:
    """One is singular and the other plural: "she" and "the sailors"."""
    return differ(i.number, j.number)


@feature
def person_differs(i: Side, j: Side) -> Array:
    """The grammatical persons differ: "I" and "she", or "you" and "Ada"."""
    return i.person != j.person


@feature
def sentence_distance(i: Side, j: Side) -> Array:
    """How many sentences lie between them, as log(1 + distance)."""
    return np.log1p(np.abs(i.sentence - j.sentence))


@feature
def pronoun_distance(i: Side, j: Side) -> Array:
    """From "he", "she", "it" or "they": how many mentions away j is, as log(distance)."""
    return np.log(np.abs(i.index - j.index)) * is_third_person_pronoun(i)


@feature
def nested(i: Side, j: Side) -> Array:
    """One mention lies inside the other: "her" in "her boat"."""
    return ((i.start >= j.start) & (i.end <= j.end)) | ((j.start >= i.start) & (j.end <= i.end))


@feature
def from_pronoun(i: Side, j: Side) -> Array:
    """Mention i is a pronoun, which seldom starts an entity."""
    return i.is_pronoun


@feature
def from_name(i: Side, j: Side) -> Array:
    """Mention i is a name, which often starts an entity."""
    return i.is_name


@feature
def from_indefinite(i: Side, j: Side) -> Array:
    """Mention i is indefinite, as "a sailor" or "some boats", and so probably new."""
    return is_indefinite(i)


@feature
def pronoun_to_name(i: Side, j: Side) -> Array:
    """Mention i is a pronoun and j is a name."""
    return i.is_pronoun & j.is_name


@feature
def pronoun_to_subject(i: Side, j: Side) -> Array:
    """Mention i is "he", "she", "it" or "they", and j is first in its sentence, as a subject is."""
    return is_third_person_pronoun(i) & leads_its_sentence(j)


@feature
def points_forward(i: Side, j: Side) -> Array:
    """Mention j comes later than i. The backward graph has no such links."""
    return j.index > i.index


@feature
def name_follows(i: Side, j: Side) -> Array:
    """Mention i is "he" or "she", and the name j comes later in its sentence: "Before she left, Ada..."."""
    is_he_or_she = (i.head == "he") | (i.head == "she")
    return is_he_or_she & j.is_name & points_forward(i, j) & (i.sentence == j.sentence)


FEATURES = (
    constant,
    same_text,
    same_head,
    name_alias,
    same_pronoun,
    same_speaker,
    gender_agrees,
    gender_differs,
    number_differs,
    person_differs,
    sentence_distance,
    pronoun_distance,
    nested,
    from_pronoun,
    from_name,
    from_indefinite,
    pronoun_to_name,
    pronoun_to_subject,
    points_forward,
    name_follows,
)
