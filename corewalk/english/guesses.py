"""A first guess at each mention's entity, by rule, for features about entities and speakers.

Names are grouped by their bearers, noun phrases by their words, and "he" and "she" by who is most prominent.
`speakers.py` adds "I" and "you". A model learns how far to trust each kind of guess.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

from corewalk.english.grammar import Form, Role
from corewalk.english.sorts import FITS, Sort

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

_LOOK_BACK = 30
# Factors of a prominence score. They are set by judgement, not trained.
_PROMINENCE = {Role.SUBJECT: 1.0, Role.POSSESSOR: 0.6, Role.OTHER: 0.5, Role.AFTER_PREPOSITION: 0.35}
_FADE_BY_SENTENCE = 0.55
_FADE_BY_MENTION = 0.9
_OF_WIDER_SORT = 0.6
_OF_UNKNOWN_SORT = 0.25
_ACROSS_QUOTATION = 0.2
_SIGN_OF_SEX = {Sort.MAN: 1, Sort.WOMAN: -1}
# In "Ada thanked her" the object is somebody else; in "Ada took her coat" the owner is Ada.
_OWN_SUBJECT_AS_OBJECT = 0.05
_OWN_SUBJECT_AS_OWNER = 3


def guess_third_persons(
    analysis: "Analysis", speakers: Mapping[int, int] | None = None, present: Sequence[Sequence[int]] = ()
) -> list[int]:
    """Each mention's entity, as the number of its first mention. "I" and "you" are left alone.

    Once turns are known, `speakers` gives the entity of each tag, and `present` each mention's speaker and
    hearer, whom its "he" or "she" hardly means.
    """
    forms, sorts, roles = analysis.forms.tolist(), analysis.sorts.tolist(), analysis.roles.tolist()
    names, quoted = analysis.naming.meaning.tolist(), (analysis.quotation >= 0).tolist()
    sentences, ends, clauses = analysis.sentence.tolist(), analysis.end.tolist(), analysis.clauses.tolist()
    subjects, reflexive = analysis.subjects.tolist(), analysis.is_reflexive.tolist()
    weights, fits = [_PROMINENCE.get(each, 0.2) for each in roles], FITS.tolist()
    entities, entity_sorts = list(range(analysis.size)), list(sorts)
    leanings = analysis.name_leanings.tolist()
    known: dict[Hashable, int] = {}

    def most_prominent(mention: int) -> int:
        scores: dict[int, float] = defaultdict(float)
        wanted, subject = sorts[mention], subjects[mention]
        fade = 1.0
        for earlier in range(mention - 1, max(mention - _LOOK_BACK, 0) - 1, -1):
            entity = entities[earlier]
            if (
                forms[earlier] <= Form.YOU
                or not fits[wanted][entity_sorts[entity]]
                or ends[earlier] >= ends[mention]
            ):
                continue
            score = weights[earlier] * fade * _FADE_BY_SENTENCE ** (sentences[mention] - sentences[earlier])
            if entity_sorts[entity] != wanted:
                score *= _OF_UNKNOWN_SORT if entity_sorts[entity] == Sort.UNKNOWN else _OF_WIDER_SORT
                score *= 1 + _SIGN_OF_SEX.get(wanted, 0) * leanings[entity]
            if quoted[earlier] != quoted[mention]:
                score *= _ACROSS_QUOTATION
            # An entity's latest mention counts most.
            scores[entity] += score if entity not in scores else score / 3
            fade *= _FADE_BY_MENTION
        if subject >= 0 and entities[subject] in scores:
            is_object = roles[mention] in (Role.OTHER, Role.AFTER_PREPOSITION) and not reflexive[mention]
            if is_object and clauses[subject] == clauses[mention]:
                scores[entities[subject]] *= _OWN_SUBJECT_AS_OBJECT
            elif reflexive[mention] or roles[mention] == Role.POSSESSOR:
                scores[entities[subject]] *= _OWN_SUBJECT_AS_OWNER
        for entity in scores.keys() & (present[mention] if present else ()):
            scores[entity] *= _OWN_SUBJECT_AS_OBJECT
        return max(scores, key=scores.__getitem__, default=mention)

    for mention, phrase in enumerate(analysis.phrases):
        if Form.HE <= forms[mention] <= Form.THEY:
            entity = speakers[mention] if speakers and mention in speakers else most_prominent(mention)
            entities[mention] = entity
            if forms[mention] <= Form.SHE:
                entity_sorts[entity] = sorts[mention]
        elif forms[mention] == Form.NAME:
            entities[mention] = known.setdefault(names[mention], mention)
        elif forms[mention] in (Form.DEFINITE, Form.DEMONSTRATIVE):
            by_head = known.get(phrase.head, mention)
            adds_nothing = phrase.content <= analysis.phrases[by_head].content
            entities[mention] = entities[by_head] if adds_nothing else known.get((phrase.text,), mention)
            known[phrase.text,] = entities[mention]
        elif forms[mention] == Form.POSSESSED:
            entities[mention] = known.setdefault((phrase.text,), mention)
        if forms[mention] > Form.NAME and entities[mention] == mention:
            known[phrase.head] = mention
    return entities
