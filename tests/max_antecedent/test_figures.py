"""The region figures show what the fit did: each is checked against the model written out naively."""

import json
from dataclasses import replace

import numpy as np
import pytest

from corewalk import figures
from corewalk.app.views.scrubber import Player
from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.maxima import local_maxima
from corewalk.figures.regions.map import RegionMap
from corewalk.figures.regions.trajectory import Trajectory
from corewalk.figures.regions.transitions import ROWS, Transitions
from corewalk.formats import dump, load, loads
from corewalk.models import train
from corewalk.regions import example
from corewalk.regions.comparison import ComparedRuns
from corewalk.regions.example import example_document, example_fit
from corewalk.regions.history import History
from corewalk.regions.profile import Profile
from corewalk.regions.search import RegionSearch
from corewalk.text.document import Document
from tests.max_antecedent.problems import NAMES, naive_antecedents, naive_objective, reference
from tests.support import LITBANK, REFERENCE, SAMPLES, needs_corpora, sample

OF_ONE_RUN = [figures.region_map, figures.region_trajectory, figures.region_transitions, figures.step_profile]


def _naive(fit):
    return [(np.array(list(each.pair_features.values())), each.label_numbers) for each in fit.documents]


def _random_fit(mentions, features, **options):
    rng = np.random.default_rng(1)
    clusters = [[(m, m) for m in np.flatnonzero(mask)] for mask in rng.integers(0, 4, mentions) == np.c_[:4]]
    document = Document.from_tokens([f"m{k}" for k in range(mentions)], clusters=clusters)
    values = {f"f{k}": rng.standard_normal((mentions, mentions)) for k in range(features)}
    return train(replace(document, pair_features=values), model="max-antecedent", **options)


def _area(corners):
    x, y = corners.T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def test_the_example_has_what_it_says():
    fit = example_fit()
    assert [step.event for step in fit.trace] == ["start", "cross", "cross", "cross", "step", "slide"]
    peaks = local_maxima(History.of(fit).landscape, 100)
    assert (example_fit("enumerate").search.regions, len(peaks)) == (11, 4)
    assert fit.objective == pytest.approx(peaks[-1].value)
    # 'It' begins 3 tokens after 'the ferry', and is one word shorter.
    assert [values[3, 2] for values in example_document().pair_features.values()] == [pytest.approx(0.7), 1]
    assert loads(dump(example_document())) == [example_document()]


@pytest.mark.parametrize("name", NAMES)
def test_local_maxima_are_the_reference_ones(name):
    problem, expected, _ = reference(name)
    landscape = Landscape.of(problem)
    assert [peak.value for peak in local_maxima(landscape, 100)] == pytest.approx(
        expected["local_maxima"], abs=1e-6
    )
    assert local_maxima(landscape, expected["regions"] - 1) is None


@pytest.mark.parametrize(
    ("name", "plane"),
    [
        ("ridge", None),
        ("three-weights", None),
        ("three-weights", ("f3", "f1")),
        ("indicators", ("link", "shares_word")),
        ("indicators", ("within_two", "link")),
    ],
)
def test_polygons_tile_the_map_and_each_is_one_region(name, plane):
    fit = train(
        load(REFERENCE / "max-antecedent" / f"{name}.json"),
        model="max-antecedent",
        optimizer="boundary",
        l2=0.1,
    )
    surface = RegionMap.of(History.of(fit), plane).surface
    assert surface.complete
    assert sum(_area(patch.corners) for patch in surface.patches) == pytest.approx(
        np.ptp(surface.xs) * np.ptp(surface.ys)
    )
    seen = []
    for patch in surface.patches:
        middle = patch.corners.mean(axis=0)
        points = [
            surface.plane.weights_at(*point)
            for point in (middle, *(middle + (1 - 1e-6) * (patch.corners - middle)))
        ]
        # A plane may lie within a boundary, as where the maximum of `indicators` holds a weight at 0.
        chosen, *near_corners = (naive_antecedents(_naive(fit), point + 1e-11) for point in points)
        assert all(each == chosen for each in near_corners)
        assert chosen not in seen
        seen.append(chosen)
    somewhere = surface.plane.weights_at(surface.xs[3], surface.ys[7])
    assert surface.values[7, 3] == pytest.approx(naive_objective(_naive(fit), somewhere, 0.1))


def test_a_region_tells_its_antecedents_in_the_documents_words():
    fit = example_fit()
    texts = example_document().mention_texts
    for patch in RegionMap.of(History.of(fit)).surface.patches:
        chosen = naive_antecedents(_naive(fit), patch.corners.mean(axis=0))
        links = {f"'{texts[i]}' ({i}) → '{texts[j]}' ({j})" for (_, i, _), j in chosen.items()}
        assert {line.removesuffix(", a rival") for line in patch.lines} <= links
        assert len(patch.lines) == 12


