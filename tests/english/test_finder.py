"""The mention finder: its arithmetic against plain loops, and what the shipped weights find."""

from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from corewalk.english.finder import spans as finder
from corewalk.english.finder.network import EDGE_LOGIT, INSIDE_SCALE, shipped_network
from corewalk.english.finder.spans import MENTION_STYLES, find_mentions, one_extent_each, without_crossing
from corewalk.formats import read_upload
from corewalk.text.document import text_order
from tests.formats.support import cross

LINES = """The mayor of Hull , who lost his keys , asked Zorvath Quill and her two brothers for a boat .
She sold it to them in 1999 .
A heron watched the old miller 's daughter
Ada"""
SENTENCES = [line.split() for line in LINES.splitlines()]


def found(text, style="all"):
    (document,) = read_upload("text", text, "text", mentions=style).documents
    return [" ".join(document.text[start:end].split()) for start, end in document.mention_offsets]


def plain_lstm(weights, layer, side, vectors):
    from_input, from_state, bias = (weights[f"{layer}.{name}"][side] for name in ("input", "state", "bias"))
    state = cell = np.zeros(len(from_state))
    for vector in vectors:
        admit, keep, content, show = np.split(vector @ from_input + state @ from_state + bias, 4)
        cell = expit(keep) * cell + expit(admit) * np.tanh(content)
        state = expit(show) * np.tanh(cell)
        yield state


def plain_logits(network, sentence, style):
    """One sentence, one word and one span at a time, in double precision."""
    weights, layers = network.weights, [np.vstack([network.word_vectors([word]) for word in sentence])]
    for layer in ("lstm0", "lstm1"):
        rightward = list(plain_lstm(weights, layer, 0, layers[-1]))
        leftward = list(plain_lstm(weights, layer, 1, layers[-1][::-1]))[::-1]
        layers.append(np.hstack([rightward, leftward]))
    states = layers[1] + layers[2]
    edges = states @ weights[f"{style}.edges"] + weights[f"{style}.edges_bias"]
    start, end, inside = np.split(
        states @ weights[f"{style}.parts"] + weights[f"{style}.parts_bias"], 3, axis=1
    )
    for first in range(len(sentence)):
        for last in range(first, len(sentence)):
            if min(edges[first, 0], edges[last, 1]) > EDGE_LOGIT:
                hidden = start[first] + end[last] + INSIDE_SCALE * inside[first : last + 1].sum(axis=0)
                hidden = np.maximum(hidden + weights[f"{style}.widths"][last - first], 0)
                yield (
                    first,
                    last,
                    (hidden @ weights[f"{style}.output"] + weights[f"{style}.output_bias"]).item(),
                )


@pytest.mark.parametrize("style", MENTION_STYLES)
def test_a_batch_is_scored_as_plain_loops_score_each_span(style):
    network, expected, start = shipped_network(), {}, 0
    for sentence in SENTENCES:
        for first, last, logit in plain_logits(network, sentence, style):
            expected[start + first, start + last] = logit
        start += len(sentence)
    first, last, logits = (values.tolist() for values in network.scored_spans(SENTENCES, style))
    assert len(expected) > 20
    assert dict(zip(zip(first, last, strict=True), logits, strict=True)) == pytest.approx(expected, abs=1e-3)


def test_the_mentions_do_not_depend_on_the_batches(monkeypatch):
    sentences = [*SENTENCES[::-1], [], *SENTENCES]
    together = find_mentions(sentences)
    monkeypatch.setattr(finder, "_BATCH_WORDS", 1)
    assert find_mentions(sentences) == together != []


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)).map(sorted).map(tuple), unique=True))
def test_a_span_is_dropped_only_for_crossing_a_better_one(best_first):
    kept = []
    for span in best_first:
        if not any(cross(span, other) or cross(other, span) for other in kept):
            kept.append(span)
    assert without_crossing(best_first) == kept


WORDS = st.sampled_from(
    ["the", "old", "boat", "Ada", "'s", "of", "her", "_", "sold", "and", ",", "4", "", "漢"]
)


