"""Regions: the max-antecedent optimizers, one step at a time or side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from corewalk.app.controllers.events import Change, Event
from corewalk.app.controllers.page import Page
from corewalk.app.snapshots.regions import RegionsSnapshot
from corewalk.app.views.scrubber import Player
from corewalk.app.workspace import EditedModel
from corewalk.app.workspace.jobs import SearchRun
from corewalk.app.workspace.samples import is_sample
from corewalk.app.workspace.workspace import count_or_name
from corewalk.core import limits
from corewalk.display.words import counted
from corewalk.features.feature_set import FeatureSet, feature_set_for
from corewalk.figures.regions.marks import number
from corewalk.figures.typesetting import USUAL_ROOM, Room
from corewalk.formats.stored.schemas import Count, Weight
from corewalk.models import Fit, TrainingOptions
from corewalk.models.options import Optimizer
from corewalk.regions import example
from corewalk.regions.comparison import ComparedRuns
from corewalk.regions.history import History, replay_from
from corewalk.regions.search import MOST_RUNS, RegionSearch, SearchResult
from corewalk.regions.surface import Plane
from corewalk.text.document import Document

EXAMPLE = ""
# No document has this name, as a name has no line end.
CORPUS = "\n"
# These fields change only the picture. Changing any other field starts a new search.
_OF_THE_PICTURE = ("run", "step", "across", "up")


class Start(Struct, frozen=True):
    document: str
    weights: dict[str, Weight]


class RegionsState(Struct, frozen=True):
    """Attributes:
    document: the name of a loaded document, or `EXAMPLE`, or `CORPUS` for all of the person's labelled texts.
    max_steps: 0 for each optimizer's own budget.
    features: the features to train; empty means all.
    across, up: the weights of the map's slice; None for a projection.
    replay: the step of the run of `lbfgs` from which `boundary` climbs, and the weights there.
    stopped: the `gold_digest` of the document whose search was stopped, and after how many points.
    """

    document: str = EXAMPLE
    mode: Literal["One run", "Compare"] = "One run"
    graph: Literal["backward", "names-first"] = "backward"
    optimizer: Optimizer = "boundary"
    restarts: Annotated[int, Meta(ge=1, le=MOST_RUNS)] = 1
    l2: Annotated[float, Meta(ge=0)] = 1.0
    example_l2: Annotated[float, Meta(ge=0)] = example.L2
    max_steps: Annotated[int, Meta(ge=0, le=limits.TRACE_WEIGHTS)] = 0
    seed: Annotated[int, Meta(ge=0, lt=2**53)] = 0
    start: Start | None = None
    features: tuple[str, ...] = ()
    across: str | None = None
    up: str | None = None
    run: Count | None = None
    step: Count = 1
    replay: tuple[Count, dict[str, Weight]] | None = None
    stopped: tuple[str, Annotated[int, Meta(ge=1)]] | None = None


class SetStart(Event, frozen=True):
    """Set some of a document's starting weights, and keep the others. None restores the default start."""

    document: str
    weights: Mapping[str, float] | None


class ShowStep(Event, frozen=True):
    """The scrubber has stopped at `step`, and needs the frames around step `wanted`."""

    step: int
    wanted: int


class Replay(Event, frozen=True):
    """Climb on with `boundary` from the step of this run that is shown. None goes back to the run."""

    fit: Fit | None


class RunToTheEnd(Event, frozen=True):
    pass


class TakeToExplore(Event, frozen=True):
    name: str
    fit: Fit


@dataclass(frozen=True)
class Settings:
    """The current settings.

    `documents` has a title for each value of the state's `document`, and `chosen` is one of those values.
    `offered` are all the features. `unusual` describes the hidden settings that are not the default.
    """

    documents: dict[str, str]
    chosen: str
    is_example: bool
    offered: tuple[str, ...]
    unusual: list[str]
    snapshot: RegionsSnapshot


@dataclass(frozen=True)
class OneRun:
    """`fit` is the shown run alone, `labels` names every run, and `scrubber` is the view's data."""

    snapshot: RegionsSnapshot
    name: str
    fit: Fit
    labels: list[str]
    headline: str
    plane: Plane
    scrubber: dict[str, Any]
    kinds: list[tuple[str, int]]


@dataclass(frozen=True)
class Compared:
    """`gap_note` says what the gaps are measured from, or why none is known."""

    snapshot: RegionsSnapshot
    comparison: ComparedRuns
    gap_note: str


