"""What the max-antecedent lessons share: runs on the example story, shown step by step on its map."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from corewalk.app.lessons.pictures import dot, in_large_type
from corewalk.app.snapshots.regions import RegionsSnapshot
from corewalk.app.views.scrubber import caption
from corewalk.app.views.text import text_data
from corewalk.core.trace import Search
from corewalk.features.feature_set import FeatureSet
from corewalk.figures import style
from corewalk.figures.regions.map import maxima_traces, path_traces, surface_spec
from corewalk.figures.style import Spec
from corewalk.models import Fit, TrainingOptions
from corewalk.regions import example
from corewalk.regions.history import History
from corewalk.regions.search import RegionSearch
from corewalk.regions.surface import Surface

STORY = example.example_document()


def search_from(start: Sequence[float], optimizer: str, **options: Any) -> RegionSearch:
    weights = dict(zip(example.FEATURES, map(float, start), strict=True))
    features = FeatureSet.given(example.FEATURES)
    chosen = TrainingOptions(
        "max-antecedent", features, optimizer=optimizer, l2=example.L2, start=weights, **options
    )
    return RegionSearch((STORY,), chosen)


def climb_from(start: Sequence[float], optimizer: str, **options: Any) -> Fit:
    return search_from(start, optimizer, **options).run().fits[0]


def snapshot_of(fit: Fit, step: int, run: int | None = None) -> RegionsSnapshot:
    """A run that the lesson cut short opens as a stopped run, so that `max_steps` limits no later run."""
    cut_at = None if fit.options.max_steps is None else len(fit.trace)
    return RegionsSnapshot(
        RegionSearch(fit.documents, replace(fit.options, max_steps=None), False, cut_at), step, run
    )


@cache
def climb(optimizer: str, **options: int) -> Fit:
    """From the example's own start."""
    return climb_from(list(example.START.values()), optimizer, **options)


@cache
def surface_under(fit: Fit) -> Surface:
    return Surface.under([History(fit, run) for run in range(len(fit.search.runs))])


def until(history: History, step: int) -> History:
    """The run as it stood after this step."""
    run = replace(history.fit.search.runs[history.run], trace=history.trace[: step + 1])
    return History(replace(history.fit, search=Search((run,))), 0)


def bare_map(surface: Surface, traces: Sequence[Spec], numbered: bool = False) -> Spec:
    """The objective, its regions and its maxima, under these traces."""
    patches = surface.patches if numbered else [replace(patch, region=None) for patch in surface.patches]
    spec = surface_spec(replace(surface, patches=patches))
    spec["data"] += [*maxima_traces(surface), *traces]
    spec["layout"].update(title={}, showlegend=False)
    spec["layout"]["margin"]["t"] = 8
    return in_large_type(spec)


def path_so_far(history: History, step: int) -> list[Spec]:
    surface = surface_under(history.fit)
    path = path_traces(surface, until(history, step), style.SELECTED, "the run", detailed=True)
    return [*path, dot(*history.weights(step).tolist())]


def gold_text(**looks: Any) -> dict[str, Any]:
    return text_data(STORY, STORY.gold_roots(), tag_of=str, **looks)


def told(history: History, step: int) -> tuple[dict[str, Any], str]:
    """The text view's data, marking the link that switches or ties at this step, and an unescaped caption."""
    switches, count = history.switches(step, 1)
    ridges = history.ridges(step, 1) if history.is_exact and step and not switches else []
    looks: dict[str, Any] = {}
    for link in switches or ridges:
        marks = {link.old: "rival", link.new: "selected" if switches else "rival"}
        looks = {"selected": int(link.mention), "marks": marks}
    document = history.fit.documents[0]
    text = text_data(document, document.gold_roots(), tag_of=str, **looks)
    return text, caption(history, step, switches, count, ridges)
