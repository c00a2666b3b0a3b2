"""Every weight is in one family."""

from pathlib import Path

import pytest

import corewalk
from corewalk.core.pairs import GRAPHS
from corewalk.features.built_in import BUILT_IN, SETS
from corewalk.features.families import FAMILIES, families_of

STORED = Path(__file__).parent.parent / "stored"


def assert_all_are_placed(features):
    families = families_of(features)
    assert tuple(families) == features.names
    assert set(families.values()) <= FAMILIES.keys() - {"own"}


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("name", SETS)
def test_every_built_in_weight_has_a_family(name, graph):
    assert_all_are_placed(corewalk.feature_set(name).for_graph(graph))
    assert_all_are_placed(corewalk.load_model(name, graph=graph).features)


@pytest.mark.parametrize("name", ["1-basic", "1-names-first", "1-rich", "2"])
def test_every_weight_of_a_stored_model_has_a_family(name):
    assert_all_are_placed(corewalk.load_model(STORED / f"model-{name}.json").features)


def test_no_feature_or_module_is_listed_twice_or_in_vain():
    features = " ".join(family.features for family in FAMILIES.values()).split()
    modules = " ".join(family.modules for family in FAMILIES.values()).split()
    assert (len(set(features)), len(set(modules))) == (len(features), len(modules))
    assert set(features) <= BUILT_IN.keys()
    assert set(modules) <= {each.function.__module__.rpartition(".")[2] for each in BUILT_IN.values()}
    used = families_of(corewalk.feature_set("encoder").for_graph("names-first")).values()
    assert set(used) == FAMILIES.keys() - {"own"}


def test_a_crossed_weight_goes_to_the_first_family_of_its_parts_and_a_users_features_to_their_own():
    @corewalk.feature
    def word_match(i, j):
        """It has the name of a built-in feature."""
        return i.head == j.head

    features = corewalk.feature_set("rich").joined_by(["same_head", "score"]).adding(word_match)
    features = features.with_conjunction("i_he", "sentences_2").with_conjunction("identical", "word_match")
    expected = {
        "from_definite & j_subject": "target",
        "identical & from_definite": "words",
        "identical & sentences_2": "distance",
        "i_he & sentences_2": "distance",
        **dict.fromkeys(["own_same_head", "score", "word_match", "identical & word_match"], "own"),
    }
    assert {name: families_of(features)[name] for name in expected} == expected
