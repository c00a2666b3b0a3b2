"""Edits keep every mention's words, label and attributes together."""

import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from corewalk.core.exceptions import CorewalkError
from corewalk.formats import dump, loads
from corewalk.text import editing
from tests.formats.support import cluster_texts, documents

(FERRY,) = loads("[Ada Quill]1 sold [[her]1 boat]2. [It]2 leaked.")
(PAIRS,) = loads(
    json.dumps(
        {"mentions": ["Bush", "a crowd", "he"], "pair_features": {"f": [[0, 1, 2], [3, 0, 4], [5, 6, 0]]}}
    )
)


def test_a_new_mention_is_a_gold_cluster_of_its_own():
    assert cluster_texts(editing.add_mention(FERRY, (1, 1))) == [
        ["Ada Quill", "her"],
        ["Quill"],
        ["her boat", "It"],
    ]
    assert not editing.add_mention(FERRY.without_labels(), (1, 1)).has_gold


def test_a_mention_moves_to_another_cluster_or_to_its_own():
    assert editing.move_mention(FERRY, 3, beside=0).gold_groups == [[0, 2, 3], [1]]
    assert editing.move_mention(FERRY, 3, beside=None).gold_groups == [[0, 2], [1], [3]]
    assert editing.move_mention(FERRY.without_labels(), 2, beside=0).gold_groups == [[0, 2]]


def test_predictions_become_gold():
    assert editing.accept_as_gold(FERRY, [[0, 3], [1], [2]]).gold_groups == [[0, 3], [1], [2]]


def test_a_changed_word_changes_the_mentions_that_hold_it_and_the_digest():
    edited = editing.change_word(FERRY, 3, "his very own")
    assert edited.mention_texts == ("Ada Quill", "his very own boat", "his very own", "It")
    assert list(map(len, edited.sentences)) == [8, 3]
    assert edited.digest != FERRY.digest


def test_pair_features_lose_the_row_and_column_of_a_removed_mention():
    edited = editing.remove_mention(PAIRS, 1)
    assert (edited.tokens, edited.mentions) == (("Bush", "he"), ((0, 0), (1, 1)))
    assert edited.pair_features["f"].tolist() == [[0, 2], [5, 0]]
    assert editing.change_word(PAIRS, 0, "Mr Bush").tokens == ("Mr Bush", "a crowd", "he")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda: editing.add_mention(FERRY, (0, 1)), "already"),
        (lambda: editing.add_mention(FERRY, (3, 99)), "no words"),
        (lambda: editing.add_mention(PAIRS, (0, 1)), "no pair features"),
        (lambda: editing.remove_mention(FERRY, -1), "no mention -1"),
        (lambda: editing.move_mention(FERRY, 0, 4), "no mention 4"),
        (lambda: editing.change_word(FERRY, 0, " "), "empty"),
        (lambda: editing.change_word(FERRY, 0, "\ud800"), "cannot be shown"),
        (lambda: editing.change_word(FERRY, 99, "a"), "no word 99"),
    ],
)
def test_an_impossible_edit_is_refused(edit, message):
    with pytest.raises(CorewalkError, match=message):
        edit()


@given(documents(speakers=True, attributes=True), st.data())
def test_removing_a_new_mention_restores_the_document(document, data):
    token = st.integers(0, len(document.tokens) - 1)
    span = tuple(sorted(data.draw(st.tuples(token, token))))
    assume(span not in document.mentions)
    added = editing.add_mention(document, span)
    assert loads(dump(added)) == [added]
    assert editing.remove_mention(added, added.mentions.index(span)) == document


@given(documents(speakers=True), st.data())
def test_changing_a_word_is_the_same_as_changing_it_in_each_mention(document, data):
    token = data.draw(st.integers(0, len(document.tokens) - 1))
    edited = editing.change_word(document, token, "two words")
    words = [*document.tokens[:token], "two words", *document.tokens[token + 1 :]]
    assert edited.mention_texts == tuple(
        " ".join(words[first : last + 1]) for first, last in document.mentions
    )
    assert loads(dump(edited)) == [edited]
