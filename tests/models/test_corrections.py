"""Corrections replace rows of Q, and nothing else."""

import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import corewalk
from corewalk import CorewalkError
from corewalk.core import reference as plain
from corewalk.english.analysis import analyse
from corewalk.features import candidates
from corewalk.models.correction_files import corrections_text, parse_corrections
from corewalk.text import editing
from tests.support import STORED, sample

NEWS = sample("news")
MODELS = [corewalk.load_model("basic", graph=graph) for graph in ("backward", "names-first", "full")]
MODELS.append(corewalk.load_model("basic", graph="names-first", kind="max-antecedent"))
MENTIONS = st.integers(0, len(NEWS.mentions) - 1)
NAMES = np.flatnonzero(analyse(NEWS).is_name).tolist()
# So few that the corrections of a sequence meet: names, and others before and after them.
FEW = st.sampled_from(sorted({*NAMES[:3], *NAMES[-2:], 1, 4, 9, 20, 30}))


ACTIONS = st.lists(
    st.tuples(st.sampled_from(["root", "link", "merge", "split"]), FEW, FEW), min_size=1, max_size=6
)
DECODERS = st.sampled_from(["roots", "best-link"])


def after(resolution, actions):
    """And the actions that were not refused. A split names the alias that its second mention is."""
    done = []
    for kind, i, j in actions:
        if kind != "split":
            resolution = getattr(resolution, f"with_{kind}")(*[i, j][: 1 + (kind != "root")])
        else:
            name = NAMES[j % len(NAMES)]
            try:
                resolution = resolution.with_split(name, analyse(NEWS).naming.names[name].written)
            except CorewalkError:
                continue
        done.append((kind, i, j))
    return resolution, done


def groups_of(resolution):
    """The mentions whose rows are replaced, by group."""
    fixed = resolution.walk.fixed
    return {frozenset(m for m in fixed if fixed[m] == head) for head in fixed.values()}


@settings(max_examples=60)
@given(st.sampled_from(MODELS), st.sampled_from(["root", "link", "merge"]), MENTIONS, MENTIONS)
def test_one_correction_replaces_the_rows_that_it_should(model, kind, i, j):
    resolution = model.resolve(NEWS)
    moves, stops, roots = resolution.transitions.copy(), resolution.stops.copy(), resolution.roots
    is_name = analyse(NEWS).is_name & (model.graph == "names-first")
    group = {"root": [i], "link": [i, roots[j]], "merge": [roots[i], roots[j]]}[kind]
    earlier, *later = sorted(set(group), key=plain.ranks(is_name).__getitem__)
    moves[group], stops[group] = 0, 0
    moves[later, earlier], stops[earlier] = 1, 1
    resolution, _ = after(resolution, [(kind, i, j)])
    expected = plain.root_probabilities(moves, stops)
    np.testing.assert_allclose(resolution.transitions, moves)
    np.testing.assert_allclose(resolution.root_probabilities, expected, atol=1e-9)
    np.testing.assert_allclose(expected[np.arange(len(stops)), resolution.roots], expected.max(axis=1))
    np.testing.assert_allclose(np.exp(resolution.walk.log_moves), resolution.walk.moves)
    np.testing.assert_allclose(np.exp(resolution.walk.log_stops), stops)


@settings(max_examples=100)
@given(st.sampled_from(MODELS), DECODERS, ACTIONS)
def test_each_correction_does_what_it_says_after_any_others(model, decode, actions):
    resolution = model.resolve(NEWS, decode)
    for kind, i, j in actions:
        before = resolution
        resolution, done = after(before, [(kind, i, j)])
        roots = resolution.roots
        if kind == "root":
            assert roots[i] == i
        elif kind != "split":
            assert roots[i] == roots[j]
        elif done:
            leaving, staying = resolution.corrections[-1].groups
            assert len({roots[m] for m in leaving}) == len({roots[m] for m in staying}) == 1
            assert roots[leaving[0]] != roots[staying[0]]


@settings(max_examples=100)
@given(st.sampled_from(MODELS), ACTIONS)
def test_the_groups_are_the_same_on_every_graph_and_their_earliest_stops(model, actions):
    made, _ = after(model.resolve(NEWS), actions)
    for other in MODELS[:3]:
        resolution = other.with_weights(stop=3).resolve(NEWS, corrections=made.corrections)
        assert groups_of(resolution) == groups_of(made)
        for group in groups_of(resolution):
            assert {resolution.roots[m] for m in group} == {
                min(group, key=resolution.pairs.ranks.__getitem__)
            }


@settings(max_examples=60)
@given(st.sampled_from(MODELS), st.lists(st.tuples(st.sampled_from(["link", "merge"]), FEW, FEW), max_size=6))
def test_groups_that_share_a_mention_are_one_and_only_a_mentions_last_link_counts(model, actions):
    resolution, _ = after(model.resolve(NEWS), actions)
    last_links = {i: place for place, (kind, i, _) in enumerate(actions) if kind == "link"}
    graph = nx.Graph()
    for place, (kind, i, _) in enumerate(actions):
        if kind == "merge" or last_links[i] == place:
            nx.add_path(graph, resolution.corrections[place].groups[0])
    assert groups_of(resolution) == set(map(frozenset, nx.connected_components(graph)))


