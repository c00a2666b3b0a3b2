"""What the built-in sets gain in the names-first graph: moves forward to a name, and moves between names."""

import numpy as np

from corewalk.english.grammar import Role
from corewalk.english.name_evidence import HABITUAL
from corewalk.features import cues, turns
from corewalk.features.basic import points_forward
from corewalk.features.candidates import is_pruned
from corewalk.features.encoding import Term
from corewalk.features.facts import (
    answerer,
    count_nearby,
    earlier_of_entity,
    earlier_with_bearer,
    entity,
    role,
)
from corewalk.features.feature import binned, choice, feature, first_true
from corewalk.features.rich import context, dialogue, entities, meaning
from corewalk.features.rich.constructions import construction
from corewalk.features.rich.grammar import i_kind, j_kind, j_role
from corewalk.features.rich.names import word_match
from corewalk.features.sides import Array, Side, Text, per_mention


@per_mention
def _named_before(text: Text) -> Array:
    """Whether a mention's guessed entity has had a name by then."""
    guessed, names = entity(text), np.flatnonzero(text.is_name)
    first_name = np.full(guessed.max(initial=0) + 1, text.size)
    np.minimum.at(first_name, guessed[names], names)
    return first_name[guessed] <= text.index


@feature
def compatible_names(i: Side, j: Side) -> Array:
    """Two names that can mean one person: "Lizzy" and "Miss Elizabeth Bennet"."""
    return i.whole.analysis.naming.compatible(i.mentions, j.mentions)


@feature
def forward_distance(i: Side, j: Side) -> Array:
    """How many mentions after i the name j comes, as log(distance)."""
    return np.log(np.maximum(j.index - i.index, 1))


@choice(None, "names_compatible", "names_incompatible", "to_earlier_name", "to_later_name")
def name_move(i: Side, j: Side) -> Array:
    """A move from a name to one that can or cannot mean the same, or from another mention to a name."""
    return first_true(compatible_names(i, j), i.is_name, j.is_name & (j.index < i.index), j.is_name)


@choice(None, *(f"ahead_{span}" for span in ("1", "2", "3_to_4", "5_to_8", "9_to_16", "17_to_32", "33_on")))
def mentions_ahead(i: Side, j: Side) -> Array:
    """How many mentions after i the name j comes."""
    return binned(j.index - i.index, (1, 2, 3, 5, 9, 17, 33))


@choice(None, "ahead_to_new_name", "ahead_to_known_name")
def name_ahead(i: Side, j: Side) -> Array:
    """Whether the name j that follows i is the first of its bearer."""
    ahead = j.index > i.index
    return first_true(ahead & (earlier_with_bearer(j) == 0), ahead)


@choice("i_not_yet_named", "i_already_named")
def i_named(i: Side) -> Array:
    """Whether i's guessed entity has had a name so far."""
    return _named_before(i)


@per_mention
def _use_of_name(text: Text) -> Array:
    """0 for no name; else whether its bearer is named only in speech, seldom in the narration, or often."""
    bearer = text.analysis.naming.meaning + 1
    narrated = np.bincount(bearer, text.analysis.quotation < 0)[bearer]
    called = np.bincount(bearer, role(text) == Role.VOCATIVE)[bearer]
    levels = first_true((narrated == 0) & (called > 0), narrated == 0, narrated <= 2, narrated > 2)
    return levels * text.is_name


@choice(None, "j_only_called", "j_only_spoken_of", "j_seldom_narrated", "j_often_narrated")
def j_name_use(j: Side) -> Array:
    """How the text names j's bearer. A narrator's name is called out in speech, and is not narrated."""
    return _use_of_name(j)


@per_mention
def _names_of_entity(text: Text) -> Array:
    return binned(sum(count_nearby(entity(text), text.is_name)) + text.is_name, (1, 2, 4, 10))


@choice("j_never_named", "j_named_once", "j_named_2_to_3", "j_named_4_to_9", "j_named_10_on")
def j_times_named(j: Side) -> Array:
    """How often j's guessed entity is named in the passage around j."""
    return _names_of_entity(j)


