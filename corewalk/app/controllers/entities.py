"""Entities: who is who, where each appears, and the corrections that clean the list."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from corewalk.app.controllers import corrections
from corewalk.app.controllers.events import Change, Event
from corewalk.app.controllers.explore import ExplorePage, Focus, ModelEvent, snapshot_of
from corewalk.app.controllers.tab import Page
from corewalk.app.snapshots.explore import ExploreSnapshot, ViewOptions
from corewalk.app.views.cast import cast_data
from corewalk.app.views.clicks import clicked
from corewalk.app.views.plot import plot_data
from corewalk.app.views.text import text_data
from corewalk.display.words import shorten
from corewalk.english.analysis import analyse
from corewalk.figures.entities import timeline_spec
from corewalk.figures.style import FIXED
from corewalk.figures.typesetting import USUAL_ROOM, Room
from corewalk.models import Resolution
from corewalk.models.entities import Entity, matching
from corewalk.models.suggestions import Suggestions
from corewalk.models.tables import entities_csv

Side = Literal["Graph", "Timeline", "Suggestions", "Corrections"]

_LISTED = 40
_IN_THE_TIMELINE = 14
_SUGGESTED = 8


class EntitiesState(Struct, frozen=True):
    """`search` applies only to the document named `searched`. `listed` is how many entities are shown."""

    search: str = ""
    searched: str | None = None
    hide_singletons: bool = True
    listed: Annotated[int, Meta(ge=1)] = _LISTED
    side: Side = "Graph"


@dataclass(frozen=True)
class EntitiesData:
    """`entities` are the ones that match the search. `plot` is None unless the side panel is a picture."""

    snapshot: ExploreSnapshot
    entities: list[Entity]
    cast: dict[str, Any]
    text: dict[str, Any]
    plot: dict[str, Any] | None

    def csv(self) -> str:
        return entities_csv([(self.snapshot.resolution, self.entities)])


class EntitiesPage(Page[EntitiesState]):
    name, schema = "entities", EntitiesState

    def forget_results(self) -> None:
        self._suggested: tuple[list[int], Suggestions] | None = None

    def handle(self, event: Event) -> None:
        match event:
            case corrections.CorrectionEvent():
                corrections.handle(event, self.tab, self.snapshot)
            case ModelEvent() | Focus():
                self.tab.page(ExplorePage).handle(event)
            case Change("search", _):
                super().handle(event)
                self.change(searched=self.tab.document and self.tab.document.name)
            case _:
                super().handle(event)

    def event_of(self, shown: ExploreSnapshot, message: Mapping[str, Any]) -> Event:
        """What a message from the list, the text or a picture means."""
        if "more" in message:
            return Change("listed", 2 * self.state.listed)
        return Focus(shown.document.name, **clicked(message, "States"))

    @property
    def search(self) -> str:
        document = self.tab.document
        return self.state.search if document is not None and document.name == self.state.searched else ""

    def snapshot(self) -> ExploreSnapshot:
        return snapshot_of(self.tab, ViewOptions())

    def data(self, room: Room = USUAL_ROOM) -> EntitiesData:
        """`room` is the space available for the picture."""
        with self.workspace.lock:
            snapshot = self.snapshot()
        resolution, state, document = snapshot.resolution, self.state, snapshot.document
        is_searching = bool(self.search.strip())
        entities = matching(resolution.entities, self.search, is_searching or not state.hide_singletons)
        plot = None
        if state.side == "Timeline":
            spec = timeline_spec(resolution, entities[:_IN_THE_TIMELINE], snapshot.mention)
            plot = plot_data(spec, "timeline", "points")
        elif state.side == "Graph":
            plot = plot_data(snapshot.figure(room), "walk-graph", "points")
        text = text_data(
            document,
            resolution.roots,
            selected=snapshot.mention,
            notes=dict.fromkeys(resolution.walk.fixed, FIXED),
            name_of=snapshot.graphs.name,
            tag_of=lambda mention: _tag(resolution, mention),
        )
        empty = "No entity's name contains that." if is_searching else "No entity has more than one mention."
        cast = cast_data(document, entities, state.listed, resolution.roots, snapshot.mention, empty)
        return EntitiesData(snapshot, entities, cast, text, plot)

    def suggestions(self, resolution: Resolution) -> Suggestions:
        """Cached, so that moving the selection does not compute them again."""
        if self._suggested is None or self._suggested[0] is not resolution.roots:
            self._suggested = resolution.roots, Suggestions.of(resolution, _SUGGESTED)
        return self._suggested[1]


def _tag(resolution: Resolution, mention: int) -> str:
    """The commonest name of the mention's entity; empty for a singleton, or if the mention says the same."""
    entity, own = resolution.entity_of(mention), analyse(resolution.document).naming.names[mention]
    called = next(iter(entity["aliases"]), entity["name"])
    words = own.written if own else resolution.document.mention_texts[mention]
    return "" if entity["size"] == 1 or words.lower() == called.lower() else shorten(called, 18)
