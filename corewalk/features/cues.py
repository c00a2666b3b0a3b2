"""What settles a short everyday text: a change of subject, another word for a thing, and who is talking."""

import numpy as np

from corewalk.english.word_lists import words
from corewalk.features.feature import choice, first_true
from corewalk.features.quotations import quotation, voice
from corewalk.features.rich import lexicon
from corewalk.features.rich.grammar import Form, Role, form, parents, role
from corewalk.features.rich.meaning import FITS, Sort, sort
from corewalk.features.rich.names import earlier_with_head
from corewalk.features.sides import Array, Side, Text, per_mention

_OPENING = 40
_LOOK_BACK, _SENTENCES_BACK = 25, 3
_PEOPLE = (Sort.MAN, Sort.WOMAN, Sort.PERSON, Sort.DOER)
_ORGANISATIONS = lexicon.GROUPS - words("family couple pair crowd audience public police staff") | words(
    "business bank lender insurer retailer airline maker carmaker automaker chipmaker manufacturer producer "
    "supplier operator publisher broadcaster studio giant startup start-up chain brand conglomerate charity "
    "regulator watchdog newspaper"
)
_OFFICES = lexicon.PEOPLE - lexicon.KIN | words(
    "president premier chancellor minister governor senator mayor leader executive boss billionaire star "
    "champion striker midfielder goalkeeper actress writer author poet artist composer scientist physicist"
)
_NAMED_PLACES = words("city town village capital country nation state province region island river lake")
_BIRDS = (
    "crow raven sparrow robin dove pigeon eagle hawk owl heron crane stork swan goose duck hen cock rooster "
    "parrot nightingale lark peacock magpie swallow gull canary"
)
_INSECTS = "ant bee wasp beetle fly grasshopper cricket butterfly moth spider"
_DOGS, _FISH = "puppy hound terrier spaniel poodle collie", "trout salmon carp pike shark cod"
_ANIMALS = (
    f"{_BIRDS} {_INSECTS} {_DOGS} {_FISH} dog cat kitten fox wolf lion tiger bear deer stag hare rabbit "
    "mouse rat horse pony donkey mule cow ox bull goat sheep lamb pig monkey elephant frog snake tortoise"
)
# A general word, and the more exact ones that it may stand for.
_KINDS = {
    general: words(exact)
    for generals, exact in (
        ("bird", _BIRDS),
        ("insect", _INSECTS),
        ("dog", _DOGS),
        ("fish", _FISH),
        ("animal creature beast pet", _ANIMALS),
        ("tree", "oak elm pine birch beech willow maple"),
        ("vehicle", "car van truck lorry bus taxi tractor"),
        ("building", "school church warehouse factory hotel hospital tower museum house library"),
        ("device machine gadget", "phone tablet laptop computer camera printer robot"),
        ("spacecraft craft", "probe rocket satellite capsule"),
        ("aircraft", "plane jet helicopter"),
    )
    for general in generals.split()
}
_SETS_OFF = words(", . ! ? ; : -- — hi hello hey dear thanks") | {""}


@choice(None, "in_the_opening")
def i_opening(i: Side) -> Array:
    """Mention i is among the first few dozen, where no chief character has emerged."""
    return i.index < _OPENING


@per_mention
def _latest_subject(text: Text) -> Array:
    """For "he", "she", "it" or "they": the last subject that fits, in this sentence or the last; or -1."""
    forms, sorts, sentences = form(text), sort(text).tolist(), text.sentence.tolist()
    subjects = np.flatnonzero((role(text) == Role.SUBJECT) & (forms > Form.YOU))
    voices, fits = voice(text).tolist(), FITS.tolist()
    found = np.full(text.size, -1, dtype=np.int32)
    for mention in np.flatnonzero((forms >= Form.HE) & (forms <= Form.THEY)).tolist():
        for earlier in subjects[: np.searchsorted(subjects, mention)][:-_LOOK_BACK:-1].tolist():
            if sentences[earlier] < sentences[mention] - 1:
                break
            if fits[sorts[mention]][sorts[earlier]] and voices[earlier] == voices[mention]:
                found[mention] = earlier
                break
    return found


@per_mention
def _follows_new_subject(text: Text) -> Array:
    subject = _latest_subject(text)
    is_new = ~text.is_pronoun & (earlier_with_head(text) == 0)
    return (subject >= 0) & is_new[subject] & (text.sentence[subject] < text.sentence)


@choice(None, "to_new_subject", "past_new_subject", "to_latest_subject", "past_latest_subject")
def subject_cue(i: Side, j: Side) -> Array:
    """Whether the pronoun i goes to the last subject that fits it, or past it, and whether that is new."""
    at, past, is_new = j.index == _latest_subject(i), j.index < _latest_subject(i), _follows_new_subject(i)
    return first_true(at & is_new, past & is_new, at, past)