class RegionsPage(Page[RegionsState]):
    name, schema = "regions", RegionsState

    def forget_results(self) -> None:
        self._player, self._comparison = lru_cache(1)(Player), lru_cache(1)(ComparedRuns.of)
        self._wanted: int | None = None

    def handle(self, event: Event) -> None:
        match event:
            case SetStart(_, None):
                self.change(start=None, run=None, step=1, stopped=None, replay=None)
            case SetStart(document, weights) if weights is not None:
                now = self.settings().snapshot
                if now.document.name == document:
                    start = {**(now.search.options.start or {}), **weights}
                    super().handle(Change("start", {"document": document, "weights": start}))
                    self.change(run=0, step=1, stopped=None, replay=None)
            case ShowStep(step, wanted):
                self.change(step=max(step, 0))
                self._wanted = wanted
            case Replay(None):
                self.change(replay=None, stopped=None, step=self.state.replay[0] if self.state.replay else 1)
            case Replay(fit) if fit is not None:
                step = min(self.state.step, len(fit.trace) - 1)
                self.change(replay=(step, History.of(fit).named_weights(step)), step=1, stopped=None)
            case RunToTheEnd():
                self.change(stopped=None)
                self.tab.drop_search(self.name)
            case TakeToExplore(name, fit):
                state, (loaded, *_) = self.workspace.state.with_documents(fit.documents)
                edited = EditedModel(state.unused_model_name(name), fit.model, kept=True)
                self.workspace.apply(f"opening {name}", state.using(edited))
                self.tab.select(loaded.name)
                self.tab.destination = "explore"
            case Change(name, _):
                super().handle(event)
                if name not in _OF_THE_PICTURE:
                    self.change(stopped=None, run=None, replay=None)
                if (name, self.state.document) == ("document", CORPUS):
                    # The other optimizers would climb for minutes, and hardly leave the start.
                    self.change(optimizer="lbfgs", mode="One run")
            case _:
                super().handle(event)

    def open(self, snapshot: RegionsSnapshot) -> None:
        """Show this snapshot. The model in use stays, and Undo removes a document that had to be added."""
        search, options = snapshot.search, snapshot.search.options
        is_example = snapshot.document == example.example_document()
        document = snapshot.document if is_example else self.workspace.add_documents([snapshot.document])[0]
        offered = _offered_features(document).for_graph(options.graph).names
        chosen = tuple(name for name in snapshot.features.names if name in offered)
        across, up = snapshot.plane or (None, None)
        self.change(
            document=EXAMPLE if is_example else document.name,
            mode="Compare" if search.compare else "One run",
            graph=options.graph,
            optimizer=options.optimizer,
            restarts=options.restarts,
            max_steps=options.max_steps or 0,
            seed=options.seed,
            start=Start(document.name, dict(options.start or {})),
            features=() if chosen == offered else chosen,
            across=across,
            up=up,
            run=snapshot.run,
            step=snapshot.step,
            replay=None,
            stopped=search.stopped_after and (document.gold_digest, search.stopped_after),
            **{"example_l2" if is_example else "l2": float(options.l2)},
        )
        self.tab.drop_search(self.name)

    def settings(self) -> Settings:
        state, story = self.state, example.example_document()
        labelled = [each for each in self.workspace.documents if each.has_gold and each != story]
        choices = {EXAMPLE: [story], **{each.name: [each] for each in labelled}}
        titles = {name: name or f"Example: {example.NAME}" for name in choices}
        if len(corpus := [each for each in labelled if not is_sample(each) and not each.pair_features]) > 1:
            choices[CORPUS] = corpus
            titles = {EXAMPLE: titles[EXAMPLE], CORPUS: f"Your {len(corpus):,} labelled texts", **titles}
        picked = state.document if state.document in choices else EXAMPLE
        documents = choices[picked]
        document = documents[0]
        whole, is_example = _offered_features(document).for_graph(state.graph), document is story
        chosen = [name for name in state.features if name in whole.names]
        features = (whole.only(chosen) if chosen else whole).for_documents(documents)
        start = example.START if is_example else {}
        if state.start is not None and state.start.document == document.name:
            start = state.start.weights
        compare = state.mode == "Compare"
        optimizer = "boundary" if compare else state.optimizer
        options = TrainingOptions(
            "max-antecedent",
            features,
            state.graph,
            optimizer=optimizer,
            l2=state.example_l2 if is_example else state.l2,
            seed=state.seed,
            start={name: value for name, value in start.items() if name in features.names} or None,
            max_steps=state.max_steps or None,
            restarts=1 if compare or optimizer == "enumerate" else state.restarts,
        )
        if state.replay and state.replay[1].keys() == set(features.names):
            options = replay_from(options, state.replay[1])
        stopped_after = (
            state.stopped[1] if state.stopped and state.stopped[0] == document.gold_digest else None
        )
        unusual = {
            f"the {state.graph} graph": state.graph != "backward",
            counted(len(chosen), "feature"): chosen,
            f"l2 {options.l2:g}": options.l2 != (example.L2 if is_example else 1),
            f"at most {counted(state.max_steps, 'step')}": state.max_steps,
            f"seed {state.seed}": state.seed,
        }
        search = RegionSearch(tuple(documents), options, compare, stopped_after)
        return Settings(
            titles,
            picked,
            is_example,
            whole.names,
            [words for words, holds in unusual.items() if holds],
            RegionsSnapshot(search, state.step, state.run, self._plane(features.names)),
        )

    def data(self, room: Room = USUAL_ROOM) -> OneRun | Compared | SearchRun:
        """The pictures of the search; or the job, while it runs or if it has failed.

        `room` is the space available for the graph of transitions.
        """
        wanted = self.settings().snapshot
        run = self.tab.search(self.name, wanted.search)
        if run.result is None:
            return run
        stopped_after = run.result.search.stopped_after
        self.change(stopped=stopped_after and (wanted.document.gold_digest, stopped_after))
        return (
            self._compared(run.result, wanted)
            if wanted.search.compare
            else self._one_run(run.result, wanted, room)
        )

    def _plane(self, names: tuple[str, ...]) -> tuple[str, str] | None:
        across, up = self.state.across, self.state.up
        if len(names) <= 2 or across is None or across not in names:
            return None
        others = [name for name in names if name != across]
        return across, up if up is not None and up in others else others[0]

    def _one_run(self, result: SearchResult, wanted: RegionsSnapshot, room: Room) -> OneRun:
        (fit,), best = result.fits, History.of(result.fits[0]).run
        runs = fit.search.runs
        shown = wanted.run if wanted.run is not None and wanted.run < len(runs) else best
        player = self._player(fit, shown, wanted.plane)
        step, alone = min(wanted.step, len(runs[shown].trace) - 1), player.history.as_fit()
        scrubber, self._wanted = player.data(step, self._wanted, room), None
        ends = [number(run.objective) if run.joined is None else f"joins {run.joined}" for run in runs]
        return OneRun(
            RegionsSnapshot(result.search, step, shown, wanted.plane),
            f"{fit.options.optimizer} on {count_or_name(fit.documents)}"
            + (f", run {shown}" if len(runs) > 1 else ""),
            alone,
            [f"{place}: {end}" + (", best" if place == best else "") for place, end in enumerate(ends)],
            _headline(fit, shown),
            player.map.surface.plane,
            scrubber,
            player.history.kinds(),
        )

    def _compared(self, result: SearchResult, wanted: RegionsSnapshot) -> Compared:
        comparison = self._comparison(result.fits, wanted.plane)
        if comparison.outcomes[0].gap is not None:
            note = "The gap is measured from the maximum that enumerate found"
        elif result.search.stopped_after:
            note = "No gap is known: the comparison was stopped before enumerate had found the maximum"
        else:
            note = f"No gap is known: {result.refusal or f'enumerate ended as {result.fits[-1].stop_reason}'}"
        return Compared(RegionsSnapshot(result.search, plane=wanted.plane), comparison, note)


def start_at(snapshot: RegionsSnapshot, plane: Plane, x: float, y: float) -> SetStart:
    """What a click on the map means."""
    weights = (float(f"{value:.4g}") for value in plane.weights_at(float(x), float(y)))
    return SetStart(snapshot.document.name, dict(zip(snapshot.features.names, weights, strict=True)))


def _headline(fit: Fit, shown: int) -> str:
    """Markdown about the run that is shown, and then about the whole search."""
    search, run, planned = fit.search, fit.search.runs[shown], fit.options.restarts
    words = (f"Run {shown}: " if planned > 1 else "") + f"**{number(run.objective, 6)}**, {run.stop_reason}."
    if search.stopped and planned > 1:
        return f"{words} Stopped when {len(search.finished)} of {planned} runs had finished."
    if search.regions is not None:
        return f"{words} There are {search.regions:,} regions."
    if joined := sum(each.joined is not None for each in search.runs):
        return f"{words} {joined} of {planned} runs ended early, saving {search.steps_saved:,} steps."
    return words


def _offered_features(document: Document) -> FeatureSet:
    return feature_set_for(document, "given" if document.pair_features else "basic")
