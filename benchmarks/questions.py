"""The first note's two questions, measured on LitBank: the figures and the picture of docs/questions.md."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots
from scipy import stats

import corewalk
from corewalk import metrics
from corewalk.core.arrays import FloatArray
from corewalk.debugging.changes import ScoreChange
from corewalk.english.analysis import analyse
from corewalk.figures.style import SERIES
from corewalk.models import Fit
from corewalk.models.options import Decoder
from corewalk.text.document import Document
from recipes.corpora import ROOT, Corpora, parser_with_corpora

_FEATURES = ("basic", "rich")
_WALKS: dict[str, dict[str, Any]] = {
    "log-reward": {"objective": "log-reward"},
    "reward": {"objective": "reward"},
    "log-reward, full graph": {"objective": "log-reward", "graph": "full"},
}
_TITLES = (
    "Do learned roots become names?<br>Clusters rooted at a name, %",
    "Does summing over walks beat ranking?<br>CoNLL F1 gained, points",
)


class Finding(NamedTuple):
    """A figure with its 95% interval, as shares of 1. `question` is a place in `_TITLES`."""

    question: int
    method: str
    features: str
    value: float
    low: float
    high: float


def findings(corpora: Corpora, features: str) -> Iterator[Finding]:
    """Each half of the corpus is trained on once, and scored by the other half's model."""
    halves = corpora.litbank_folds(2, 3, 4, 5), corpora.litbank_folds(6, 7, 8, 9)

    def fitted(**options: Any) -> list[Fit]:
        return [corewalk.train(half, features=features, **options) for half in halves]

    def held_out(fits: Sequence[Fit], decode: Decoder) -> FloatArray:
        return np.array(
            [
                metrics.count_groups(document, fit.model.resolve(document, decode).groups)
                for fit, half in zip(fits, reversed(halves), strict=True)
                for document in half
            ]
        )

    def gain(method: str, fits: Sequence[Fit]) -> Finding:
        change = ScoreChange.of(ranking, held_out(fits, "roots"))
        assert change.interval is not None
        return Finding(1, method, features, change.gain, *change.interval)

    baseline = fitted(objective="antecedent")
    ranking = held_out(baseline, "best-link")
    print(f"Ranking antecedents with {features}: CoNLL F1 {100 * metrics.conll_f1(ranking.sum(axis=0)):.1f}")
    yield gain("antecedent, decoded by roots", baseline)
    yield Finding(0, "a member at random", features, *_share([_by_chance(each) for each in corpora.litbank]))
    for method, options in _WALKS.items():
        fits = fitted(**options)
        named = [_rooted_at_names(fit, document) for fit in fits for document in fit.documents]
        yield Finding(0, method, features, *_share(named))
        yield gain(method, fits)


def _late_named(document: Document) -> list[list[int]]:
    """The gold clusters that have a name, but do not begin with one. Training starts them at no name."""
    is_name = analyse(document).is_name
    return [members for members in document.gold_groups if is_name[members].any() and not is_name[members[0]]]


def _rooted_at_names(fit: Fit, document: Document) -> list[float]:
    named = {
        each["root"] for each in fit.roots if (each["document"], each["type"]) == (document.name, "name")
    }
    return [float(not named.isdisjoint(members)) for members in _late_named(document)]


def _by_chance(document: Document) -> list[float]:
    return [float(analyse(document).is_name[members].mean()) for members in _late_named(document)]


def _share(by_document: Sequence[Sequence[float]]) -> tuple[float, float, float]:
    """The mean over all clusters, and its interval from resampling the documents."""
    sums, sizes = np.array([(sum(each), len(each)) for each in by_document]).T
    found = stats.bootstrap(
        (sums, sizes), lambda a, b: a.sum() / b.sum(), paired=True, method="percentile", rng=0
    )
    return sums.sum() / sizes.sum(), *found.confidence_interval


def figure(found: Sequence[Finding]) -> go.Figure:
    panels = make_subplots(cols=2, subplot_titles=_TITLES, horizontal_spacing=0.26)
    for question in range(len(_TITLES)):
        for features, colour in zip(_FEATURES, SERIES, strict=False):
            own = [each for each in found if (each.question, each.features) == (question, features)]
            value, low, high = 100 * np.array([(each.value, each.low, each.high) for each in own]).T
            points = go.Scatter(
                x=value,
                y=[each.method for each in own],
                error_x={"array": high - value, "arrayminus": value - low, "thickness": 3},
                mode="markers",
                marker={"color": colour, "size": 11},
                name=f"{features} features",
                orientation="h",
                offsetgroup=features,
                showlegend=not question,
            )
            panels.add_trace(points, row=1, col=question + 1)
    panels.update_xaxes(rangemode="tozero", zerolinecolor="#444").update_yaxes(autorange="reversed")
    return panels.update_layout(
        template="plotly_white",
        scattermode="group",
        scattergap=0.6,
        font_size=14,
        legend={"orientation": "h"},
        margin={"l": 10, "r": 50, "t": 70, "b": 10},
    )


def main() -> None:
    corpora = parser_with_corpora(__doc__).parse_args().corpora
    print(f"{sum(len(_late_named(each)) for each in corpora.litbank)} clusters have a name, but not first.")
    found = [each for features in _FEATURES for each in findings(corpora, features)]
    for question, method, features, *figures in sorted(found):
        value, low, high = (f"{100 * each:.1f}" for each in figures)
        print(f"Question {question + 1} | {method} | {features} | {value} ({low} to {high})")
    figure(found).write_image(ROOT / "docs" / "images" / "questions.png", width=1000, height=400, scale=1.5)


if __name__ == "__main__":
    main()
