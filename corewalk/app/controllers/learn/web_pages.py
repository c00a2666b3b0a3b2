"""Saving an exercise, a view or a run as a web page. That is a job, and its result is downloaded."""

from collections.abc import Collection, Sequence
from functools import partial

from msgspec import Struct

from corewalk.app.controllers.events import Event
from corewalk.app.controllers.learn.exercise import LessonSnapshot, Snapshot, part_of, read_exercise
from corewalk.app.controllers.learn.saved_parts import Searcher
from corewalk.app.controllers.page import Page
from corewalk.app.controllers.regions import OneRun
from corewalk.app.controllers.tab import Download
from corewalk.app.lessons.controls import Slider, title_of
from corewalk.app.offline.frames import USUAL_FRAMES, Stage
from corewalk.app.offline.pages import run_page, view_page
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.snapshots.regions import RegionsSnapshot
from corewalk.app.workspace import Job
from corewalk.core.progress import Listener, Work
from corewalk.regions.search import RegionSearch, SearchResult

MOST_SLIDERS = 2
# Every setting is resolved or searched anew, so a long text or a search gets coarser sliders.
_MENTIONS_IN_ALL_FRAMES = 200_000
_FEW_FRAMES = 50
_SEARCH_FRAMES = 300


class WebPagesState(Struct, frozen=True):
    """`sliders` is None until the person has chosen some."""

    sliders: tuple[str, ...] | None = None


class SaveView(Event, frozen=True):
    """Save a view of Explore or a comparison of Regions, with the chosen sliders or else the `suggested`."""

    snapshot: ExploreSnapshot | RegionsSnapshot
    suggested: Sequence[str] = ()


class SaveRun(Event, frozen=True):
    run: OneRun


class SaveExercise(Event, frozen=True):
    """`text` is the exercise's file."""

    text: str


class WebPages(Page[WebPagesState]):
    name, schema = "web-pages", WebPagesState

    def handle(self, event: Event) -> None:
        match event:
            case SaveView(snapshot, suggested):
                sliders = self.chosen(sliders_of(snapshot), suggested)
                self._start("view.html", partial(snapshot_page, snapshot, sliders))
            case SaveRun(run):
                view = run.snapshot
                self._start("run.html", partial(run_page, run.name, run.fit, view.plane, view.step))
            case SaveExercise(text):
                self._start("exercise.html", partial(exercise_page, text))
            case _:
                super().handle(event)

    def chosen(self, offered: Collection[str], suggested: Sequence[str]) -> list[str]:
        """A choice that was made for another model gives way to the suggestion."""
        own = self.state.sliders
        wanted = own if own is not None and all(name in offered for name in own) else suggested
        return [name for name in dict.fromkeys(wanted) if name in offered][:MOST_SLIDERS]

    def _start(self, name: str, work: Work[str]) -> None:
        if self.tab.saving is not None:
            self.tab.saving.stop()
        self.tab.saving = self.workspace.start(Job(partial(_download, name, work)))


def sliders_of(snapshot: Snapshot) -> dict[str, str]:
    """The title of each slider that a view's web page can have."""
    controls = part_of(snapshot).controls if isinstance(snapshot, ExploreSnapshot) else ()
    return {each.name: title_of(each) for each in controls if isinstance(each, Slider)}


def snapshot_page(view: ExploreSnapshot | RegionsSnapshot, sliders: Sequence[str], progress: Listener) -> str:
    about = "Every optimizer climbs the max-antecedent objective from one start."
    if isinstance(view, ExploreSnapshot):
        model = view.model
        about = (
            "A walker starts at a mention, and moves from mention to mention at random until it stops. The "
            "likeliest place to stop is the mention's root, marked ★. Mentions with the same root are one "
            f"entity.\nThis is a {model.kind} model with the {model.features.name} features, on the "
            f"{model.graph} graph."
        )
    return view_page(view.document.name, about, _stage(view, sliders), progress)


def exercise_page(text: str, progress: Listener) -> str:
    exercise = read_exercise(text, "the exercise")
    stage = _stage(exercise.view, exercise.controls)
    return view_page("Exercise", "", stage, progress, exercise.question, exercise.answer)


def _stage(view: Snapshot, offered: Sequence[str]) -> Stage:
    if isinstance(view, ExploreSnapshot):
        aim = min(max(_MENTIONS_IN_ALL_FRAMES // len(view.document.mentions), _FEW_FRAMES), USUAL_FRAMES)
    else:
        aim = _SEARCH_FRAMES if isinstance(view, RegionsSnapshot) else USUAL_FRAMES
    part = part_of(view, _remembering_the_last())
    return Stage(part, offered, isinstance(view, LessonSnapshot), {}, aim)


def _remembering_the_last() -> Searcher:
    """All the steps and pictures of one setting come from one search."""
    last: list[tuple[RegionSearch, SearchResult]] = []

    def run(search: RegionSearch) -> SearchResult:
        if not last or last[0][0] != search:
            last[:] = [(search, search.run())]
        return last[0][1]

    return run


def _download(name: str, work: Work[str], progress: Listener) -> Download:
    return Download(name, work(progress=progress))
