"""Features for short everyday texts: a change of subject, another word for a thing, and who is talking."""

import numpy as np

from corewalk.english.cues import OCCUPATIONS, ORGANISATIONS
from corewalk.english.grammar import Form
from corewalk.features.facts import (
    described,
    earlier_with_head,
    form,
    is_called,
    latest_subject,
    listed_participant,
    voice,
)
from corewalk.features.feature import choice, first_true
from corewalk.features.sides import Array, Side, Text, per_mention

_OPENING = 40


@choice(None, "in_the_opening")
def i_opening(i: Side) -> Array:
    """Mention i is among the first few dozen, where no chief character has emerged."""
    return i.index < _OPENING


@per_mention
def _follows_new_subject(text: Text) -> Array:
    latest = latest_subject(text)
    is_new = ~text.is_pronoun & (earlier_with_head(text) == 0)
    return (latest >= 0) & is_new[latest] & (text.sentence[latest] < text.sentence)


@choice(None, "to_new_subject", "past_new_subject", "to_latest_subject", "past_latest_subject")
def subject_cue(i: Side, j: Side) -> Array:
    """Whether the pronoun i goes to the last subject that fits it, or past it, and whether that is new."""
    at, past, is_new = j.index == latest_subject(i), j.index < latest_subject(i), _follows_new_subject(i)
    return first_true(at & is_new, past & is_new, at, past)


@choice(None, "of_its_kind", "describes_organisation", "describes_person", "describes_place")
def description_cue(i: Side, j: Side) -> Array:
    """Mention i is a first "the bird", "the company" or "the mayor", and j the nearby one that it fits."""
    return (described(i) == j.index) * _description(i)


@per_mention
def _description(text: Text) -> Array:
    kinds = (~text.is_name[described(text)], text.head.isin(ORGANISATIONS), text.head.isin(OCCUPATIONS))
    return first_true(*kinds, text.is_name[described(text)])


@choice(None, "same_participant", "other_participant", "participant_and_outsider")
def speaker_cue(i: Side, j: Side) -> Array:
    """In a chat or a transcript: whether "Sam:", "I" and "you" mean one speaker, or one of them neither."""
    own, other = listed_participant(i), listed_participant(j)
    both = (own >= 0) & (other >= 0)
    return first_true(both & (own == other), both, (own >= 0) | (other >= 0))


@choice(None, "you_to_name_called", "you_to_you_nearby")
def address_cue(i: Side, j: Side) -> Array:
    """Mention i is "you", and j a name that is called, or another "you", in the same voice and close by."""
    near = (form(i) == Form.YOU) & (voice(i) == voice(j)) & (np.abs(i.sentence - j.sentence) <= 2)
    return first_true(near & is_called(j), near & (form(j) == Form.YOU))
