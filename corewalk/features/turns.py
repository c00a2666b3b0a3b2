"""Features by which "I", "you" and a speech's tag follow from who is likely to speak, and to whom."""

from enum import IntEnum

import numpy as np

from corewalk.core.arrays import FloatArray
from corewalk.english.grammar import Form, Role
from corewalk.features.facts import entity, form, role
from corewalk.features.feature import choice, first_true
from corewalk.features.sides import Array, Side, Text, once, per_mention

# What a mention is to a speech.
Part = IntEnum("Part", "NONE I PRONOUN_TAG DESCRIBED_TAG YOU CALL HE_SHE", start=0)
_SPEAKER, _HEARER = (Part.I, Part.PRONOUN_TAG, Part.DESCRIBED_TAG), (Part.YOU, Part.CALL)
_CHANCES = (0.02, 0.1, 0.3, 0.6, 0.9)
_LEVELS = (
    None,
    *(
        f"j_{level}_in_that_part"
        for level in ("ruled_out", "unlikely", "possible", "as_likely_as_not", "likely", "nearly_sure")
    ),
    "j_is_the_other_party",
    "same_part_in_one_speech",
)
_LIKELY, _SURE = 0.6, 0.8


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
    """Each mention's `Part`. A name has none, as it tells by itself whom it means."""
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
def _parties(text: Text) -> tuple[FloatArray, FloatArray]:
    """Each (mentions, places): the chance that a person at hand speaks the mention's speech, and hears it."""
    turns = text.analysis.turns
    speaks, hears = (np.pad(each, ((0, 1), (0, 0)))[speech(text)] for each in (turns.speaker, turns.hearer))
    return speaks, hears


@once
def meant(text: Text) -> FloatArray:
    """(mentions, places): the chance that a person at hand has the part that the mention stands for.

    For a quoted "he" or "she" it is the chance of having either part, which speaks against that person.
    """
    (speaks, hears), parts = _parties(text), part(text)[:, None]
    return speaks * np.isin(parts, (*_SPEAKER, Part.HE_SHE)) + hears * np.isin(parts, (*_HEARER, Part.HE_SHE))


@once
def _levels(text: Text) -> Array:
    """(mentions, places): a place in `_LEVELS` for each person at hand."""
    is_other_party = sum(_parties(text)) - meant(text) > _LIKELY
    levels = 1 + np.digitize(meant(text), _CHANCES)
    return np.where(is_other_party, _LEVELS.index("j_is_the_other_party"), levels).astype(np.int8)


@per_mention
def _party(text: Text) -> Array:
    """A number that the mentions of one speech's speaker share, and another for its hearer. Otherwise -1."""
    sides = first_true(np.isin(part(text), _SPEAKER), np.isin(part(text), _HEARER))
    return np.where(sides, 2 * speech(text) + sides, -1)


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


@choice(*_LEVELS)
def turn_chance(i: Side, j: Side) -> Array:
    """How likely j's guessed entity is to be the speaker or hearer that i stands for, by turn-taking."""
    found, asked = np.zeros(len(i.mentions), np.int8), np.flatnonzero(part(i))
    is_at_hand = i.whole.analysis.stage.people[speech(i)[asked]] == entity(j)[asked, None]
    found[asked] = (is_at_hand * _levels(i.whole)[i.mentions[asked]]).max(axis=1, initial=1)
    found[(_party(i) == _party(j)) & (_party(i) >= 0)] = _LEVELS.index("same_part_in_one_speech")
    return found


@per_mention
def _sureness(text: Text) -> Array:
    is_turn = np.isin(part(text), (Part.I, Part.PRONOUN_TAG, *_HEARER))
    chance = meant(text).max(axis=1)
    is_exact = text.is_name | text.analysis.is_narrator
    return first_true(is_exact, is_turn & (chance > _SURE), is_turn, text.is_pronoun)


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
