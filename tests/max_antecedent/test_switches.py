"""What a step of `lbfgs` says about its switches, and its exact finish."""

from itertools import pairwise

import numpy as np
import pytest

import corewalk
from corewalk.core import limits
from corewalk.core.max_antecedent.search import search
from corewalk.core.trace import Switch
from corewalk.regions.history import History
from tests.max_antecedent.problems import build, naive_antecedents, naive_objective, random_documents
from tests.support import LITBANK, needs_corpora, sample


def test_each_step_counts_the_antecedents_that_differ_and_lists_some_of_them():
    rng = np.random.default_rng(0)
    documents = [(rng.standard_normal((3, 30, 30)), rng.integers(0, 4, 30)) for _ in range(2)]
    trace = [step for step in search(build(documents, 1), optimizer="lbfgs").best.trace if not step.event]
    assert max(step.switch_count for step in trace) > limits.SWITCHES
    for before, after in pairwise(trace):
        old, new = (naive_antecedents(documents, step.weights) for step in (before, after))
        changed = {(*contest, old[contest], j) for contest, j in new.items() if j != old[contest]}
        listed = {(each.document, each.mention, each.label, each.old, each.new) for each in after.switches}
        assert after.switch_count == len(changed)
        assert listed <= changed
        assert len(listed) == min(len(changed), limits.SWITCHES)


@pytest.mark.parametrize("kind", ["continuous", "indicators"])
def test_no_point_near_the_end_of_lbfgs_is_higher(kind):
    rng = np.random.default_rng(2)
    for _ in range(8):
        documents = random_documents(rng, kind, 3)
        best = search(build(documents, 0.3), optimizer="lbfgs").best
        nearby = best.weights + 1e-4 * rng.standard_normal((40, 3))
        assert best.stop_reason == "converged"
        assert max(naive_objective(documents, each, 0.3) for each in nearby) <= best.objective + 1e-9


def test_a_switch_is_summed_up_by_the_types_and_the_nearness_of_its_antecedents():
    story = corewalk.loads("[Ada]1 sailed, as [the pilot]1 must. [She]1 sang, and [she]1 slept.")
    features = corewalk.feature_set("basic").only(["pronoun_to_name", "same_pronoun"])
    start = {"pronoun_to_name": -1, "same_pronoun": 0.01}
    fit = corewalk.train(story, model="max-antecedent", features=features, start=start)
    switches = [switch for step in fit.trace for switch in step.switches]
    assert switches == [Switch(0, 2, 0, 1, 0), Switch(0, 3, 0, 2, 0)]
    assert History.of(fit).kinds() == [("pronouns leave the nearest mention for a name", 2)]


@needs_corpora
def test_on_real_text_it_proves_a_maximum_and_the_kinds_add_up_to_the_counts():
    fit = corewalk.train(corewalk.load(sorted(LITBANK.iterdir())[:3]), model="max-antecedent")
    trace = fit.to_json()["trace"]
    assert fit.converged
    assert max(len(step["switches"]) for step in trace) == limits.SWITCHES
    assert sum(count for _, count in History.of(fit).kinds()) == sum(step["switch_count"] for step in trace)


def test_on_a_few_sentences_the_rich_features_get_the_exact_finish_too():
    assert corewalk.train(sample("bush"), start_from="rich", model="max-antecedent").converged
