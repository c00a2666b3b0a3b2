"""Views of Explore and Regions as screens of Learn, so that an exercise is drawn as a lesson is."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from corewalk.core import limits
from corewalk.core.max_antecedent.search import OPTIMIZERS, starting_points
from corewalk.display.words import shorten
from corewalk.figures import regions
from corewalk.figures.regions.comparison import Comparison, run_all
from corewalk.figures.regions.map import RegionMap
from corewalk.figures.regions.profile import Profile
from corewalk.figures.style import probability
from corewalk.lessons.climbing import told
from corewalk.lessons.controls import Control, Counter, Pick, Slider, Values
from corewalk.lessons.explore_view import SWITCHES, ExploreView
from corewalk.lessons.lesson import Part, Picture
from corewalk.lessons.pictures import signed
from corewalk.lessons.regions_view import MOST_RUNS, RegionsView
from corewalk.models.options import CHOICES, HELP
from corewalk.models.training import fit_quietly
from corewalk.regions.history import History
from corewalk.views.clicks import clicked_mention
from corewalk.views.sliders import slider
from corewalk.views.text import text_data
from corewalk.workspace.exploring import Exploration
from corewalk.workspace.workspace import Workspace

_REGION_PICTURES = ("Map", "Objective", "Regions", "One step", "Compare")


def _weight_slider(name: str, value: float, help: str) -> Slider:
    row = slider(name, value)
    return Slider(name, value, row["low"], row["high"], help)


def explore_part(view: ExploreView) -> Part:
    model, last = view.model, len(view.document.mentions) - 1
    moves = {"◀ Mention": -1, "Mention ▶": 1}
    controls: list[Control] = [
        Counter("mention", last, moves, "The selected mention. A click selects one too.", view.mention),
        Pick("picture", view.picture, SWITCHES["picture"], "A graph, where the walk stops, Q or P."),
        Pick("decoder", view.decode, CHOICES["decode"], HELP["decode"]),
    ]
    if view.document.has_gold:
        controls.append(
            Pick("clusters", view.clusters, SWITCHES["clusters"], "The model's, or the labelled.")
        )
    if model.kind == "walk":
        controls.append(Pick("graph", model.graph, CHOICES["graph"], HELP["graph"]))
    # A document's own feature may be called anything, even "graph".
    taken = {control.name for control in controls}
    weights = {f"weight {name}" if name in taken else name: name for name in model.weights}
    controls += [
        _weight_slider(key, model.weights[name], model.features.describe(name))
        for key, name in weights.items()
    ]
    # One workspace for all moves, so that the graph's rows stay where they are.
    workspace = Workspace([view.document])

    def show(values: Values) -> Picture:
        moved = model.with_weights({name: values[key] for key, name in weights.items()})
        now = replace(
            view,
            model=moved.with_graph(values.get("graph", model.graph)),
            mention=values["mention"],
            picture=values["picture"],
            clusters=values.get("clusters", view.clusters),
            decode=values["decoder"],
        )
        now.open_in(workspace, "exercise")
        seen = Exploration.of(workspace, now.clusters == "gold")
        text = text_data(now.document, seen.clusters, selected=seen.mention, **seen.looks())
        return Picture(text, seen.picture(now.picture, now.edges), _summary(seen), now)

    def click(event: Mapping[str, Any], values: Values) -> Values:
        mention = clicked_mention(event, values["picture"])
        return {} if mention is None else {"mention": mention}

    return Part("", controls, show, click=click)


def _summary(seen: Exploration) -> str:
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
    flattered = ", on a document that the model was trained on" * resolution.model.was_trained_on(
        resolution.document
    )
    return f"{words} CoNLL F1 {100 * scores['conll_f1']:.1f}{flattered}."


def regions_part(view: RegionsView) -> Part:
    options, names = view.options, view.features.names
    given = np.array([options.start.get(name, 0.0) for name in names]) if options.start else None
    first = tuple(starting_points(len(names), given, options.seed, 1)[0].tolist())
    far = limits.TRACE_WEIGHTS
    moves = {"Start": -far, "◀ Back": -1, "Next step ▶": 1, "End": far}
    runs = {"One run fewer": -1, "One more run": 1}
    controls: list[Control] = [
        Counter("step", far, moves, "The step of the run.", min(view.step, far)),
        Pick("picture", "Compare" if view.compare else "Map", _REGION_PICTURES, "What to draw of the run."),
        Pick("optimizer", options.optimizer, list(OPTIMIZERS), HELP["optimizer"]),
        Counter("restarts", MOST_RUNS - 1, runs, HELP["restarts"], options.restarts - 1),
        Slider("l2", options.l2, 0, max(2, 2 * options.l2), HELP["l2"]),
        *(
            _weight_slider(f"start {name}", value, "Where the first run begins.")
            for name, value in zip(names, first, strict=True)
        ),
    ]

    def changed(start: tuple[float, ...], **settings: Any) -> RegionsView:
        # A random start that is named would spread the other restarts differently.
        moved = options.start if start == first else dict(zip(names, start, strict=True))
        now = replace(options, start=moved, **settings)
        return replace(view, options=now, run=view.run if now == options else None)

    @lru_cache(maxsize=1)
    def climbed(start: tuple[float, ...], **settings: Any) -> tuple[RegionsView, RegionMap]:
        now = changed(start, **settings)
        return now, RegionMap.of(History.of(fit_quietly(view.document, now.options), now.run), view.plane)

    @lru_cache(maxsize=1)
    def compared(start: tuple[float, ...], l2: float) -> Comparison:
        return Comparison.of(run_all([view.document], changed(start, l2=l2).options)[0], view.plane)

    def show(values: Values) -> Picture:
        start, optimizer = tuple(values[f"start {name}"] for name in names), values["optimizer"]
        restarts = 1 if optimizer == "enumerate" else values["restarts"] + 1
        now, region_map = climbed(start, optimizer=optimizer, l2=values["l2"], restarts=restarts)
        history, picture = region_map.history, values["picture"]
        last = len(history.trace) - 1
        step = min(values["step"], last)
        text, sentence = told(history, step)
        words = f"Step {step} of {last}, L = {signed(history.trace[step].objective, 3)}. {sentence}"
        if picture == "Compare":
            figure, words = compared(start, values["l2"]).spec(), "Every optimizer from the same start."
        else:
            figure = _picture_of_run(region_map, picture, step)
        opens = replace(now, step=step, compare=picture == "Compare")
        return Picture(text, figure, words, opens, highs={"step": last})

    return Part("", controls, show, page=view.page)


def _picture_of_run(region_map: RegionMap, picture: str, step: int) -> Any:
    """The map stands in for the profile of a step that follows no line."""
    history = region_map.history
    if picture in ("Objective", "Regions"):
        draw = regions.region_trajectory if picture == "Objective" else regions.region_transitions
        return draw(history.fit, step=step, run=history.run)
    profile = Profile.of(history, step) if picture == "One step" else None
    return region_map.cursor(step).drawn_on(region_map.spec()) if profile is None else profile.spec()
