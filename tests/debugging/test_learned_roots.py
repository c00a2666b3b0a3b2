from dataclasses import replace

import numpy as np
import pytest

import corewalk
from corewalk.debugging import learned_roots as learned
from corewalk.models.training import fit_quietly
from tests.support import SAMPLES


@pytest.fixture(scope="module")
def fit():
    return corewalk.train(corewalk.load(SAMPLES))


def test_each_cluster_has_its_shares_their_history_and_the_decoded_root(fit):
    clusters = learned.learned_roots(fit)
    assert len(clusters) == sum(len(members) > 1 for each in fit.documents for members in each.gold_groups)
    for cluster in clusters:
        roots = fit.model.resolve(fit.documents[cluster.document]).roots
        decoded = [roots[member] for member in cluster.members]
        assert cluster.agreeing == decoded.count(cluster.decoded) == max(map(decoded.count, decoded))
        favoured = cluster.members[cluster.shares.argmax()]
        assert ("differs" not in cluster.flags) == (decoded.count(favoured) > len(decoded) / 2)
    steps, shares = learned.share_history(fit, clusters[0])
    assert (steps[0], steps[-1]) == (0, len(fit.trace) - 1)
    assert shares.sum(axis=1) == pytest.approx(1)
    assert (shares[0, 0], shares[-1]) == (1, pytest.approx(clusters[0].shares))


def test_a_pronoun_root_beside_a_name_and_a_spread_root_are_flagged():
    story = corewalk.loads("When [she]1 came in, [Ada Quill]1 sat down. [Bo]2 said that [he]2 was late.")
    first = fit_quietly(story, corewalk.models.TrainingOptions(roots="first"))
    assert {c.members: "pronoun" in c.flags for c in learned.learned_roots(first)} == {
        (0, 1): True,
        (2, 3): False,
    }
    even = fit_quietly(story, corewalk.models.TrainingOptions(one_stage=True, max_steps=0))
    assert all("spread" in cluster.flags for cluster in learned.learned_roots(even))
    assert not any("spread" in cluster.flags for cluster in learned.learned_roots(first))


def test_a_later_pin_needs_reward_or_the_full_graph_and_then_holds(fit):
    cluster = learned.learned_roots(fit)[0]
    name, (first, second, *_) = fit.documents[cluster.document].name, cluster.members
    assert list(learned.ways_to_train(fit, {name: [first]})) == ["same"]
    ways = learned.ways_to_train(fit, {name: [second]})
    assert list(ways) == ["reward", "full"]
    for options in ways.values():
        again = fit_quietly(fit.documents, replace(options, max_steps=4))
        assert again.root_shares(cluster.document)[second] == 1


def test_a_collapse_shows_as_every_mention_becoming_its_own_root(fit):
    collapsed = fit_quietly(fit.documents, replace(fit.options, one_stage=True))
    assert "stopping at once" in learned.collapse(collapsed)
    assert learned.collapse(fit) is None
    _, shares, gold = learned.own_root_history(collapsed)
    assert shares[-1] > 0.9
    roots = np.concatenate(
        [np.equal(fit.model.resolve(d).roots, range(len(d.mentions))) for d in fit.documents]
    )
    assert (
        learned.own_root_history(fit)[1][-1] == pytest.approx(roots.mean()) == pytest.approx(gold, abs=0.15)
    )


def test_the_clusters_that_cost_f1_come_first(fit):
    clusters, report = learned.learned_roots(fit), corewalk.errors(fit.documents, fit.model)
    for cluster in clusters:
        own = (error for error in report.errors if error.document is fit.documents[cluster.document])
        assert cluster.cost == max([0, *(error.cost for error in own if error.link[0] in cluster.members)])
    costs = [cluster.cost for cluster in clusters]
    assert costs == pytest.approx(sorted(costs, reverse=True))
    assert costs[0] > 0 == costs[-1]
