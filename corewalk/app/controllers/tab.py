"""One browser tab or notebook widget: what it has selected, and the state of each of its pages."""

import secrets
import weakref
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar, cast

import msgspec

from corewalk.app.controllers.events import (
    Event,
    Redo,
    Undo,
)
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.workspace import EditedModel, Workspace
from corewalk.app.workspace.job import Job, Load
from corewalk.app.workspace.jobs import SearchRun
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Listener, Result, Work, ignore
from corewalk.formats.stored.reading import as_far_as_it_fits
from corewalk.formats.stored.schemas import Count
from corewalk.models import Resolution
from corewalk.models.corrections import moved_words
from corewalk.regions.search import RegionSearch
from corewalk.text.document import Document, text_order

if TYPE_CHECKING:
    from corewalk.app.controllers.page import Page

AnyPage = TypeVar("AnyPage", bound="Page[Any]")

# A search that ends within this time replaces the old pictures in place, with no progress shown.
QUICK_SECONDS = 1.5


class Selection(msgspec.Struct, frozen=True):
    """What all pages of a tab share."""

    document: str | None = None
    mention: Count = 0
    presenting: bool = False
    shows_join_code: bool = True


@dataclass(frozen=True)
class Notice:
    text: str
    is_refusal: bool = False


@dataclass(frozen=True)
class Download:
    """A file for the browser to save, once for each `serial`."""

    name: str
    text: str
    serial: str = field(default_factory=secrets.token_hex)


@dataclass(eq=False)
class TabState:
    """The part of a tab that outlasts a reload. A page's state is plain JSON until the page changes it."""

    selection: Selection = field(default_factory=Selection)
    pages: dict[str, Any] = field(default_factory=dict)
    searches: dict[str, SearchRun] = field(default_factory=dict)

    def fork(self) -> "TabState":
        """A copy, for a reload or a new tab.

        The searches move to the copy, so that a reload loses none and neither tab can stop the other's.
        """
        other, self.searches = TabState(self.selection, dict(self.pages), self.searches), {}
        return other

    def stored(self) -> dict[str, Any]:
        """Every page's state, as plain JSON."""
        return msgspec.to_builtins({**self.pages, "selection": self.selection})

    @classmethod
    def restore(cls, saved: Mapping[str, Any]) -> "TabState":
        return cls(as_far_as_it_fits(saved.get("selection"), Selection), dict(saved))