def test_a_maximum_is_global_only_after_enumerate_and_a_slices_is_named_so():
    def kinds(fit, plane=None):
        return [maximum.kind for maximum in RegionMap.of(History.of(fit), plane).surface.maxima]

    assert kinds(example_fit("region-maxima", restarts=9)) == ["local maximum"] * 4
    assert kinds(example_fit("enumerate")) == ["global maximum", *["local maximum"] * 3]
    assert kinds(example_fit("enumerate", max_steps=2)) == ["local maximum"] * 4
    unfinished = _random_fit(8, 3, max_steps=3)
    assert set(kinds(unfinished, ("f0", "f1"))) == {"maximum of this slice"}


def test_too_many_regions_are_drawn_near_the_path_and_said_so():
    fit = _random_fit(70, 3, optimizer="boundary", start={"f0": 2.0, "f1": -1.0})
    title = figures.region_map(fit).layout.title.text
    assert "projection" in title
    assert "120 near the path" in title
    trajectory = Trajectory.of(History.of(fit))
    counts = {trace["name"]: sum(trace["y"]) for trace in trajectory.spec()["data"] if trace["type"] == "bar"}
    assert counts["crossing"] == sum(step.event == "cross" for step in fit.trace) > 100
    graph = Transitions.of(History.of(fit))
    for step in range(len(fit.trace)):
        assert 0 <= graph.cursor(step).point[1] - graph.first_row(step) < ROWS


@pytest.mark.parametrize("optimizer", ["boundary", "overshoot", "region-maxima", "enumerate", "lbfgs"])
def test_true_and_local_objectives_part_at_alpha_star(optimizer):
    fit = example_fit(optimizer, max_steps=6)
    history = History.of(fit)
    for step in range(1, len(fit.trace)):
        before, after = fit.trace[step - 1 : step + 1]
        profile = Profile.of(history, step)
        assert profile.true[profile.alphas.index(profile.taken)] == pytest.approx(after.objective)
        assert profile.local[0] == pytest.approx(before.objective)
        if after.direction is not None:
            assert profile.alpha_star == pytest.approx(
                np.inf if after.alpha_star is None else after.alpha_star
            )
            along = [before.weights + alpha * after.direction for alpha in profile.alphas]
            assert profile.true == pytest.approx([naive_objective(_naive(fit), w, example.L2) for w in along])
        for alpha, true, local in zip(profile.alphas, profile.true, profile.local, strict=True):
            assert (abs(true - local) > 1e-12) == (alpha > profile.alpha_star * (1 + 1e-9))
    if optimizer == "boundary":
        assert [note.text for note in figures.step_profile(fit).layout.annotations] == [
            "<b>α*</b>",
            "<b>2α*</b>",
        ]


def test_restarts_share_one_graph_whose_edges_say_what_switched():
    fit = example_fit("region-maxima", restarts=8)
    graph, runs = Transitions.of(History.of(fit)), fit.search.runs
    assert set(graph.vertices) == {step.region for run in runs for step in run.trace}
    joined = {run: region for region, vertex in graph.vertices.items() for run in vertex.joined}
    assert joined == {k: run.trace[-1].region for k, run in enumerate(runs) if run.joined is not None} != {}
    assert all(edge.source.row < edge.target.row for edge in graph.edges.values())
    labels = next(trace.text for trace in figures.region_transitions(fit).data if trace.mode == "text")
    assert len(labels) == len(graph.edges)
    assert any(label.startswith("'she' (7): 'her' → 'Miss Ada") for label in labels)


def test_lbfgs_switches_are_worked_out_from_its_weights():
    fit = example_fit("lbfgs", start={"nearness": 0.1, "fullness": -0.2})
    before, after = (naive_antecedents(_naive(fit), step.weights) for step in fit.trace[:2])
    switches, count = History.of(fit).switches(1, 99)
    expected = {(*key, before[key], after[key]) for key in before if before[key] != after[key]}
    assert {tuple(vars(switch).values()) for switch in switches} == expected
    assert count == len(expected) > 0


def test_the_comparison_starts_together_and_knows_the_gap_only_from_enumerate():
    fit = example_fit(start=None, max_steps=30)
    result = RegionSearch(fit.documents, fit.options, compare=True).run()
    fits, refusals = result.fits, result.refusal
    assert (len(fits), refusals) == (5, None)
    assert all(np.array_equal(each.trace[0].weights, fit.trace[0].weights) for each in fits)
    top = example_fit("enumerate").objective
    assert [o.gap for o in ComparedRuns.of(fits).outcomes] == pytest.approx(
        [top - each.objective for each in fits], abs=1e-8
    )
    assert [o.gap for o in ComparedRuns.of(fits[:2]).outcomes] == [None, None]
    assert figures.optimizer_comparison(fit).data[-1].name.endswith("gap 0")
    with pytest.raises(CorewalkError, match="same documents, features and l2"):
        figures.optimizer_comparison([fit, example_fit(l2=1.0)])