@per_mention
def _talk_of_entity(text: Text) -> Array:
    is_told_of = text.is_name & (role(text) != Role.VOCATIVE)
    quoted, narrated = (
        np.add(*count_nearby(entity(text), is_told_of & part))
        for part in (text.analysis.quotation >= 0, text.analysis.quotation < 0)
    )
    return first_true(quoted > narrated, quoted > 0)


@choice("j_not_talked_of", "j_mostly_talked_of", "j_also_talked_of")
def j_talked_of(j: Side) -> Array:
    """Whether j's guessed entity is named in the quotations nearby, and more there than outside them."""
    return _talk_of_entity(j)


@per_mention
def _character(text: Text) -> Array:
    """In a long document, the one bearer whom a name can mean, if often named. Otherwise -1."""
    naming = text.analysis.naming
    sole = np.array([*(min(each) if len(each) == 1 else -1 for each in naming.meanings), -1])[naming.meaning]
    return np.where(is_pruned(text.document) & (np.bincount(sole + 1)[sole + 1] >= HABITUAL), sole, -1)


@feature
def one_character(i: Side, j: Side) -> Array:
    """In a long document, two names that can mean only one person, who is named ten times or more."""
    return (_character(i) == _character(j)) & (_character(i) >= 0)


@per_mention
def _standing(text: Text) -> Array:
    is_first = earlier_of_entity(text) == 0
    is_narrator = text.analysis.is_narrator
    opens = is_first & (np.bincount(entity(text))[entity(text)] > 2)
    levels = first_true(is_narrator & is_first, is_narrator, opens, is_first, text.is_pronoun)
    return levels * ~text.is_name


@choice(None, "i_opens_narrator", "i_is_narrator", "i_opens_entity", "i_opens_little", "i_later_pronoun")
def i_standing(i: Side) -> Array:
    """Whether i is the narrator's "I", and whether it is the first of its guessed entity."""
    return _standing(i)


@feature
def answers_to_name(i: Side, j: Side) -> Array:
    """Mention i's guessed entity is who mostly answers when the name j is called."""
    return answerer(j) == entity(i)


BASIC_TERMS: tuple[Term, ...] = ((compatible_names,), (forward_distance,))
RICH_TERMS: tuple[Term, ...] = (
    (name_move,),
    (name_move, word_match),
    (name_move, entities.guess),
    (name_move, meaning.sort_fit),
    (mentions_ahead,),
    (mentions_ahead, i_kind),
    (name_ahead, i_named),
    (name_ahead, i_named, i_kind),
    (name_ahead, j_role, dialogue.i_part),
    (points_forward, entities.sentences_apart),
    (i_standing, j_name_use),
    (i_standing, name_ahead, meaning.sort_fit),
    (answers_to_name,),
    (answers_to_name, i_standing),
    (one_character,),
    (i_kind, j_times_named),
    (turns.i_in_speech, j_talked_of),
    (turns.narrators_name,),
    (turns.narrators_name, i_standing),
    (turns.turn_chance, turns.i_in_speech),
    (turns.turn_chance, turns.i_in_speech, turns.j_guess_basis),
    (compatible_names,),
    (compatible_names, entities.sentences_apart),
    (compatible_names, entities.mentions_apart),
    (cues.subject_cue,),
    (cues.subject_cue, i_kind),
    (cues.description_cue,),
    (cues.description_cue, j_role),
    (cues.speaker_cue,),
    (cues.speaker_cue, dialogue.i_part),
    (cues.address_cue,),
    (cues.i_opening, cues.subject_cue, i_kind),
    (cues.i_opening, cues.description_cue),
    (cues.i_opening, i_kind, meaning.sort_fit),
    (cues.i_opening, i_kind, entities.guess),
    (cues.i_opening, i_kind, j_kind),
    (meaning.name_sex,),
    # How a report differs from a story.
    (context.i_passage, i_kind, j_kind),
    (context.i_passage, word_match),
    (context.i_passage, i_kind, entities.guess),
    (context.i_passage, meaning.fitting_distance),
    (context.i_passage, j_role),
    (context.i_passage, construction),
)
