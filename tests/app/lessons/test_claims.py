"""What each lesson says is true, worked out here apart from the lesson's own check where that can be done."""

import itertools
import re

import numpy as np
import pytest

import corewalk
from corewalk.app.lessons import lessons
from corewalk.app.lessons.climbing import STORY as PEAKS
from corewalk.app.lessons.course import (
    backward_or_full,
    finding_the_top,
    game,
    learning_the_roots,
    probabilities,
    regions,
    roots_not_links,
)
from corewalk.core.walk.walkers import release

ANSWERS = {
    ("game", "Walkers"): "More than 600",
    ("probabilities", "Equations"): "One cluster",
    ("roots-not-links", "Outvoted"): "“Ada Quill”",
    ("roots-not-links", "Row by row"): "Only the rows above it",
    ("backward-or-full", "Pronoun first"): "“Nora Finch”",
    ("backward-or-full", "Loops"): "All of them",
    ("backward-or-full", "Its own root"): "Never",
    ("backward-or-full", "Names first"): "Two, each rooted at a name",
    ("learning-the-roots", "Two objectives"): "Only reward",
    ("learning-the-roots", "Not concave"): "Lower than at both ends",
    ("learning-the-roots", "Collapse"): "Every mention alone",
    ("regions", "Kinks"): "It bends sharply",
    ("regions", "α*"): "Above the local one",
    ("regions", "Valley and ridge"): "It slides along the boundary",
    ("finding-the-top", "Overshoot"): "No, it also falls",
    ("finding-the-top", "Restarts"): "Where the earlier run ended",
    ("finding-the-top", "Enumeration"): "A dozen or so",
}


@pytest.mark.parametrize(("lesson", "part"), ANSWERS)
def test_the_model_gives_the_answer_that_the_words_explain(lesson, part):
    assert lessons()[lesson].part(part).verdict.answer == ANSWERS[lesson, part]


@pytest.mark.parametrize(
    ("resolution", "start"),
    [(game.RESOLUTION, game.HE), (backward_or_full.MODEL.resolve(backward_or_full.STORY), 0)],
    ids=["backward", "loop"],
)
def test_walkers_approach_the_exact_root_probabilities(resolution, start):
    count, exact = 20_000, resolution.root_distribution(start)
    shares = np.bincount(release(resolution.walk, start, count).ends, minlength=len(exact)) / count
    assert np.all(np.abs(shares - exact) <= 4 * np.sqrt(exact * (1 - exact) / count))


def test_releasing_more_walkers_keeps_those_already_counted():
    few, many = (release(game.RESOLUTION.walk, game.HE, count) for count in (11, 1005))
    assert many.ends[:11].tolist() == few.ends.tolist()
    assert many.paths[:6] == few.paths[5:]
    assert [path[-1] for path in many.paths] == many.ends[5:].tolist()
    assert all(path[0] == game.HE and path == sorted(set(path), reverse=True) for path in many.paths)


@pytest.mark.parametrize("stop", [-6, 1, 6])
def test_each_equation_adds_up_to_the_models_probability(stop):
    resolution = probabilities.MODEL.with_weights(stop=stop).resolve(probabilities.STORY)
    for i, j in probabilities.LABELS:
        formula = probabilities.equation(resolution, i, j).split("$")[1]
        worked, stated = formula.split(" = ", 1)[1].split(r"\mathbf")
        if j == probabilities.ENDS:
            truth = resolution.root_probabilities[i, resolution.roots[i]]
            products = [map(float, term.split(r"\cdot")) for term in worked.strip("= ").split("+") if term]
            total = sum(np.prod(list(factors)) for factors in products) if worked else truth
        else:
            truth = resolution.stops[i] if j == probabilities.STOPS else resolution.transitions[i, j]
            top, *bottom = np.exp(np.array(re.findall(r"e\^\{(.+?)\}", worked), dtype=float))
            total = top / sum(bottom)
        assert stated == f"{{{truth:.3f}}}"
        assert total == pytest.approx(truth, abs=0.004)


