"""One browser tab or notebook widget: what it has selected, and the state of each of its pages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar, cast

import msgspec

from corewalk.core.exceptions import CorewalkError
from corewalk.formats.stored.reading import as_far_as_it_fits
from corewalk.formats.stored.schemas import Count
from corewalk.pages.events import Change, Event, Go, Pin, Present, Redo, Select, Stop, Undo, UseModel, UseRun
from corewalk.regions.search import RegionSearch
from corewalk.text.document import Document
from corewalk.workspace import EditedModel, Workspace
from corewalk.workspace.jobs import SearchRun

State = TypeVar("State", bound=msgspec.Struct)
AnyPage = TypeVar("AnyPage", bound="Page[Any]")

# A search that ends within this time replaces the old pictures in place, with no progress shown.
QUICK_SECONDS = 1.5


class Selection(msgspec.Struct, frozen=True):
    """What all pages of a tab share."""

    document: str | None = None
    mention: Count = 0
    presenting: bool = False


@dataclass(frozen=True)
class Notice:
    text: str
    is_refusal: bool = False


class Tab:
    """Attributes:
    notices: what the person has yet to be told.
    destination: the page that an action asked to go to.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.selection = Selection()
        self.notices: list[Notice] = []
        self.destination: str | None = None
        self._pages: dict[str, Page[Any]] = {}
        self._saved: Mapping[str, Any] = {}
        self._searches: dict[str, SearchRun] = {}
        self._seen_revision = workspace.revision
        self._last_event: Event | None = None

    def page(self, kind: type[AnyPage]) -> AnyPage:
        if kind.name not in self._pages:
            self._pages[kind.name] = kind(self)
            self._pages[kind.name].restore(self._saved.get(kind.name))
        return cast(AnyPage, self._pages[kind.name])

    def send(self, page: "Page[Any]", event: Event) -> None:
        """Carry an event out, once however often it arrives. A refusal becomes a notice."""
        if event is self._last_event and not isinstance(event, Undo | Redo):
            return
        self._last_event = event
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

    def take_notices(self) -> list[Notice]:
        notices, self.notices = self.notices, []
        return notices

    @property
    def document(self) -> Document | None:
        """The selected document; None only when nothing is loaded."""
        state = self.workspace.state
        return state.find(self.selection.document) or next(iter(state.documents), None)

    @property
    def mention(self) -> int | None:
        """The selected mention; None only when the document has none."""
        document, selection = self.document, self.selection
        if document is None or not document.mentions:
            return None
        is_there = document.name == selection.document and selection.mention < len(document.mentions)
        return selection.mention if is_there else 0

    @property
    def edited(self) -> EditedModel:
        """The model in use for the selected document."""
        return self.workspace.state.edited_for(self.document)

    def select(self, document: str, mention: int | None = None) -> None:
        if mention is None:
            mention = self.selection.mention if document == self.selection.document else 0
        self.selection = msgspec.structs.replace(
            self.selection, document=document, mention=max(int(mention), 0)
        )

    def use(self, edited: EditedModel, action: str) -> None:
        """Make this the model in use, and select a document that it fits."""
        fitting = self.workspace.use(edited, action)
        if fitting and self.document not in fitting:
            self.select(fitting[0].name)

    def search(self, page: str, search: RegionSearch) -> SearchRun:
        """A page's one search, running or done. Asking for another stops it."""
        run = self._searches.get(page)
        if run is None or search not in (run.search, run.result and run.result.search):
            self.drop_search(page)
            run = self._searches[page] = self.workspace.watch(SearchRun(search))
            run.wait(QUICK_SECONDS)
        return run

    def drop_search(self, page: str) -> None:
        if page in self._searches:
            self._searches.pop(page).stop()

    def stored(self) -> dict[str, Any]:
        """Every page's state, as plain JSON."""
        states = {name: page.state for name, page in list(self._pages.items())}
        return {**self._saved, **msgspec.to_builtins({"selection": self.selection, **states})}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self.selection, self._saved = as_far_as_it_fits(saved.get("selection"), Selection), saved
        for name, page in self._pages.items():
            page.restore(saved.get(name))
            self.drop_search(name)

    def fork(self) -> "Tab":
        """A tab that starts as this one stands, for a reload or a copied address.

        It takes the searches with it, so that a reload loses none and neither tab can stop the other's.
        """
        other = Tab(self.workspace)
        other.restore(self.stored())
        other._searches, self._searches = self._searches, {}
        return other


class Page(Generic[State]):
    """A page's controller. `name` is its place in a workspace file, and `schema` the type of its state."""

    name: ClassVar[str]
    schema: type[State]
    state: State

    def __init__(self, tab: Tab) -> None:
        self.tab, self.workspace = tab, tab.workspace

    def restore(self, saved: Any) -> None:
        self.state = as_far_as_it_fits(saved, self.schema)

    def change(self, **values: Any) -> None:
        self.state = msgspec.structs.replace(self.state, **values)

    def handle(self, event: Event) -> None:
        """The events that all pages share. A page handles its own, and passes the rest to this."""
        match event:
            case Change(name, value):
                (kind,) = (field.type for field in msgspec.structs.fields(self.schema) if field.name == name)
                try:
                    self.change(**{name: msgspec.convert(value, kind)})
                except msgspec.ValidationError as error:
                    raise CorewalkError(
                        f"{name} cannot be {value!r} ({error}); choose another value"
                    ) from error
            case Select(document, mention):
                self.tab.select(document, mention)
            case Undo() | Redo():
                self._step_history(isinstance(event, Undo))
            case UseModel(name, document):
                self.workspace.use_model(name, document)
            case UseRun(name, fit, page):
                self.tab.use(EditedModel.of_fit(name, fit), f"choosing the model {name}")
                self.tab.destination = page
            case Pin(document, mention, pinned):
                self.workspace.pin(document, mention, pinned)
            case Stop(jobs):
                for job in jobs:
                    job.stop()
            case Present(on):
                self.tab.selection = msgspec.structs.replace(self.tab.selection, presenting=on)
            case Go(page):
                self.tab.destination = page
            case _:
                raise TypeError(f"the {self.name} page has no event {type(event).__name__}")

    def _step_history(self, back: bool) -> None:
        if self.tab.is_behind:
            word = "undone" if back else "redone"
            raise CorewalkError(
                f"another tab has changed the workspace, so nothing was {word}; look, and try again"
            )
        if action := self.workspace.undo() if back else self.workspace.redo():
            self.tab.tell(f"Undid {action}. Redo restores it" if back else f"Redid {action}")
