"""What the built-in sets gain in the names-first graph: moves forward to a name, and moves between names."""

from collections import Counter, defaultdict

import numpy as np

from corewalk.english.bearers import Naming, naming
from corewalk.features import cues
from corewalk.features.basic import points_forward
from corewalk.features.encoding import Term
from corewalk.features.feature import binned, choice, feature, first_true
from corewalk.features.quotations import quotation
from corewalk.features.rich import dialogue, entities, meaning
from corewalk.features.rich.grammar import Form, Role, form, i_kind, j_kind, j_role, role
from corewalk.features.rich.names import count_earlier, word_match
from corewalk.features.sides import Array, Side, Text, once, per_mention


@once
def _naming(text: Text) -> Naming:
    return naming(text.document)


@per_mention
def _bears_a_name(text: Text) -> Array:
    return _naming(text).is_name


@per_mention
def _is_introduction(text: Text) -> Array:
    return count_earlier(_naming(text).meaning.tolist()) == 0


@per_mention
def _named_before(text: Text) -> Array:
    """Whether a mention's guessed entity has had a name by then."""
    entity, names = dialogue.entity(text), np.flatnonzero(_bears_a_name(text))
    first_name = np.full(entity.max(initial=0) + 1, text.size)
    np.minimum.at(first_name, entity[names], names)
    return first_name[entity] <= text.index


@feature
def compatible_names(i: Side, j: Side) -> Array:
    """Two names that can mean one person: "Lizzy" and "Miss Elizabeth Bennet"."""
    return _naming(i.whole).compatible(i.mentions, j.mentions)


@feature
def forward_distance(i: Side, j: Side) -> Array:
    """How many mentions after i the name j comes, as log(distance)."""
    return np.log(np.maximum(j.index - i.index, 1))


@choice(None, "names_compatible", "names_incompatible", "to_earlier_name", "to_later_name")
def name_move(i: Side, j: Side) -> Array:
    """A move from a name to one that can or cannot mean the same, or from another mention to a name."""
    to_name = _bears_a_name(j)
    return first_true(compatible_names(i, j), _bears_a_name(i), to_name & (j.index < i.index), to_name)


@choice(None, *(f"ahead_{span}" for span in ("1", "2", "3_to_4", "5_to_8", "9_to_16", "17_to_32", "33_on")))
def mentions_ahead(i: Side, j: Side) -> Array:
    """How many mentions after i the name j comes."""
    return binned(j.index - i.index, (1, 2, 3, 5, 9, 17, 33))


@choice(None, "ahead_to_new_name", "ahead_to_known_name")
def name_ahead(i: Side, j: Side) -> Array:
    """Whether the name j that follows i is the first of its bearer."""
    ahead = j.index > i.index
    return first_true(ahead & _is_introduction(j), ahead)


@choice("i_not_yet_named", "i_already_named")
def i_named(i: Side) -> Array:
    """Whether i's guessed entity has had a name so far."""
    return _named_before(i)


@per_mention
def _use_of_name(text: Text) -> Array:
    """0 for no name; else whether its bearer is named only in speech, seldom in the narration, or often."""
    meaning = _naming(text).meaning + 1
    narrated = np.bincount(meaning, quotation(text) < 0)[meaning]
    called = np.bincount(meaning, role(text) == Role.VOCATIVE)[meaning]
    levels = first_true((narrated == 0) & (called > 0), narrated == 0, narrated <= 2, narrated > 2)
    return levels * _bears_a_name(text)


@choice(None, "j_only_called", "j_only_spoken_of", "j_seldom_narrated", "j_often_narrated")
def j_name_use(j: Side) -> Array:
    """How the text names j's bearer. A narrator's name is called out in speech, and is not narrated."""
    return _use_of_name(j)


@per_mention
def _standing(text: Text) -> Array:
    is_first = count_earlier(dialogue.entity(text).tolist()) == 0
    is_narrator = (form(text) == Form.I) & (quotation(text) < 0)
    opens = is_first & (np.bincount(dialogue.entity(text))[dialogue.entity(text)] > 2)
    levels = first_true(is_narrator & is_first, is_narrator, opens, is_first, text.is_pronoun)
    return levels * ~_bears_a_name(text)


@choice(None, "i_opens_narrator", "i_is_narrator", "i_opens_entity", "i_opens_little", "i_later_pronoun")
def i_standing(i: Side) -> Array:
    """Whether i is the narrator's "I", and whether it is the first of its guessed entity."""
    return _standing(i)


@per_mention
def _answerer(text: Text) -> Array:
    """For a name: the guessed entity that most often speaks next to a quotation that calls it, or -1."""
    quotes, meaning = quotation(text).tolist(), _naming(text).meaning.tolist()
    speakers = dict(zip(quotes, dialogue.speaker(text).tolist(), strict=True))
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for call in np.flatnonzero((role(text) == Role.VOCATIVE) & _bears_a_name(text)).tolist():
        quote = quotes[call]
        beside = {
            speakers[each] for each in (quote - 1, quote + 1) if min(quote, each) >= 0 and each in speakers
        }
        votes[meaning[call]].update(sorted(beside - {speakers[quote]}))
    found = {bearer: counts.most_common(1)[0][0] for bearer, counts in votes.items() if counts}
    return np.array([found.get(bearer, -1) for bearer in meaning], dtype=np.int32)


@feature
def answers_to_name(i: Side, j: Side) -> Array:
    """Mention i's guessed entity is who mostly answers when the name j is called."""
    return _answerer(j) == dialogue.entity(i)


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
)
