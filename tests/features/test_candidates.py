import numpy as np
import pytest

import corewalk
from corewalk import Document
from corewalk.features import candidates
from corewalk.features.candidates import count_candidates, is_pruned
from corewalk.features.feature_set import feature_set

SIZE = candidates.EVERY_PAIR_MENTIONS + 50


@pytest.fixture(scope="module")
def long():
    """ "Ada Quill" and "the ferry" open it; "Ada" and "the boat" close it; in between all differ."""
    middle = [[f"thing{number}", "."] for number in range(SIZE - 4)]
    sentences = [["Ada", "Quill", "the", "ferry"], *middle, ["Ada", "the", "boat"]]
    end = 4 + 2 * len(middle)
    clusters = [[(0, 1), (end, end)], [(2, 3), (end + 1, end + 2)], *([(k, k)] for k in range(4, end, 2))]
    return Document.from_tokens(sentences, clusters=clusters)


def targets(pairs, mention):
    return pairs.targets[pairs.starts[mention] : pairs.starts[mention + 1]].tolist()


def test_a_long_document_keeps_the_nearest_and_those_of_the_same_name(long):
    pairs = feature_set("basic").compute(long, "backward")
    assert is_pruned(long)
    assert targets(pairs, 7) == list(range(7))
    assert targets(pairs, SIZE - 2) == [0, *range(SIZE - 102, SIZE - 2)]
    assert corewalk.load_model(kind="max-antecedent").resolve(long).roots[SIZE - 2] == 0


@pytest.mark.filterwarnings("ignore:training collapsed")
def test_only_training_keeps_the_gold_antecedent(long):
    basic = feature_set("basic")
    assert targets(basic.compute_for_training(long, "backward"), SIZE - 1)[0] == 1
    assert targets(basic.compute(long, "backward"), SIZE - 1)[0] == SIZE - 101
    assert np.isfinite(corewalk.train(long, model="max-antecedent", max_steps=2).objective)


def test_the_full_graph_has_each_pair_both_ways(long):
    backward, full = (feature_set("basic").compute(long, graph) for graph in ("backward", "full"))
    pairs = list(zip(backward.sources.tolist(), backward.targets.tolist(), strict=True))
    both_ways = sorted(pairs + [(j, i) for i, j in pairs])
    assert list(zip(full.sources.tolist(), full.targets.tolist(), strict=True)) == both_ways


@pytest.mark.parametrize("graph", ["backward", "full"])
def test_the_count_is_an_upper_bound_even_where_every_name_repeats(graph):
    words = [word for number in range(SIZE) for word in (f"Ada{number % 7}", f"Quill{number % 5}")]
    spans = [(2 * number, 2 * number + 1) for number in range(SIZE)]
    document = Document.from_tokens(words, clusters=[spans[k::211] for k in range(211)])
    listed = len(feature_set("basic").compute_for_training(document, graph).targets)
    assert listed <= count_candidates(document, graph) < 1.3 * listed


def test_a_short_document_keeps_every_pair():
    short = Document.from_tokens(["word"] * 200, [(k, k) for k in range(200)])
    assert not is_pruned(short)
    assert (
        len(feature_set("basic").compute(short, "full").targets) == count_candidates(short, "full") == 39_800
    )