class Tab:
    """Attributes:
    notices: what the person has yet to be told.
    destination: the page that an action asked to go to.
    saving: the job that is making a file to download.
    download: the file that an action has made, until the browser has it.
    reading: the job that the selected document's model is waiting for, as of `catch_up`.
    snapshot: the latest snapshot that any page made, with everything computed for it.
    finishing: the snapshot whose draft the person has paused at.
    is_newly_read: the selected text has yet to be shown, and opens at its largest entity.
    on_progress: hears the progress of `wait_for`, whose job may be waiting at `place_in_queue`.
    exercises: the text of each exercise that the server offers, by name.
    """

    def __init__(self, workspace: Workspace, state: TabState | None = None) -> None:
        self.workspace, self.state = workspace, state or TabState()
        self.notices: list[Notice] = []
        self.destination: str | None = None
        self.saving: Job[Download] | None = None
        self.download: Download | None = None
        self.snapshot: ExploreSnapshot | None = None
        self.finishing: ExploreSnapshot | None = None
        self._uncounted: tuple[ExploreSnapshot, list[int]] | None = None
        self.reading: Job[Any] | None = None
        self.is_newly_read = False
        self.on_progress: Listener = ignore
        self.place_in_queue: int | None = None
        self.exercises: Mapping[str, str] = {}
        self._pages: dict[str, Page[Any]] = {}
        self._seen_revision = workspace.revision
        self._seen_document: Document | None = None
        # A weak reference, because an event may hold a large upload.
        self._last_event: weakref.ref[Event] | None = None

    def page(self, kind: type[AnyPage]) -> AnyPage:
        if kind.name not in self._pages:
            self._pages[kind.name] = kind(self)
        return cast(AnyPage, self._pages[kind.name])

    def send(self, page: "Page[Any]", event: Event) -> None:
        """Handle an event once, however often it arrives. A `CorewalkError` becomes a notice."""
        if self._last_event and self._last_event() is event and not isinstance(event, Undo | Redo):
            return
        self._last_event = weakref.ref(event)
        with self.workspace.lock:
            was_behind = self.is_behind
            try:
                page.handle(event)
            except CorewalkError as error:
                self.notices.append(Notice(str(error), is_refusal=True))
            if not was_behind:
                self.drawn()

    @property
    def is_behind(self) -> bool:
        """Whether another tab has changed the workspace since this one was drawn."""
        return self._seen_revision != self.workspace.revision

    def drawn(self) -> None:
        self._seen_revision = self.workspace.revision

    def tell(self, text: str) -> None:
        self.notices.append(Notice(text))

    def finish_saving(self) -> None:
        """Once the job that makes a file has ended, hand over its file or say why there is none."""
        if (job := self.saving) is not None and not job.running:
            self.saving, self.download = None, job.result
            if job.error is not None and not job.stopping:
                self.notices.append(Notice(job.error, is_refusal=True))

    def take_notices(self) -> list[Notice]:
        notices, self.notices = self.notices, []
        return notices

    @property
    def document(self) -> Document | None:
        """The selected document; None only when nothing is loaded."""
        state = self.workspace.state
        return state.find(self.state.selection.document) or next(iter(state.documents), None)

    @property
    def mention(self) -> int | None:
        """The selected mention; None only when the document has none."""
        document, selection = self.document, self.state.selection
        if document is None or not document.mentions:
            return None
        is_there = document.name == selection.document and selection.mention < len(document.mentions)
        return selection.mention if is_there else 0

    @property
    def edited(self) -> EditedModel:
        """The model that answers for the selected document."""
        return self.workspace.answering(self.document)

    @property
    def awaits_encoder(self) -> bool:
        """Whether `rich` answers in place of the model in use."""
        return self.edited.name != self.workspace.state.edited_for(self.document).name

    def catch_up(self) -> None:
        """Call it before drawing a page. If the mentions are replaced, the selection keeps its place."""
        with self.workspace.lock:
            self.notices += map(Notice, self.workspace.take_learned())
            before, seen = self.document, self._seen_document
            # Another tab, or Undo, may have changed the mentions since this tab numbered its selection.
            if before and seen and (seen.name, seen.text_digest) == (before.name, before.text_digest):
                before = seen
            self.reading = self.workspace.catch_up(self.document, QUICK_SECONDS) if self.document else None
            now = self._seen_document = self.document
            if before and now and before.found_by != now.found_by:
                self._keep_place(before, now)

    def on_show(self, snapshot: ExploreSnapshot, in_full: bool = False) -> Resolution:
        """The resolution to draw. Finishing a draft takes seconds, so do not hold the workspace's lock."""
        resolution = snapshot.resolution if in_full or snapshot is self.finishing else snapshot.on_show
        if not snapshot.is_draft:
            uncounted, self._uncounted, self.finishing = self._uncounted, None, None
            if uncounted and uncounted[0] is snapshot:
                self.tell(moved_words(uncounted[1], resolution.roots))
        return resolution

    def count_moves_later(self, draft: ExploreSnapshot, before: list[int]) -> None:
        self._uncounted = draft, before

    def _keep_place(self, before: Document, now: Document) -> None:
        selection = self.state.selection
        if selection.document == now.name and selection.mention < len(before.mentions):
            place = bisect_left(now.mentions, text_order(before.mentions[selection.mention]), key=text_order)
            mention = max(min(place, len(now.mentions) - 1), 0)
            self.state.selection = msgspec.structs.replace(selection, mention=mention)

    def select(self, document: str, mention: int | None = None) -> None:
        self.is_newly_read = False
        if mention is None:
            mention = self.state.selection.mention if document == self.state.selection.document else 0
        self.state.selection = msgspec.structs.replace(
            self.state.selection, document=document, mention=max(int(mention), 0)
        )

    def use(self, edited: EditedModel, action: str) -> None:
        """Make this the model in use, and select a document that it fits."""
        fitting = self.workspace.use(edited.in_slot_of(self.document), action)
        if fitting and self.document not in fitting:
            self.select(fitting[0].name)

    def search(self, page: str, search: RegionSearch) -> SearchRun:
        """A page's only search, running or done. Asking for a different search stops it."""
        run = self.state.searches.get(page)
        if run is None or search not in (run.search, run.result and run.result.search):
            self.drop_search(page)
            run = self.state.searches[page] = self.workspace.start(SearchRun(search))
            run.wait(QUICK_SECONDS)
        return run

    def drop_search(self, page: str) -> None:
        if page in self.state.searches:
            self.state.searches.pop(page).stop()

    def wait_for(self, work: Work[Result], as_job: bool, load: Load = "reading") -> Result:
        """Do work that the page cannot be drawn without: in this thread, or `as_job`, which takes turns."""
        if not as_job:
            return work(progress=self.on_progress)
        job = self.workspace.start(Job(work, load))
        try:
            while job.running:
                self.place_in_queue = job.place
                self.on_progress(job.progress)
                job.wait(0.2)
        except BaseException:
            # The person has left the page, so nobody needs the result.
            job.stop()
            raise
        finally:
            self.place_in_queue = None
        if job.error is not None or job.stopping:
            raise CorewalkError(job.error or "this was stopped before its end")
        return cast(Result, job.result)

    def stored(self) -> dict[str, Any]:
        return self.state.stored()

    def restore(self, saved: Mapping[str, Any]) -> None:
        restored = TabState.restore(saved)
        self.state.selection, self.state.pages = restored.selection, restored.pages
        for name in list(self.state.searches):
            self.drop_search(name)
        for page in self._pages.values():
            page.read_state()

    def forget_results(self) -> None:
        """Drop every result that can be computed again."""
        self.snapshot, self.state.searches = None, {}
        self.reading = self._seen_document = self.finishing = self._uncounted = None
        for page in self._pages.values():
            page.trials.clear()
            page.forget_results()
