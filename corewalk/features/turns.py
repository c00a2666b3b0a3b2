"""Features by which "I", "you" and a speech's tag follow from who is likely to speak, and to whom."""

import numpy as np

from corewalk.core.arrays import FloatArray
from corewalk.english.grammar import Form, Role
from corewalk.features.facts import entity, form, role
from corewalk.features.feature import choice, first_true
from corewalk.features.sides import Array, Side, Text, once, per_mention

_CHANCES = (0.02, 0.1, 0.3, 0.6, 0.9)
_LEVELS = ("ruled_out", "unlikely", "possible", "as_likely_as_not", "likely", "nearly_sure")


@per_mention
def speech(text: Text) -> Array:
    """The speech that holds each mention, or whose tag it is, or -1."""
    found = text.analysis.speech.copy()
    for number, each in enumerate(text.analysis.speeches):
        if each.tag >= 0:
            found[each.tag] = number
    return found


@per_mention
def part(text: Text) -> Array:
    """A level of `i_in_speech`."""
    is_tag, is_third = text.analysis.speech < 0, np.isin(form(text), (Form.HE, Form.SHE))
    is_call = role(text) == Role.VOCATIVE
    levels = first_true(
        ~is_tag & (form(text) == Form.I),
        is_tag & is_third,
        is_tag & (form(text) > Form.NAME),
        form(text) == Form.YOU,
        is_call,
        is_third,
    )
    return levels * ((speech(text) >= 0) & ~text.is_name)


@once
def meant(text: Text) -> FloatArray:
    """(mentions, places): the chance that each of the people at hand has the part that the mention names."""
    turns, parts = text.analysis.turns, part(text)[:, None]
    speaks, hears = (
        np.vstack([each, np.zeros(each.shape[1])])[speech(text)] for each in (turns.speaker, turns.hearer)
    )
    return speaks * np.isin(parts, (1, 2, 3, 6)) + hears * (parts >= 4)


@once
def _levels(text: Text) -> Array:
    return np.digitize(meant(text), _CHANCES).astype(np.int8)


@choice(
    None,
    "i_is_quoted_i",
    "i_is_pronoun_tag",
    "i_is_described_tag",
    "i_is_quoted_you",
    "i_is_call",
    "i_is_quoted_he_she",
)
def i_in_speech(i: Side) -> Array:
    """What mention i is to a speech: its "I", the "she" or "the man" of "said…", its "you", and so on."""
    return part(i)


@choice(None, *(f"j_{level}_in_that_part" for level in _LEVELS), "same_part_in_one_speech")
def turn_chance(i: Side, j: Side) -> Array:
    """How likely j's guessed entity is to be the speaker or hearer that i stands for, by turn-taking."""
    found, asked = np.zeros(len(i.mentions), np.int8), np.flatnonzero(part(i))
    own = speech(i)[asked]
    is_at_hand = i.whole.analysis.stage.people[own] == entity(j)[asked, None]
    found[asked] = 1 + (is_at_hand * _levels(i.whole)[i.mentions[asked]]).max(axis=1, initial=0)
    sides = np.array([0, 1, 1, 1, 2, 2, 0])
    side = sides[part(i)[asked]]
    found[asked[(own == speech(j)[asked]) & (side > 0) & (side == sides[part(j)[asked]])]] = len(_LEVELS) + 1
    return found


@per_mention
def _sureness(text: Text) -> Array:
    is_turn = np.isin(part(text), (1, 2, 4, 5))
    chance = meant(text).max(axis=1)
    is_exact = text.is_name | text.analysis.is_narrator
    return first_true(is_exact, is_turn & (chance > 0.8), is_turn, text.is_pronoun)


@choice(
    "j_entity_by_its_words",
    "j_entity_by_name",
    "j_entity_by_sure_turn",
    "j_entity_by_unsure_turn",
    "j_entity_by_prominence",
)
def j_guess_basis(j: Side) -> Array:
    """What the guess at j's entity rests on: a name, whose turn it is to speak, or who is most prominent."""
    return _sureness(j)


@choice(None, "narrator_to_own_name", "narrator_to_other_name")
def narrators_name(i: Side, j: Side) -> Array:
    """Mention i is the narrator's "I", and j is a name by which others call the narrator, or another name."""
    analysis = i.whole.analysis
    is_narrator = analysis.is_narrator[i.mentions]
    return first_true(is_narrator & analysis.is_narrators_name[j.mentions], is_narrator & j.is_name)
