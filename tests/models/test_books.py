"""What goes wrong only in a long text, on a short model-written scene that is repeated."""

import numpy as np
import pytest

import corewalk
from corewalk.features.candidates import is_pruned
from corewalk.models import drafts

OPENING = """[I]1 had known [Basil Hallward] for years, and [Mr. Gray] too.

"[Basil], [I] must go," said [Mr. Gray].

"""
SCENE = """[Basil] looked at [me], and [I] looked at [the stranger].

"Are [you] ready, [Watson]?" asked [Basil].

"[I] am," said [I].

"Good," said [Basil].

"[I] am not," said [the stranger].

There was a pause.

"[Miss Honeychurch], do [you] hear?" asked [Basil].

"[I] do," said [Lucy]. [The girl] frowned, and [Mr. Hallward] took [his] hat to [the school].

"""
ASIDE = "[Basil] had been at [Bolingbroke High School].\n\n"


@pytest.fixture(scope="module")
def book():
    (document,) = corewalk.loads(OPENING + SCENE * 3 + ASIDE + SCENE * 30)
    assert is_pruned(document)
    return corewalk.load_model("rich").resolve(document.without_labels())


def entities_of(book, *texts):
    own = (m for m, text in enumerate(book.document.mention_texts) if text in texts)
    return list({book.roots[m]: book.entity_of(m) for m in own}.values())


def test_all_forms_of_a_characters_name_are_one_entity(book):
    (basil,) = entities_of(book, "Basil", "Basil Hallward", "Mr. Hallward")
    assert basil["name"] == "Basil Hallward"
    assert book.pairs.present[book.pairs.names.index("one_character")]


def test_whoever_keeps_answering_to_a_name_has_it(book):
    (lucy,) = entities_of(book, "Lucy", "Miss Honeychurch")
    assert set(lucy["aliases"]) == {"Lucy", "Miss Honeychurch"}


def test_the_narrator_is_the_person_whom_others_call_by_name(book):
    assert entities_of(book, "Watson", "me") == [book.entity_of(0)]


def test_a_character_known_by_a_description_is_one_entity_of_their_own(book):
    (stranger,) = entities_of(book, "the stranger")
    assert (stranger["name"], stranger["kind"]) == ("the stranger", "person")


def test_a_girl_is_no_man_and_a_passing_name_collects_nothing(book):
    assert entities_of(book, "The girl") == entities_of(book, "Lucy")
    assert [each["size"] for each in entities_of(book, "Bolingbroke High School")] == [1]


def test_a_hero_who_is_named_only_once_keeps_the_pronouns():
    (story,) = corewalk.loads("[Ada Quill]1 woke. " + "[She]1 ran. " * 650)
    assert set(corewalk.load_model("rich").resolve(story).roots) == {0}


@pytest.mark.parametrize("mention", [0, 300, 600])
def test_a_draft_has_the_exact_roots_around_its_mention_and_finishes_as_a_resolution(book, mention):
    model, corrections = book.model.with_weights(stop=4), book.with_merge(1, 2).corrections
    exact = model.resolve(book.document, corrections=corrections)
    draft = drafts.draft(model, book.document, corrections, book.roots, mention)
    shown = slice(max(mention - 30, 0), mention + 30)
    assert draft.roots[shown] == exact.roots[shown]
    assert draft.roots != exact.roots
    assert np.array(draft.roots)[draft.roots].tolist() == draft.roots
    assert drafts.finished(draft).roots == exact.roots


def test_each_mentions_probability_is_its_entry_of_p(book):
    assert len(book.pairs.blocks) > 1
    expected = book.root_probabilities[np.arange(len(book.roots)), book.roots]
    assert book.probabilities == pytest.approx(expected, rel=1e-10)