@pytest.mark.parametrize(
    "make",
    [
        lambda: example_fit(max_steps=0),
        lambda: example_fit(start={"nearness": 0.0}),
        lambda: _random_fit(7, 1, optimizer="region-maxima", restarts=3),
        lambda: train(load(SAMPLES / "bush.txt"), model="max-antecedent", optimizer="boundary"),
        lambda: train(loads("[A]1 met [B]2."), model="max-antecedent", optimizer="enumerate"),
        lambda: train(load(SAMPLES), model="max-antecedent", max_steps=4),
    ],
    ids=["no step", "from the tip", "one weight", "one region", "no choice", "a corpus"],
)
def test_every_step_of_an_odd_run_can_be_played(make):
    fit = make()
    data = json.loads(json.dumps(Player(fit).data(0), allow_nan=False))
    assert set(data["frames"]) == set(map(str, range(len(fit.trace))))
    assert "The end" in data["frames"][str(len(fit.trace) - 1)]["caption"]


def test_a_thinned_trace_is_still_drawn(monkeypatch):
    monkeypatch.setattr(limits, "TRACE_WEIGHTS", 4)
    with pytest.warns(UserWarning, match="only a sample"):
        fit = example_fit("overshoot", max_steps=20)
    assert len(Player(fit).data(7)["frames"]) == 21
    with pytest.raises(CorewalkError, match="has not kept its weights"):
        figures.step_profile(fit, step=7)


def test_a_users_words_stay_text():
    story = example_document()
    marked = replace(story, sentences=tuple(tuple("<a>$" for _ in row) for row in story.sentences))
    marked = replace(
        marked, pair_features=dict(zip(["<a>x", "<a>y"], story.pair_features.values(), strict=True))
    )
    fit = train(
        marked, model="max-antecedent", optimizer="boundary", l2=0.1, start={"<a>x": 1.2, "<a>y": -1.6}
    )
    for figure in (figures.region_map, figures.region_transitions, figures.step_profile):
        drawn = json.dumps(json.loads(figure(fit, step=1).to_json()))
        assert "&lt;a&gt;&#36;" in drawn
        assert "<a>" not in drawn


@pytest.mark.parametrize("figure", OF_ONE_RUN)
def test_refusals(figure):
    with pytest.raises(CorewalkError, match="no step 6: choose from 0 to 5"):
        figure(example_fit(), step=6)
    with pytest.raises(CorewalkError, match="no run 1"):
        figure(example_fit(), run=1)
    with pytest.raises(CorewalkError, match="only the max-antecedent model"):
        figure(train(example_document(), max_steps=1))


def test_a_plane_needs_two_known_weights():
    with pytest.raises(CorewalkError, match="unknown weight 'x'"):
        figures.region_map(example_fit(), plane=("nearness", "x"))
    with pytest.raises(CorewalkError, match="two different weights"):
        figures.region_map(example_fit(), plane=("nearness", "nearness"))


@pytest.mark.slow
@needs_corpora
def test_boundary_converges_on_a_litbank_document_where_enumerate_refuses():
    document = load(sorted(LITBANK.iterdir())[0])
    fit = train(document, model="max-antecedent", optimizer="boundary")
    assert fit.converged
    assert np.diff([step.objective for step in fit.trace]).min() > -1e-9
    problem, nudges = fit.problem(), 1e-6 * np.random.default_rng(0).standard_normal((100, len(fit.names)))
    assert max(problem.value_and_gradient(fit.model.vector + h)[0] for h in nudges) < fit.objective
    assert len(figures.region_trajectory(fit).layout.shapes) == 0
    with pytest.raises(CorewalkError, match="limit of 5,000"):
        train(document, model="max-antecedent", optimizer="enumerate")


def test_crossings_that_crowd_round_the_start_are_spread_out_in_an_inset_clear_of_the_path():
    fit = train(sample("dialogue"), model="max-antecedent", optimizer="boundary")
    figure = figures.region_map(fit, step=3)
    main, inset = (
        trace for trace in figure.data if trace.type == "scatter" and trace.marker.symbol == "diamond"
    )
    layout = figure.layout
    assert np.ptp(main.x) < 0.05 * np.ptp(layout.xaxis.range)
    assert (inset.xaxis, inset.x, figure.data[-1].xaxis) == ("x3", main.x, "x3")
    assert layout.xaxis3.range[0] < min(inset.x) < max(inset.x) < layout.xaxis3.range[1]
    assert (
        max(np.ptp(inset.x) / np.ptp(layout.xaxis3.range), np.ptp(inset.y) / np.ptp(layout.yaxis3.range))
        > 0.6
    )
    assert f"{len(main.x)} crossings" in layout.annotations[0].text
    path = next(trace for trace in figure.data if trace.legendgroup == "run 0")
    x, y = (
        (np.array(values[1:]) - axis.range[0]) / np.ptp(axis.range)
        for values, axis in ((path.x, layout.xaxis), (path.y, layout.yaxis))
    )
    (left, right), (bottom, top) = layout.xaxis3.domain, layout.yaxis3.domain
    assert not ((left < x) & (x < right) & (bottom < y) & (y < top)).any()
    assert "xaxis3" not in figures.region_map(example_fit()).to_dict()["layout"]