def test_stop_goes_from_one_cluster_through_the_gold_to_singletons():
    stops = probabilities.STOP.low, probabilities.STOP.start, probabilities.STOP.high
    groups = [
        probabilities.MODEL.with_weights(stop=stop).resolve(probabilities.STORY).groups for stop in stops
    ]
    assert groups == [[[0, 1, 2, 3]], probabilities.STORY.gold_groups, [[0], [1], [2], [3]]]


def test_two_weak_links_outvote_the_best_without_any_of_them_changing():
    apart, joined = roots_not_links.MODEL.resolve(roots_not_links.STORY), roots_not_links.JOINED
    assert np.array_equal(apart.transitions[3], joined.transitions[3])
    assert joined.model.resolve(joined.document, "best-link").roots[3] == apart.roots[3] == 2
    assert joined.groups == joined.document.gold_groups


def test_the_full_graph_roots_an_early_pronoun_at_its_name():
    model, story = backward_or_full.MODEL, backward_or_full.STORY
    assert model.with_graph("backward").resolve(story).roots == [0, 0, 2]
    assert model.resolve(story).roots == [1, 1, 2]


def test_the_order_alone_keeps_two_names_from_joining_through_a_pronoun():
    model, story = backward_or_full.ORDERED, backward_or_full.FARE
    full = model.with_graph("full").resolve(story).walk
    weights = np.zeros((3, 3))
    weights[full.pairs.sources, full.pairs.targets] = np.exp(full.scores)
    # Here "Henry" may move to "Tom" in both orders, so the rule on compatible names has no part.
    for graph, ranks, roots in (("backward", [0, 1, 2], [0, 0, 0]), ("names-first", [2, 0, 1], [1, 1, 2])):
        allowed = weights * np.greater.outer(ranks, ranks)
        totals = np.exp(model.stop) + allowed.sum(axis=1)
        assert np.linalg.inv(np.diag(totals) - allowed).argmax(axis=1).tolist() == roots
        assert model.with_graph(graph).resolve(story).roots == roots


def test_released_links_keep_their_part_numbers():
    titles = [part.title for part in lessons()["backward-or-full"].parts]
    assert titles[:3] == ["Pronoun first", "Loops", "Its own root"]


def test_the_expected_length_of_a_walk_round_the_loop_is_what_walkers_take():
    resolution = backward_or_full.MODEL.with_weights(gender_agrees=4).resolve(backward_or_full.LOOP)
    taken = release(resolution.walk, 0, 20_000).moves.mean()
    assert backward_or_full.expected_moves(resolution) == pytest.approx(taken, rel=0.03)


def test_the_inequality_that_makes_a_root_its_own_root():
    for number in range(20):
        chances = backward_or_full.drawn(number).root_probabilities
        for i, j in itertools.permutations(range(len(chances)), 2):
            assert np.all(chances[i] >= chances[i, j] / chances[j, j] * chances[j] - 1e-12)


def test_reward_abandons_one_pronoun_and_log_reward_settles_at_two_to_one():
    heights, weights = learning_the_roots.objectives(), learning_the_roots.WEIGHTS
    assert np.all(np.diff(heights["reward"]) > 0)
    assert weights[heights["log-reward"].argmax()] == pytest.approx(np.log(2), abs=0.06)


def test_the_slice_is_a_straight_line_that_dips_below_its_chord():
    first, middle, last = (learning_the_roots.on_the_line(position) for position in (-1, 0, 1))
    assert np.allclose(first[0].model.vector + last[0].model.vector, 2 * middle[0].model.vector)
    for resolution, shares, value in (first, middle, last):
        assert value == pytest.approx(np.log(resolution.root_probabilities @ shares).sum())
    assert middle[2] < min(first[2], last[2]) - 1


