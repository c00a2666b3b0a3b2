from itertools import pairwise

import plotly.graph_objects as go
import pytest
from scipy.stats import binomtest

import corewalk
from corewalk.debugging import explain, learned_roots, wording
from corewalk.debugging.confidence import Bin
from corewalk.figures.debug import walks
from corewalk.figures.debug.bars import contributions_spec, sensitivity_spec
from corewalk.figures.debug.calibration import calibration_spec
from corewalk.figures.debug.shares import shares_spec
from corewalk.figures.debug.walks import endings_spec, leaks_spec, paths_spec
from tests.debugging.problems import model_of, pair_document
from tests.support import SAMPLES


@pytest.fixture(scope="module", params=["backward", "full"])
def why(request):
    (document,) = corewalk.load(SAMPLES / "news.txt")
    return explain(document, 40, corewalk.load_model("rich", graph=request.param))


def drawn_edges(spec):
    return {tuple(edge) for edge in next(go.Figure(spec).select_traces({"name": "moves"})).customdata}


def test_the_graphs_draw_every_edge_of_the_walks_and_leaks(why):
    walked = {edge for path in (*why.paths, *why.runner_up_paths) for edge in pairwise(path.mentions)}
    assert drawn_edges(paths_spec(why)) >= walked != set()
    assert drawn_edges(leaks_spec(why)) >= {(leak.source, leak.target) for leak in why.leaks[0]} != set()


def test_bars_add_up_though_the_small_ones_are_lumped(why):
    for bars, link in zip(
        go.Figure(contributions_spec(why, why.telling_links)).data, why.telling_links, strict=True
    ):
        assert len(bars.x) < len(link.contributions)
        assert sum(filter(None, bars.x)) == pytest.approx(link.score)
    for gold in (True, False):
        assert sum(go.Figure(endings_spec(why, gold)).data[0].x) == pytest.approx(1)
    assert go.Figure(sensitivity_spec(why)).data[0].x[0] == why.sensitivities[0].probability


def test_each_stop_of_the_scrubber_has_the_shares_of_its_step():
    fit = corewalk.train(corewalk.load(SAMPLES))
    cluster = min(learned_roots.learned_roots(fit), key=lambda each: len(each.members))
    for stop in go.Figure(shares_spec(fit, cluster)).layout.sliders[0].steps:
        expected = fit.root_shares(cluster.document, stop.args[1]["shapes[0].x0"])[list(cluster.members)]
        assert list(stop.args[0]["x"][0]) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("right", [0, 7, 20])
def test_calibration_has_binomial_intervals(right):
    point = go.Figure(calibration_spec([Bin(0.2, 0.3, 20, 0.25, right)])).data[1]
    ends = point.y[0] - point.error_y.arrayminus[0], point.y[0] + point.error_y.array[0]
    assert ends == pytest.approx(tuple(binomtest(right, 20).proportion_ci()))


@pytest.mark.parametrize(
    ("weight", "expected"),
    [(1, "exp(1) / Z = 2.718 / (2.718 + stop 1 + other moves 0.3679) = 0.6652"), (900, "log Z = 900")],
)
def test_the_softmax_is_filled_in_even_where_it_would_overflow(weight, expected):
    document = pair_document({"a": [[0, 0, 0], [0, 0, 0], [1, -1, 0]]})
    why = explain(document, 2, model_of(document, a=weight))
    assert wording.softmax(why, why.links[0]).endswith(expected)


def test_the_walks_of_a_root_give_those_who_move_to_it_a_row_each(monkeypatch):
    scenes, draw = [], walks.graph_spec
    monkeypatch.setattr(
        walks, "graph_spec", lambda *given, **named: (scenes.append(given[1]), draw(*given, **named))[1]
    )
    (story,) = corewalk.loads("[Ada]1 left. [She]1 took [her]1 coat.")
    paths_spec(corewalk.explain(story, 0, corewalk.load_model(graph="names-first")))
    assert scenes[0].rows == scenes[0].vertices == [0, 1, 2]