@settings(deadline=None)
@given(st.lists(st.lists(WORDS), max_size=3), st.sampled_from(MENTION_STYLES))
def test_mentions_are_in_order_lie_in_one_sentence_and_never_cross(sentences, style):
    spans = find_mentions(sentences, style)
    sentence_of = [number for number, sentence in enumerate(sentences) for _ in sentence]
    assert spans == sorted(set(spans), key=text_order)
    assert all(0 <= first <= last and sentence_of[first] == sentence_of[last] for first, last in spans)
    assert not any(cross(one, other) for one in spans for other in spans)


def test_a_sentence_that_never_ends_is_read_to_its_end():
    assert found("and then Ada saw the miller , " * 100, "literary").count("Ada") == 100


def test_the_weights_are_small_and_carry_their_credits():
    assert len((files("corewalk") / "trained" / "mention-finder.npz").read_bytes()) < 5_000_000
    credits = shipped_network().weights["credits"].tobytes().decode()
    assert all(name in credits for name in ("Bamman", "Zeldes", "CC BY 4.0", "roberta-base"))


PHRASES = {
    "Marie Curie was born in Warsaw.": ["Marie Curie", "Warsaw"],
    "The firm said its profits in Brazil fell sharply.": [
        "The firm",
        "its profits in Brazil",
        "its",
        "Brazil",
    ],
    "A thirsty goat found a well, and he drank.": ["A thirsty goat", "a well", "he"],
    "did you feed my cat? i left her food on the table": [
        "you",
        "my cat",
        "my",
        "i",
        "her food",
        "her",
        "the table",
    ],
    "Ines, would you hand the map to Piet?": ["Ines", "you", "the map", "Piet"],
    "The pilot and the cook were lost when they saw a light.": [
        "The pilot and the cook",
        "The pilot",
        "the cook",
        "they",
        "a light",
    ],
}


def test_most_referring_phrases_are_found_and_little_else():
    """A learned model misses a few, and which ones changes with each training."""
    proposed = {(text, phrase) for text in PHRASES for phrase in found(text)}
    expected = {(text, phrase) for text, phrases in PHRASES.items() for phrase in phrases}
    assert len(proposed & expected) >= 0.85 * len(expected)
    assert len(proposed - expected) <= 1


@pytest.mark.parametrize(
    ("shorter", "added", "are_rivals"),
    [
        ("a crow", "sitting in a tree", True),
        ("its sales", "rose by 12 percent", True),
        ("the crow 's", "nest", False),
        ("the king", "of Spain", True),
        ("Bo", "’s", True),
        ("Ada", ", the pilot", True),
        ("Bo", "'s dog", False),
        ("Ada", ", Bo and Cy", False),
        ("Hull", "University", False),
    ],
)
def test_one_phrase_is_kept_at_its_better_extent(shorter, added, are_rivals):
    tokens = f"{shorter} {added}".split()
    spans = [(0, len(shorter.split()) - 1), (0, len(tokens) - 1)]
    for best_first in (spans, spans[::-1]):
        assert list(one_extent_each(best_first, tokens)) == best_first[: 1 if are_rivals else 2]


def test_literary_mentions_are_people_and_places():
    text = "The miller put a letter and his watch on the table, and walked to the village."
    assert found(text, "literary") == ["The miller", "his", "the village"]
    assert {"a letter", "his watch", "the table"} < set(found(text, "all"))


@pytest.mark.parametrize(
    "name", ["Thorvald", "Ysolde", "Pip", "Okonkwo", "Mr. Quillfeather", "Miss Edda Holt"]
)
@pytest.mark.parametrize(
    ("frame", "others"),
    [
        ("“I am sure {} will come,” said she.", ["I", "she"]),
        ('"It is late," said {}, rising.', []),
        ("‘Oh {}, how could you?’", ["you"]),
        ("'Come here, {}!' he cried.", ["he"]),
        ("{} laughed--and _she_ did\nnot.", ["she"]),
        ("It was _{}_--nobody doubted it--who\nspoke.", ["nobody"]),
    ],
)
def test_new_names_have_clean_edges_in_any_typography(name, frame, others):
    assert set(found(frame.format(name), "literary")) - set(others) == {name}
