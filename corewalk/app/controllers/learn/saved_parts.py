"""Snapshots of Explore and Regions as screens of Learn, so that an exercise is drawn as a lesson is."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import msgspec
import numpy as np

from corewalk.app.lessons.climbing import told
from corewalk.app.lessons.controls import Control, Counter, Pick, Slider, Values
from corewalk.app.lessons.lesson import Part, Picture
from corewalk.app.lessons.pictures import signed
from corewalk.app.snapshots.explore import PICTURE_TITLES, ExploreSnapshot, view_controls
from corewalk.app.snapshots.regions import RegionsSnapshot
from corewalk.app.views.clicks import clicked
from corewalk.app.views.sliders import family_sliders, slider, weight_label
from corewalk.app.views.text import text_data
from corewalk.app.workspace.edited_model import EditedModel, families_in
from corewalk.core import limits
from corewalk.core.max_antecedent.search import OPTIMIZERS, starting_points
from corewalk.display.words import shorten
from corewalk.figures.regions.comparison import comparison_spec
from corewalk.figures.regions.map import RegionMap
from corewalk.figures.regions.profile import profile_spec
from corewalk.figures.regions.trajectory import region_trajectory
from corewalk.figures.regions.transitions import Transitions
from corewalk.figures.style import probability
from corewalk.models import Fit, Model
from corewalk.models.options import CHOICES, HELP
from corewalk.regions.comparison import ComparedRuns
from corewalk.regions.history import History
from corewalk.regions.profile import Profile
from corewalk.regions.search import MOST_RUNS, RegionSearch, SearchResult

Searcher = Callable[[RegionSearch], SearchResult]

_MOST_UNFOLDED = 100
# Stored exercises name their controls. So an option that came after these gives way to a weight of its name.
_FIRST_OPTIONS = ("picture", "clusters")
_REGION_PICTURES = ("Map", "Objective", "Regions", "One step", "Compare")


def _weight_slider(name: str, value: float, help: str, label: str | None = None) -> Slider:
    row = slider(name, value)
    return Slider(name, value, row["low"], row["high"], help, label)


def explore_part(view: ExploreSnapshot) -> Part:
    model, last = view.model, len(view.document.mentions) - 1
    moves = {"◀ Mention": -1, "Mention ▶": 1}
    picks = [
        Pick(name, getattr(view, name), control.choices, control.help, PICTURE_TITLES)
        for name, control in view_controls(view.document.has_gold).items()
        if len(control.choices) > 1 and (name in _FIRST_OPTIONS or name not in model.weights)
    ]
    controls: list[Control] = [
        Counter("mention", last, moves, "The selected mention. You can also click a mention.", view.mention),
        *picks,
        Counter("unfolded", _MOST_UNFOLDED, {}, "Click a folded state to unfold it.", view.unfolded),
        Pick("decoder", view.decode, CHOICES["decode"], HELP["decode"]),
    ]
    if model.kind == "walk":
        controls.append(Pick("graph", model.graph, CHOICES["graph"], HELP["graph"]))
    # A document's own feature may be called anything, even "graph".
    taken = {control.name for control in controls}
    weights = {f"weight {name}" if name in taken else name: name for name in model.weights}
    edited, latest = view.edited(""), view
    sliders = _family_sliders(edited) + [
        _weight_slider(key, model.weights[name], model.features.describe(name), _label(model, name))
        for key, name in weights.items()
    ]

    def show(values: Values) -> Picture:
        nonlocal latest
        changed = [each.name for each in sliders if values[each.name] != each.start]
        moved = edited.moved({weights.get(key, key): values[key] for key in changed}, view.document)
        now = msgspec.structs.replace(
            view,
            model=moved.model_for(view.document).with_graph(values.get("graph", model.graph)),
            scaling=moved.scaling_for(view.document),
            mention=values["mention"],
            decode=values["decoder"],
            unfolded=values["unfolded"],
            **{pick.name: values[pick.name] for pick in picks},
        )
        latest = now.after(latest)
        # The summary comes first: it resolves the whole document, so the text is not that of a draft.
        summary = _summary(latest)
        return Picture(latest.text(), latest.figure, summary, latest)

    def click(event: Mapping[str, Any], values: Values) -> Values:
        wanted = clicked(event, values["picture"])
        return {} if wanted["mention"] is None else {"unfolded": 0, **wanted}

    return Part("", [*controls, *sliders], show, click=click)


def _label(model: Model, name: str) -> str | None:
    """The words that Explore shows for a weight, and the name by which a question may call it."""
    words = weight_label(model, name)
    return None if words == name else f"{words} ({name})"


def _family_sliders(edited: EditedModel) -> list[Slider]:
    rows = family_sliders(edited.base, edited.factors, None, "", []) if families_in(edited.base) else []
    return [
        Slider(
            row["name"],
            row["value"],
            min(row["low"], row["value"]),
            max(row["high"], row["value"]),
            f"{row['help']} The slider multiplies all the weights of this family.",
            f"{row['label']} (factor)",
        )
        for row in rows
    ]


def _summary(seen: ExploreSnapshot) -> str:
    resolution, scores = seen.resolution, seen.scores()
    root = resolution.roots[seen.mention]
    chance = resolution.root_distribution(seen.mention)[root]
    own, roots = (shorten(resolution.document.mention_texts[each], 40) for each in (seen.mention, root))
    words = (
        f"The root of {seen.mention} “{own}” is {root} “{roots}”, with P = "
        f"{probability(chance)}. Clusters: {len(resolution.groups):,}."
    )
    if scores is None:
        return words
    words += f" CoNLL F1 {100 * scores['conll_f1']:.1f}"
    if resolution.model.was_trained_on(resolution.document):
        words += ", on a document that the model was trained on"
    return f"{words}."


def regions_part(view: RegionsSnapshot, search: Searcher) -> Part:
    options, names = view.search.options, view.features.names
    given = np.array([options.start.get(name, 0.0) for name in names]) if options.start else None
    first = tuple(starting_points(len(names), given, options.seed, 1)[0].tolist())
    far = limits.TRACE_WEIGHTS
    moves = {"Start": -far, "◀ Back": -1, "Next step ▶": 1, "End": far}
    runs = {"One run fewer": -1, "One more run": 1}
    controls: list[Control] = [
        Counter("step", far, moves, "The step of the run.", min(view.step, far)),
        Pick(
            "picture", "Compare" if view.search.compare else "Map", _REGION_PICTURES, "The picture to show."
        ),
        Pick("optimizer", options.optimizer, list(OPTIMIZERS), HELP["optimizer"]),
        Counter("restarts", MOST_RUNS - 1, runs, HELP["restarts"], options.restarts - 1),
        Slider("l2", options.l2, 0, max(2, 2 * options.l2), HELP["l2"]),
        *(
            _weight_slider(f"start {name}", value, "This weight's value at the start of the first run.")
            for name, value in zip(names, first, strict=True)
        ),
    ]

    def wanted(values: Values) -> RegionSearch:
        start, optimizer = tuple(values[f"start {name}"] for name in names), values["optimizer"]
        now = replace(
            options,
            optimizer=optimizer,
            l2=values["l2"],
            restarts=1 if optimizer == "enumerate" else values["restarts"] + 1,
            # Passing an unchanged random start explicitly would change where the other restarts begin.
            start=options.start if start == first else dict(zip(names, start, strict=True)),
        )
        other = RegionSearch(view.search.documents, now, values["picture"] == "Compare")
        # Only the search that was saved ends where the lecturer stopped it.
        return view.search if other == replace(view.search, stopped_after=None) else other

    @lru_cache(maxsize=1)
    def mapped(fit: Fit, run: int | None) -> RegionMap:
        return RegionMap.of(History.of(fit, run if run in range(len(fit.search.runs)) else None), view.plane)

    compared = lru_cache(maxsize=1)(ComparedRuns.of)

    def show(values: Values) -> Picture:
        result = search(wanted(values))
        if result.search.compare:
            comparison = compared(result.fits, view.plane)
            ends = ", ".join(f"{each.optimizer} {signed(each.objective, 3)}" for each in comparison.outcomes)
            words = (
                "Stopped before every optimizer had ended"
                if result.search.stopped_after
                else "From one start"
            )
            return Picture(
                text_data(view.document, view.document.gold_roots(), tag_of=str),
                partial(comparison_spec, comparison),
                f"{words}: {ends}.",
                RegionsSnapshot(result.search, plane=view.plane),
                highs={"step": 0},
            )
        region_map = mapped(result.fits[0], view.run)
        history = region_map.history
        last = len(history.trace) - 1
        step = min(values["step"], last)
        text, sentence = told(history, step)
        which = f"Run {history.run}, step" if len(result.fits[0].search.runs) > 1 else "Step"
        return Picture(
            text,
            _picture_of_run(region_map, values["picture"], step),
            f"{which} {step} of {last}, L = {signed(history.trace[step].objective, 3)}. {sentence}",
            RegionsSnapshot(result.search, step, history.run, view.plane),
            highs={"step": last},
        )

    return Part("", controls, show, page=view.page)


def _picture_of_run(region_map: RegionMap, picture: str, step: int) -> Any:
    """A step that follows no line has no profile, so the map is shown instead."""
    history = region_map.history
    if picture == "Objective":
        return region_trajectory(history.fit, step=step, run=history.run)
    if picture == "Regions":
        graph = Transitions.of(history)
        return lambda room: graph.cursor(step).drawn_on(graph.spec(graph.first_row(step), room=room))
    profile = Profile.of(history, step) if picture == "One step" else None
    return region_map.cursor(step).drawn_on(region_map.spec()) if profile is None else profile_spec(profile)
