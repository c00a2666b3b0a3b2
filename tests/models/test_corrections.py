"""Corrections replace rows of Q, and nothing else."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import corewalk
from corewalk import CorewalkError
from corewalk.core import reference as plain
from corewalk.features import candidates
from corewalk.models.correction_files import corrections_text, parse_corrections
from corewalk.text import editing
from tests.support import STORED, sample

NEWS = sample("news")
MODELS = [corewalk.load_model("basic", graph=graph) for graph in ("backward", "names-first", "full")]
MODELS.append(corewalk.load_model("basic", graph="names-first", kind="max-antecedent"))
MENTIONS = st.integers(0, len(NEWS.mentions) - 1)


@settings(max_examples=60)
@given(
    st.sampled_from(MODELS),
    st.lists(st.tuples(st.sampled_from(["root", "link", "merge"]), MENTIONS, MENTIONS), max_size=4),
)
def test_each_correction_replaces_the_rows_that_it_should(model, actions):
    resolution = model.resolve(NEWS)
    moves, stops = resolution.transitions.copy(), resolution.stops.copy()
    is_name = corewalk.text.bearers.naming(NEWS).is_name & (model.graph == "names-first")
    for kind, i, j in actions:
        roots = resolution.roots
        group = {"root": [i], "link": [i, roots[j]], "merge": [roots[i], roots[j]]}[kind]
        earlier, *later = sorted(set(group), key=plain.ranks(is_name).__getitem__)
        moves[group], stops[group] = 0, 0
        moves[later, earlier], stops[earlier] = 1, 1
        resolution = getattr(resolution, f"with_{kind}")(*[i, j][: 1 + (kind != "root")])
        assert resolution.roots[i] == (i if kind == "root" else resolution.roots[j])
    expected = plain.root_probabilities(moves, stops)
    np.testing.assert_allclose(resolution.transitions, moves)
    np.testing.assert_allclose(resolution.root_probabilities, expected, atol=1e-9)
    np.testing.assert_allclose(expected[np.arange(len(stops)), resolution.roots], expected.max(axis=1))
    np.testing.assert_allclose(np.exp(resolution.walk.log_moves), resolution.walk.moves)
    np.testing.assert_allclose(np.exp(resolution.walk.log_stops), stops)


@pytest.mark.parametrize("decode", ["roots", "best-link"])
def test_what_walks_through_a_mention_follows_it(decode):
    (story,) = corewalk.loads("We met [Ada]1 and [Eve]2. [She]1 sang. [She]1 danced. [She]1 left.")
    resolution = MODELS[1].with_weights(same_pronoun=9).resolve(story, decode)
    assert [resolution.with_link(2, name).roots[2:] for name in (0, 1)] == [[0] * 3, [1] * 3]
    assert resolution.with_root(2).roots[2:] == [2] * 3
    assert resolution.corrections == ()


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_correction_outlasts_other_weights_and_another_graph(model):
    merged = MODELS[1].resolve(NEWS).with_merge(0, 3)
    ((one, other),) = merged.corrections[0].groups
    for constant in (-50, 10):
        roots = model.with_weights(constant=constant).resolve(NEWS, corrections=merged.corrections).roots
        assert roots[one] == roots[other]


def test_a_correction_reaches_past_the_candidates_of_a_long_document():
    size = candidates.EVERY_PAIR_MENTIONS + 1
    document = corewalk.Document.from_tokens(
        [f"thing{k}" for k in range(size)], [(k, k) for k in range(size)]
    )
    resolution = MODELS[1].with_weights(stop=30).resolve(document)
    assert resolution.pairs.find(size - 1, 3) is None
    merged = resolution.with_merge(size - 1, 3)
    assert merged.entities[0]["mentions"] == [3, size - 1]
    assert merged.root_distribution(size - 1)[3] == 1
    assert merged.pairs.scores(merged.model.vector).sum() == pytest.approx(resolution.walk.scores.sum())


@pytest.mark.parametrize("alias", ["Ada Quill", "Ada"])
def test_a_split_parts_one_name_from_the_rest_even_the_roots(alias):
    (story,) = corewalk.loads("[Ada Quill]1 rowed. [Ada]1 slept. [Ada Quill]1 woke. [Ada]1 sang. [Bo]2 hid.")
    resolution = MODELS[1].resolve(story)
    assert resolution.roots == [0, 0, 0, 0, 4]
    assert resolution.with_split(1, alias).roots == [0, 1, 0, 1, 4]
    with pytest.raises(CorewalkError, match="only name"):
        resolution.with_split(4, "Bo")
    with pytest.raises(CorewalkError, match="Eve"):
        resolution.with_split(0, "Eve")


def test_a_mention_that_is_not_there_is_refused():
    resolution = MODELS[0].resolve(NEWS)
    for wrong in (lambda: resolution.with_root(-1), lambda: resolution.with_link(0, 999)):
        with pytest.raises(CorewalkError, match="there is no mention"):
            wrong()
    with pytest.raises(CorewalkError, match="names a mention that the document lacks"):
        MODELS[0].resolve(sample("bush"), corrections=resolution.with_root(40).corrections)


def test_the_file_finds_its_mentions_after_others_have_gone():
    made = MODELS[1].resolve(NEWS).with_root(7).corrections
    edited = editing.remove_mention(NEWS, 2)
    (read,) = parse_corrections(corrections_text(NEWS, made), "c.json", [edited])["news"]
    assert (read.description, read.groups) == (made[0].description, ((6,),))


def test_a_file_of_version_1_opens():
    read = parse_corrections((STORED / "corrections-1.json").read_bytes(), "c.json", [NEWS, sample("chain")])
    assert list(read) == ["chain"]
    assert MODELS[0].resolve(sample("chain"), corrections=read["chain"]).roots == [0, 1, 0, 3, 4, 1, 1, 4]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda data: data["documents"]["news"][0]["groups"][0][0].update(text="Bo"),
            "correction 1: news has no mention 'Bo'",
        ),
        (lambda data: data["documents"]["news"][0].update(groups=[[]]), "the corrections file is damaged"),
        (lambda data: data.update(version=2), "upgrade corewalk"),
        (lambda data: data.update(documents={"other": []}), "are for other"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_by_name(change, message):
    data = json.loads(corrections_text(NEWS, MODELS[1].resolve(NEWS).with_root(7).corrections))
    change(data)
    with pytest.raises(CorewalkError, match=f"^c.json: .*{message}"):
        parse_corrections(json.dumps(data), "c.json", [NEWS, sample("bush")])
