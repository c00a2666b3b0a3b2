"""A weight's name in a few plain words. A move goes from a "mention" (i) to its "target" (j)."""

import re
from functools import lru_cache

from corewalk.features.encoding import AND

_WHOLE = {
    "stop": "readiness to stop",
    "constant": "any link at all",
    "same_text": "the same words",
    "same_head": "the same main word",
    "name_alias": "forms of one name",
    "same_pronoun": "forms of one pronoun",
    "same_speaker": "one speaker's “I” or “you”",
    "gender_agrees": "the pronoun's gender fits",
    "gender_differs": "the genders differ",
    "number_differs": "singular against plural",
    "person_differs": "“I” or “you” against “she”",
    "sentence_distance": "distance in sentences",
    "pronoun_distance": "a pronoun's distance",
    "nested": "one lies inside the other",
    "from_pronoun": "any link from a pronoun",
    "from_name": "any link from a name",
    "from_indefinite": "any link from “a …” or “some …”",
    "pronoun_to_name": "from a pronoun to a name",
    "pronoun_to_subject": "from a pronoun to a subject",
    "points_forward": "a link forward in the text",
    "name_follows": "the name follows its pronoun",
    "compatible_names": "names that can be one person's",
    "forward_distance": "distance forward to a name",
    "encoder_fit": "encoder: the meanings fit",
    "encoder_attention": "encoder: attention between them",
    "encoder_refers_back": "encoder: it refers back",
    "encoder_prominence": "encoder: the target stands out",
    "guessed_together": "rules guess one entity",
    "guessed_apart": "rules guess two entities",
    "guessed_two_names": "rules guess two named entities",
    "same_sort": "the same sort of thing",
    "sentences_0": "in one sentence",
    "sentences_1": "in the next sentence",
    "mentions_1": "no mention between",
}
# The levels of `rich` are named by pattern. These apply in turn, once underscores are spaces.
_PATTERNS = (
    (r"(\d+) on$", r"\1 or more"),
    (r"^(sentences|mentions) (.+)", r"\2 \1 apart"),
    (r"^ahead (\d.*)", r"\1 mentions ahead"),
    (r"^fit (\d.*)", r"number \1 of those that fit"),
    (r"^(nearest|second|third) fit", r"the \1 that fits"),
    (r"i we you$", "“I”, “we” or “you”"),
    (r"a some no$", "“a …”, “some …” or “no …”"),
    (r"(he|it|this|here) (she|this|that|there)$", r"“\1” or “\2”"),
    (r"^([ij]) i$", r"\1 is “I”"),
    (r"^([ij]) (we|you|he|she|it|they)$", r"\1 is “\2”"),
    (r"^([ij]) (name|subject|possessor|predicate|vocative|modifier|conjunct)$", r"\1 is a \2"),
    (
        r"^([ij]) (“|(in)?definite|demonstrative|possessed|quantified|bare|appositive|named|described)",
        r"\1 is \2",
    ),
    (r"^([ij]) is (man|woman|person|group|place|thing|time|doer)$", r"\1 is a \2"),
    (r"^(from|to) they$", r"\1 “they”"),
    (r"^(from|to) (definite|bare)$", r"\1 a \2 phrase"),
    (r"^(from|to) proper name$", r"\1 a name"),
    (r"\b([ij]) (entity|head|text|speaker|hearer|subject)\b", r"\1's \2"),
    (r"\bi\b", "mention"),
    (r"\bj\b", "target"),
)


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Of a built-in weight.

    >>> plain_name("from_he_she & j_subject")
    'From “he” or “she”; target is a subject'
    """
    words = "; ".join(map(_part, name.split(AND)))
    return words[:1].upper() + words[1:]


def _part(name: str) -> str:
    if name in _WHOLE:
        return _WHOLE[name]
    words = name.replace("_", " ")
    for pattern, replacement in _PATTERNS:
        words = re.sub(pattern, replacement, words)
    return words