@per_mention
def _described(text: Text) -> Array:
    """For a first "the company", "the president" or "the bird": the nearby mention that it fits; or -1."""
    sorts, roles, sentences = sort(text).tolist(), role(text).tolist(), text.sentence.tolist()
    is_first = (form(text) == Form.DEFINITE) & (earlier_with_head(text) == 0)
    ends_at_head = [phrase.head_place for phrase in text.phrases] == text.end - text.start
    found, around = np.full(text.size, -1, dtype=np.int32), parents(text)
    for mention in np.flatnonzero(is_first & ends_at_head & (text.end - text.start <= 2)).tolist():
        fitting = [
            earlier
            for earlier in range(mention - 1, max(mention - _LOOK_BACK, 0) - 1, -1)
            if sentences[earlier] >= sentences[mention] - _SENTENCES_BACK
            and around[mention] != earlier
            and _can_describe(text, mention, earlier, sorts)
        ]
        found[mention] = min(fitting, key=lambda earlier: roles[earlier] != Role.SUBJECT, default=-1)
    return found


def _can_describe(text: Text, mention: int, earlier: int, sorts: list[int]) -> bool:
    head, other, its_sort = text.phrases[mention].head, text.phrases[earlier], sorts[earlier]
    if not text.is_name[earlier]:
        return other.head in _KINDS.get(head, ())
    is_subject = role(text)[earlier] == Role.SUBJECT
    if head in _ORGANISATIONS:
        # A name that speaks or acts is taken for a person or, as "Liverpool", for a place.
        acts = is_subject and its_sort in (Sort.PERSON, Sort.PLACE) and not other.title
        is_one = its_sort in (Sort.UNKNOWN, Sort.GROUP, Sort.THING) or other.head in _ORGANISATIONS
        return (is_one or acts) and other.head.removesuffix("s") not in _ORGANISATIONS - {other.head}
    if text.sentence[earlier] == text.sentence[mention]:
        return False
    if head in _OFFICES:
        is_unlisted = its_sort == Sort.UNKNOWN and (is_subject or len(other.name_words) > 1)
        return is_unlisted or (its_sort in _PEOPLE and bool(FITS[sorts[mention], its_sort]))
    return head in _NAMED_PLACES and its_sort in (Sort.PLACE, Sort.UNKNOWN)


@choice(None, "of_its_kind", "describes_organisation", "describes_person", "describes_place")
def description_cue(i: Side, j: Side) -> Array:
    """Mention i is a first "the bird", "the company" or "the mayor", and j the nearby one that it fits."""
    return (_described(i) == j.index) * _description(i)


@per_mention
def _description(text: Text) -> Array:
    kinds = (~text.is_name[_described(text)], text.head.isin(_ORGANISATIONS), text.head.isin(_OFFICES))
    return first_true(*kinds, text.is_name[_described(text)])


def _opens_sentence(text: Text) -> Array:
    return text.start == np.searchsorted(text.sentence_of_token, text.sentence)


@per_mention
def _speaker(text: Text) -> Array:
    """Who says each mention outside any quotation, where the text has speakers; or -1."""
    speakers = text.document.speakers or ("",) * len(text.document.tokens)
    numbers = {"": -1}
    own = np.array([numbers.setdefault(speakers[first], len(numbers)) for first in text.start.tolist()], int)
    return np.where(quotation(text) < 0, own, -1)


@per_mention
def _participant(text: Text) -> Array:
    """The speaker whom a "Sam:", an "I" or a "you" means; or -1. "You" spoke last, or else speaks next."""
    speaker, hearer = _speaker(text), np.full(text.size, -1)
    spoken = speaker[speaker >= 0]
    opens_turn = np.diff(spoken, prepend=-1) != 0
    if opens_turn.sum() > 1:
        hearer[speaker >= 0] = spoken[opens_turn][np.abs(np.cumsum(opens_turn) - 2)]
    is_label = _opens_sentence(text) & (text.word_after == ":") & ~text.is_pronoun
    return np.select([is_label | (form(text) == Form.I), form(text) == Form.YOU], [speaker, hearer], -1)


@choice(None, "same_participant", "other_participant", "participant_and_outsider")
def speaker_cue(i: Side, j: Side) -> Array:
    """In a chat or a transcript: whether "Sam:", "I" and "you" mean one speaker, or one of them neither."""
    own, other = _participant(i), _participant(j)
    both = (own >= 0) & (other >= 0)
    return first_true(both & (own == other), both, (own >= 0) | (other >= 0))


@per_mention
def _is_called(text: Text) -> Array:
    """As "Marta" in "Marta, would you" and "thank you, Marta", where no quotation or speaker shows it."""
    is_set_off = (_opens_sentence(text) | text.word_before.isin(_SETS_OFF)) & text.word_after.isin(
        _SETS_OFF - {":"}
    )
    has_you = np.isin(text.sentence, text.sentence[form(text) == Form.YOU])
    return text.is_name & is_set_off & has_you & (np.array(parents(text), dtype=int) < 0)


@choice(None, "you_to_name_called", "you_to_you_nearby")
def address_cue(i: Side, j: Side) -> Array:
    """Mention i is "you", and j a name that is called, or another "you", in the same voice and close by."""
    near = (form(i) == Form.YOU) & (voice(i) == voice(j)) & (np.abs(i.sentence - j.sentence) <= 2)
    return first_true(near & _is_called(j), near & (form(j) == Form.YOU))