@settings(max_examples=100)
@given(st.sampled_from(MODELS), DECODERS, ACTIONS, st.integers(0, 5))
def test_taking_back_gives_what_one_would_have_had(model, decode, actions, which):
    made, done = after(model.resolve(NEWS, decode), actions)
    assume(done)
    which %= len(done)
    expected, _ = after(model.resolve(NEWS, decode), done[:which] + done[which + 1 :])
    left_out = made.corrections[:which] + made.corrections[which + 1 :]
    for resolution in (made.without(made.corrections[which]), model.resolve(NEWS, decode, left_out)):
        assert (resolution.walk.fixed, resolution.roots) == (expected.walk.fixed, expected.roots)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_second_link_lets_go_of_the_first(model):
    (story,) = corewalk.loads("[The city]1 grew. Before [it]2 passed, [the plan]2 and [a tax]3 failed.")
    alone = model.with_weights(constant=-50).resolve(story)
    assert alone.with_link(1, 2).with_link(1, 0).groups == [[0, 1], [2], [3]]
    # "it" was the plan's root when the tax joined.
    assert alone.with_link(1, 2).with_merge(2, 3).with_link(1, 0).groups == [[0, 1], [2, 3]]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_link_and_a_merge_hold_together_on_every_graph(model):
    (story,) = corewalk.loads("Before [she]1 sailed, [Ada Quill]1 met [Miss Reed]2.")
    made = MODELS[1].with_weights(constant=-50).resolve(story).with_link(0, 1).with_merge(1, 2)
    assert model.with_weights(constant=-50).resolve(story, corrections=made.corrections).groups == [[0, 1, 2]]


def test_a_split_of_a_merged_entity_is_made_again_without_the_merge():
    (story,) = corewalk.loads("[Ada Quill]1 met [Bo Reed]2. [Ada]1 rowed. [Reed]2 slept. [Eve]3 hid.")
    made = MODELS[1].resolve(story).with_merge(0, 1).with_split(0, "Reed")
    assert made.groups == [[0, 1, 2], [3], [4]]
    apart = made.without(made.corrections[0])
    assert apart.groups == [[0, 2], [1], [3], [4]]
    assert [each.description for each in apart.corrections] == ["Split “Reed” from “Bo Reed”"]
    needless = MODELS[1].resolve(story).with_merge(0, 4).with_split(0, "Eve")
    assert needless.without(needless.corrections[0]).corrections == ()


def test_taking_back_under_other_weights_leaves_unrelated_corrections_alone():
    made = MODELS[0].resolve(NEWS).with_root(40).with_merge(0, MODELS[0].resolve(NEWS).entities[1]["root"])
    lumped = MODELS[0].with_weights(constant=50).resolve(NEWS, corrections=made.corrections)
    assert lumped.without(made.corrections[0]).corrections[0].groups == made.corrections[1].groups


@settings(max_examples=60)
@given(st.sampled_from(MODELS), st.lists(st.lists(FEW, min_size=1, max_size=3), max_size=5))
def test_of_corrections_that_give_only_groups_the_later_counts(model, groups):
    """As saved by release 4b2a0bb."""
    free = model.resolve(NEWS)
    moves, stops = free.transitions.copy(), free.stops.copy()
    for group in groups:
        earlier, *later = sorted(set(group), key=free.pairs.ranks.__getitem__)
        moves[group], stops[group] = 0, 0
        moves[later, earlier], stops[earlier] = 1, 1
    resolution = model.resolve(NEWS, corrections=[corewalk.Correction("", (tuple(g),)) for g in groups])
    np.testing.assert_allclose(
        resolution.root_probabilities, plain.root_probabilities(moves, stops), atol=1e-9
    )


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
    _, (read,) = parse_corrections(corrections_text({NEWS: made}), "c.json", [edited])["news"]
    assert (read.description, read.groups) == (made[0].description, ((6,),))


def test_a_file_of_version_1_opens():
    read = parse_corrections((STORED / "corrections-1.json").read_bytes(), "c.json", [NEWS, sample("chain")])
    assert list(read) == ["chain"]
    assert MODELS[0].resolve(sample("chain"), corrections=read["chain"][1]).roots == [0, 1, 0, 3, 4, 1, 1, 4]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda data: data["documents"]["news"][0]["groups"][0][0].update(text="Bo"),
            "correction 1: news does not have the words 'Bo'",
        ),
        (lambda data: data["documents"]["news"][0].update(groups=[[]]), "the corrections file is damaged"),
        (lambda data: data.update(version=3), "upgrade corewalk"),
        (lambda data: data["documents"]["news"][0].update(kind="split"), "does not fit its kind"),
        (lambda data: data.update(documents={"other": []}), "are for other"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_by_name(change, message):
    data = json.loads(corrections_text({NEWS: MODELS[1].resolve(NEWS).with_root(7).corrections}))
    change(data)
    with pytest.raises(CorewalkError, match=f"^c.json: .*{message}"):
        parse_corrections(json.dumps(data), "c.json", [NEWS, sample("bush")])
