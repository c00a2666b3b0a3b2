"""Features of who says each mention, and to whom."""

import numpy as np

from corewalk.english.grammar import Role
from corewalk.english.speakers import Clue
from corewalk.features.facts import clue, entity, form, hearer, role, speaker, tag, voice
from corewalk.features.feature import choice, first_true, level_names
from corewalk.features.sides import Array, Side, Text, per_mention


@per_mention
def part(text: Text) -> Array:
    """0 for a mention of the speaker, 1 of "we", 2 of the hearer, 3 for any other."""
    return np.where(role(text) == Role.VOCATIVE, 2, np.minimum(form(text), 3)).astype(np.int8)


@choice("i_means_speaker", "i_means_us", "i_means_hearer", "i_means_other")
def i_part(i: Side) -> Array:
    """Whether mention i is "I", "we", "you" or a form of address, or about somebody else."""
    return part(i)


@choice("j_means_speaker", "j_means_us", "j_means_hearer", "j_means_other")
def j_part(j: Side) -> Array:
    """Whether mention j is "I", "we", "you" or a form of address, or about somebody else."""
    return part(j)


@choice(*level_names("speaker", Clue))
def speaker_clue(i: Side) -> Array:
    """How the speaker of mention i was found: from the file, a tag such as "said Ada", or by turns."""
    return clue(i)


@choice(None, "j_speaker_stated", "j_speaker_inferred")
def j_speaker_clue(j: Side) -> Array:
    """Whether the file or the narration says who speaks mention j, or it is only inferred."""
    return first_true((clue(j) > Clue.NARRATED) & (clue(j) <= Clue.CONTINUED), clue(j) > Clue.CONTINUED)


@choice(
    "other_quotations",
    "both_narrated",
    "same_quotation",
    "i_in_speech_of_j",
    "j_in_speech_of_i",
    "quoted_to_narrated",
    "narrated_to_quoted",
    "one_speaker",
    "next_turn",
    "speaking_to_each_other",
)
def voices(i: Side, j: Side) -> Array:
    """Whose words the two mentions are: the narrator's, one speaker's, or those of two in conversation."""
    i_narrated, j_narrated = clue(i) == Clue.NARRATED, clue(j) == Clue.NARRATED
    return first_true(
        i_narrated & j_narrated,
        voice(i) == voice(j),
        tag(i) == j.index,
        tag(j) == i.index,
        j_narrated,
        i_narrated,
        speaker(i) == speaker(j),
        np.abs(voice(i) - voice(j)) == 1,
        (speaker(i) == hearer(j)) | (hearer(i) == speaker(j)),
    )


@choice(None, "j_is_the_speaker", "j_is_the_hearer", "i_is_j_speaker", "i_is_j_hearer")
def participant(i: Side, j: Side) -> Array:
    """One mention is guessed to be whoever says, or hears, the other."""
    i_spoken, j_spoken = clue(i) != Clue.NARRATED, clue(j) != Clue.NARRATED
    return first_true(
        i_spoken & (speaker(i) == entity(j)),
        i_spoken & (hearer(i) == entity(j)),
        j_spoken & (speaker(j) == entity(i)),
        j_spoken & (hearer(j) == entity(i)),
    )
