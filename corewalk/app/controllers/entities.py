"""Entities: who is who, where each appears, who says what, and the corrections that clean the list."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from corewalk.app.controllers import corrections
from corewalk.app.controllers.events import Change, Event, Finish
from corewalk.app.controllers.explore import ExplorePage, Focus, ModelEvent, snapshot_of
from corewalk.app.controllers.page import Page
from corewalk.app.snapshots.explore import ExploreSnapshot, ViewOptions
from corewalk.app.views.cast import cast_data
from corewalk.app.views.clicks import clicked
from corewalk.app.views.plot import plot_data
from corewalk.app.views.quotations import quotations_data
from corewalk.app.views.text import text_data
from corewalk.display.words import shorten
from corewalk.english.analysis import analyse
from corewalk.english.grammar import Form
from corewalk.english.kinds import EntityKind
from corewalk.figures.entities import timeline_spec
from corewalk.figures.network import network_spec
from corewalk.figures.style import FIXED, Spec
from corewalk.figures.typesetting import USUAL_ROOM, Room
from corewalk.formats.stored.schemas import Count, Share
from corewalk.models import Resolution
from corewalk.models.entities import Entity, matching
from corewalk.models.network import LEAST_PROBABILITY, Tie
from corewalk.models.quotations import mentions_in
from corewalk.models.suggestions import Suggestion, suggestions

Side = Literal["Graph", "Timeline", "Network", "Quotations", "Suggestions", "Corrections"]
Kinds = Literal[EntityKind, "all"]

_LISTED = 40
_IN_THE_TIMELINE = 14
_SUGGESTED = 12


class EntitiesState(Struct, frozen=True):
    """Attributes:
    searched: the document to which `search` applies.
    listed: how many entities are shown.
    quotation: a document's name, the selected mention, and the quotation that was picked with it.
    only_own: list only the quotations of the selected mention's entity.
    """

    search: str = ""
    searched: str | None = None
    hide_singletons: bool = True
    kind: Kinds = "person"
    listed: Annotated[int, Meta(ge=1)] = _LISTED
    side: Side = "Graph"
    quotation: tuple[str, Count, Count] | None = None
    only_own: bool = False
    tie: Tie = "together"
    least_probability: Share = LEAST_PROBABILITY


class PickQuotation(Event, frozen=True):
    document: str
    mention: int
    quotation: int


@dataclass(frozen=True)
class EntitiesData:
    """`entities` are the ones that are listed. `plot` is None unless the side panel is a picture."""

    snapshot: ExploreSnapshot
    entities: list[Entity]
    kind: Kinds
    cast: dict[str, Any]
    text: dict[str, Any]
    plot: dict[str, Any] | None


@dataclass(frozen=True)
class Quotations:
    """The data of the list, the picked quotation, and the ones at which the lists before and after begin."""

    cards: dict[str, Any]
    picked: int | None
    earlier: int | None
    later: int | None


class EntitiesPage(Page[EntitiesState]):
    name, schema = "entities", EntitiesState

    def forget_results(self) -> None:
        self._suggested: tuple[list[int], list[Suggestion]] | None = None

    def handle(self, event: Event) -> None:
        match event:
            case corrections.CorrectionEvent():
                corrections.handle(event, self.tab, self.snapshot)
            case ModelEvent() | Focus():
                self.tab.page(ExplorePage).handle(event)
            case PickQuotation(name, mention, number):
                self.tab.select(name, mention)
                self.change(quotation=(name, mention, number))
            case Change("search", _):
                super().handle(event)
                self.change(searched=self.tab.document and self.tab.document.name)
            case _:
                super().handle(event)

    def event_of(self, shown: ExploreSnapshot, message: Mapping[str, Any]) -> Event:
        """What a message from a list, the text or a picture means."""
        if "more" in message:
            return Change("listed", 2 * self.state.listed)
        if "finish" in message:
            return Finish()
        if "pick" in message:
            return self.picking(shown, *message["pick"])
        return Focus(shown.document.name, **clicked(message, "States"))

    def picking(self, shown: ExploreSnapshot, quotation: int) -> PickQuotation:
        """Select the quotation's "I", or else the nearest mention, so that the text shows it."""
        analysis = analyse(shown.document)
        first, last = analysis.quotation_spans[quotation]
        after = min(bisect_left(analysis.spans, (first, 0)), analysis.size - 1)
        near = mentions_in(analysis, [quotation], Form.I)[:1] or [after, max(after - 1, 0)]
        mention = min(near, key=lambda each: max(analysis.start[each] - last, first - analysis.start[each]))
        return PickQuotation(shown.document.name, mention, quotation)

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
        state, document = self.state, snapshot.document
        resolution = self.tab.on_show(snapshot, in_full=state.side not in ("Graph", "Corrections"))
        entities, kind = self.listed(resolution)
        spec = self._picture(snapshot, entities, room)
        name = "walk-graph" if state.side == "Graph" else state.side.lower()
        text = text_data(
            document,
            resolution.roots,
            selected=snapshot.mention,
            notes=dict.fromkeys(resolution.walk.fixed, FIXED),
            name_of=resolution.name_of,
            tag_of=lambda mention: _tag(resolution, mention),
            is_draft=snapshot.is_draft,
        )
        empty = "No entity's name contains that." if self.search.strip() else "There is no such entity."
        if kind == "all" and not self.search.strip():
            empty = "No entity has more than one mention."
        cast = cast_data(document, entities, state.listed, resolution.roots, snapshot.mention, empty)
        return EntitiesData(snapshot, entities, kind, cast, text, spec and plot_data(spec, name, "points"))

    def listed(self, resolution: Resolution) -> tuple[list[Entity], Kinds]:
        """The entities to list, and their kind. A search, or a text with no people, lists all kinds."""
        is_searching, kind = bool(self.search.strip()), self.state.kind
        entities = matching(
            resolution.largest_entities(singletons=is_searching or not self.state.hide_singletons),
            self.search,
        )
        of_kind = [entity for entity in entities if entity["kind"] == kind]
        if is_searching or kind == "all" or (kind == "person" and not of_kind):
            return entities, "all"
        return of_kind, kind

    def _picture(self, snapshot: ExploreSnapshot, entities: list[Entity], room: Room) -> Spec | None:
        state, resolution = self.state, snapshot.on_show
        if state.side == "Timeline":
            return timeline_spec(resolution, entities[:_IN_THE_TIMELINE], snapshot.mention)
        if state.side == "Network":
            graph = resolution.entity_network(state.tie, state.least_probability)
            return network_spec(resolution, graph, state.tie, resolution.roots[snapshot.mention], room)
        return snapshot.diagram(room).spec() if state.side == "Graph" else None

    def quotations(self, snapshot: ExploreSnapshot) -> Quotations:
        """A page of the list. Unless a quotation was clicked, the next one in the text is picked."""
        resolution, document, state = snapshot.resolution, snapshot.document, self.state
        spans, speakers = analyse(document).quotation_spans, resolution.quotation_walks.speakers
        root: int | None = resolution.roots[snapshot.mention]
        wanted = bisect_left(spans, document.mentions[snapshot.mention][0], key=lambda span: span[1])
        name, mention, number = state.quotation or ("", 0, 0)
        if (name, mention) == (document.name, snapshot.mention) and number < len(speakers):
            wanted, root = number, speakers[number].root
        numbers = [n for n, ending in enumerate(speakers) if not state.only_own or ending.root == root]
        place = min(bisect_left(numbers, wanted), len(numbers) - 1)
        begin, picked = place // _LISTED * _LISTED, numbers[place] if numbers else None
        empty = "This entity says nothing in a quotation." if spans else "This text has no quotations."
        return Quotations(
            quotations_data(resolution, numbers[begin : begin + _LISTED], picked, empty),
            picked,
            numbers[begin - _LISTED] if begin > 0 else None,
            numbers[begin + _LISTED] if 0 <= begin < len(numbers) - _LISTED else None,
        )

    def suggestions(self, resolution: Resolution) -> list[Suggestion]:
        """Cached, so that moving the selection does not compute them again."""
        if self._suggested is None or self._suggested[0] is not resolution.roots:
            self._suggested = resolution.roots, suggestions(resolution, _SUGGESTED)
        return self._suggested[1]


def _tag(resolution: Resolution, mention: int) -> str:
    """The commonest name of the mention's entity; empty for a singleton, or if the mention says the same."""
    entity, own = resolution.entity_of(mention), analyse(resolution.document).naming.names[mention]
    called = next(iter(entity["aliases"]), entity["name"])
    words = own.written if own else resolution.document.mention_texts[mention]
    return "" if entity["size"] == 1 or words.lower() == called.lower() else shorten(called, 18)