def test_one_stage_collapses_where_two_find_the_gold_and_a_higher_objective():
    story = learning_the_roots.QUAY
    hasty, staged = map(learning_the_roots.trained, ("one stage", "two stages"))
    assert "collapsed" in hasty.warnings[0]
    assert hasty.objective == pytest.approx(4 * np.log(0.5), abs=1e-3)
    assert staged.model.resolve(story).groups == story.gold_groups
    assert staged.objective > hasty.objective + 1
    shown = learning_the_roots.LESSON.part("Collapse").picture({"step": learning_the_roots.STEPS})
    assert shown.opens.model.resolve(story).roots == list(range(len(story.mentions)))


def best_antecedents(weights):
    """j(i, y) for each of (draws, 2) weights, straight from eq. 2: (draws, contests)."""
    scores = np.einsum("dk,kij->dij", weights, np.array(list(PEAKS.pair_features.values())))
    contests = [
        (i, [j for j in members if j < i])
        for i in range(len(PEAKS.mentions))
        for members in PEAKS.gold_groups
    ]
    return np.column_stack([scores[:, i, earlier].argmax(axis=1) for i, earlier in contests if earlier])


def test_the_kinks_lie_where_a_best_antecedent_changes_and_all_between_is_concave():
    line = np.linspace(regions.NEARNESS.low, regions.NEARNESS.high, 800)
    choices = best_antecedents(np.column_stack([line, np.full_like(line, regions.FULLNESS)]))
    changes = np.diff(choices, axis=0).any(axis=1)
    assert line[1:][changes] == pytest.approx(regions.kinks(), abs=0.006)
    bends = np.diff([regions.height(nearness) for nearness in line], 2)
    assert np.all(bends[~(changes[1:] | changes[:-1])] < 0)


def test_alpha_star_ends_the_region_at_a_tie_in_the_mentions_own_cluster():
    history = regions.HISTORY
    step = history.trace[1].alpha_star * history.trace[1].direction
    start, before, after = best_antecedents(history.weights(0) + np.outer([0, 0.999, 1.001], step))
    assert np.array_equal(start, before)
    assert not np.array_equal(start, after)
    assert all(map(history.fit.is_own, history.trace[1].switches))
    true, local = regions.along_the_gradient(0.999)
    assert true == pytest.approx(local, abs=1e-12)


def test_the_ascent_crosses_a_valley_and_ends_on_a_ridge_below_the_top():
    history = regions.HISTORY
    assert history.fit.converged
    assert np.all(np.diff([step.objective for step in history.trace]) > 0)
    assert {"cross", "slide"} <= {step.event for step in history.trace}
    assert history.ridges(len(history.trace) - 1, 1)
    assert history.fit.objective < finding_the_top.ENUMERATION.fit.objective - 0.1


def test_overshoot_falls_far_enough_to_see_where_boundary_never_does():
    fit = finding_the_top.OVERSHOOT.fit
    careful = corewalk.train(
        PEAKS, model="max-antecedent", optimizer="boundary", l2=fit.options.l2, start=fit.options.start
    )
    assert np.diff([step.objective for step in fit.trace]).min() < -0.02
    assert np.diff([step.objective for step in careful.trace]).min() >= 0


def test_some_restarts_end_early_and_the_best_still_finds_the_top():
    search = finding_the_top.RESTARTS.search
    assert sum(run.stop_reason == "joined" for run in search.runs) >= 2
    assert search.steps_saved > 0
    assert search.best.objective == pytest.approx(finding_the_top.ENUMERATION.fit.objective)


def test_enumeration_lists_the_regions_round_the_circle_and_nothing_is_higher():
    angles = np.linspace(0.001, 2 * np.pi, 3000, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    enumeration = finding_the_top.ENUMERATION
    assert len(np.unique(best_antecedents(circle), axis=0)) == finding_the_top.REGIONS
    assert (
        len({step.region for step in enumeration.trace[1 : finding_the_top.REGIONS + 1]})
        == finding_the_top.REGIONS
    )
    points = np.random.default_rng(0).uniform(-4, 4, (500, 2))
    assert max(map(enumeration.landscape.value, points)) <= enumeration.fit.objective
