"""Explore: the text, the weights and the walk graph. The notebook widget uses this controller too."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from propcache.api import cached_property

from corewalk.app.controllers import corrections
from corewalk.app.controllers.events import Change, Event, Finish, Pin, Redo, Undo
from corewalk.app.controllers.page import Page
from corewalk.app.controllers.slider_list import Ranking, SliderList
from corewalk.app.controllers.tab import Tab
from corewalk.app.snapshots.explore import ExploreSnapshot, Picture, ViewOptions
from corewalk.app.snapshots.links import read_link
from corewalk.app.views.clicks import clicked
from corewalk.app.views.plot import plot_data
from corewalk.app.views.scoreboard import scoreboard_data
from corewalk.app.views.walkers import walkers_data
from corewalk.app.workspace import EditedModel
from corewalk.app.workspace.samples import is_sample, samples
from corewalk.core.exceptions import CorewalkError
from corewalk.core.pairs import Graph
from corewalk.core.walk.walkers import release
from corewalk.features.candidates import is_pruned
from corewalk.features.families import FAMILIES, FAMILY_SLIDERS
from corewalk.figures.typesetting import USUAL_ROOM, Room
from corewalk.formats.stored.schemas import Count, Unfolded
from corewalk.models import Resolution
from corewalk.models.options import Decoder, choose
from corewalk.text.document import Document

_MOST_WALKERS = 5000
_FIRST_LISTED = 10
_FAMILY_TITLES = {name: f"“{FAMILIES[family].title}”" for family, name in FAMILY_SLIDERS.items()}


class ExploreState(ViewOptions, frozen=True, kw_only=True):
    """Attributes:
    family: the family that is open, or "".
    listed: how many weights of that family, or of those that the search finds, have sliders.
    move: a document's name, a mention, and the source and target of the move chosen for that mention.
    unfolded: a document's name, a mention, and how far the diagram is unfolded around that mention.
    """

    all_weights: bool = False
    search: str = ""
    family: str = ""
    listed: Count = _FIRST_LISTED
    move: tuple[str, int, Count, Count] | None = None
    unfolded: tuple[str, int, Unfolded] | None = None


class ModelEvent(Event, frozen=True):
    """An event that changes a model. It names the model and the document that were on screen."""

    model: EditedModel
    document: Document


class MoveWeights(ModelEvent, frozen=True):
    """`weights` may hold families' factors too. All moves of one `gesture` are undone together.

    The sliders wait until `serial` is sent back.
    """

    weights: Mapping[str, float]
    gesture: str | None = None
    serial: str | None = None


class ResetWeights(ModelEvent, frozen=True):
    pass


class SetGraph(ModelEvent, frozen=True):
    graph: Graph


class SetDecoder(Event, frozen=True):
    decode: Decoder


class Focus(Event, frozen=True):
    """A click on a diagram: select a mention, and unfold the diagram this far or show another picture."""

    document: str
    mention: int | None
    unfolded: int = 0
    picture: Picture | None = None


class Release(Event, frozen=True):
    """Release more walkers from the selected mention."""

    count: int = 100


class OpenLink(Event, frozen=True):
    query: Mapping[str, Sequence[str]]


class OpenCopy(Event, frozen=True):
    """Open a view that somebody shared on this server."""

    snapshot: ExploreSnapshot


@dataclass(frozen=True)
class Toolbar:
    """What the controls around the views show. Moving a weight does not change it."""

    documents: tuple[str, ...]
    document: Document
    about: str
    model: str
    graph: Graph
    decode: Decoder
    pinned: bool
    picture: Picture


@dataclass(frozen=True)
class ExploreData:
    """The data of each view. After a `refusal` only the sliders remain, so a weight can be moved back."""

    sliders: dict[str, Any]
    text: dict[str, Any] | None = None
    plot: dict[str, Any] | None = None
    scores: dict[str, Any] | None = None
    walkers: dict[str, Any] | None = None
    refusal: str = ""


def snapshot_of(tab: Tab, options: ViewOptions) -> ExploreSnapshot:
    """The tab's selection under the model in use. It reuses the results of the tab's last snapshot."""
    document, mention, state = tab.document, tab.mention, tab.workspace.state
    if document is None or mention is None:
        raise CorewalkError("there are no mentions to show; load or mark some on the Data page")
    edited, unfolded = tab.edited, tab.page(ExplorePage).state.unfolded
    chosen = options.view_options()
    if not document.has_gold:
        chosen["clusters"] = "predicted"
    now = ExploreSnapshot(
        document=document,
        model=edited.model_for(document),
        mention=mention,
        decode=state.decode,
        pins=state.pins.get(document.name, ()),
        root_shares=edited.root_shares.get(document.gold_digest),
        corrections=state.corrections.get(document.name, ()),
        unfolded=unfolded[2] if unfolded and unfolded[:2] == (document.name, mention) else 0,
        scaling=edited.scaling_for(document),
        **chosen,
    )
    # Two documents are equal even if their paragraphs differ.
    if tab.snapshot is None or now != tab.snapshot or document is not tab.snapshot.document:
        tab.snapshot = now.after(tab.snapshot)
    if tab.is_newly_read:
        # If the model refuses the document, the page shows the error when it draws.
        with suppress(CorewalkError):
            largest = max(tab.snapshot.resolution.groups, key=len)
            tab.select(document.name, tab.snapshot.resolution.roots[largest[0]])
            return snapshot_of(tab, options)
    return tab.snapshot


class ExplorePage(Page[ExploreState]):
    """`shown` and `shown_model` are what `data` last drew. Events from the views refer to them."""

    name, schema = "explore", ExploreState

    shown_model: EditedModel
    _serial: str | None = None

    @cached_property
    def shown(self) -> ExploreSnapshot:
        """Rebuilt after an idle workspace has been unloaded from memory."""
        return self.snapshot()

    def forget_results(self) -> None:
        # A stale tab's snapshot cannot be rebuilt, so keep it.
        if not self.tab.is_behind:
            vars(self).pop("shown", None)
        self._ranking = Ranking()
        self._walkers: tuple[object, int] = None, 0

    def handle(self, event: Event) -> None:
        workspace = self.workspace
        match event:
            case MoveWeights(model, document, weights, gesture, serial):
                self._serial = serial
                moved = next(iter(weights)) if len(weights) == 1 else "weights"
                action = f"moving {_FAMILY_TITLES.get(moved, moved)}"
                workspace.edit_model(
                    model, document, lambda now: now.moved(weights, document), action, gesture
                )
            case ResetWeights(model, document):
                workspace.edit_model(model, document, EditedModel.reset, "resetting the weights")
            case SetGraph(model, document, graph):
                choose("graph", graph)
                workspace.edit_model(model, document, lambda now: now.on_graph(graph), "switching the graph")
            case SetDecoder(decode):
                if choose("decode", decode) != workspace.state.decode:
                    workspace.apply("switching the decoder", replace(workspace.state, decode=decode))
            case Focus(name, mention, unfolded, picture):
                if mention is not None:
                    self.tab.select(name, mention)
                    self.change(unfolded=(name, mention, unfolded), picture=picture or self.state.picture)
            case Release(count):
                self.change(picture="States")
                snapshot = self.snapshot()
                count = min(self._released(snapshot) + count, _MOST_WALKERS)
                release(snapshot.on_show.walk, snapshot.mention, count)
                self._walkers = (snapshot.document, snapshot.mention), count
            case OpenLink(query):
                snapshot, edited = read_link(query)
                self.open(snapshot, "a link", edited)
            case OpenCopy(snapshot):
                self.open(snapshot, "a link")
            case corrections.CorrectionEvent():
                corrections.handle(event, self.tab, self.snapshot)
                self.change(clusters="predicted")
            case Change("family" | "search"):
                super().handle(event)
                self.change(listed=_FIRST_LISTED)
            case Pin():
                super().handle(event)
                self.change(clusters="gold")
            case _:
                super().handle(event)

    def open(self, snapshot: ExploreSnapshot, name: str, edited: EditedModel | None = None) -> None:
        """Show a snapshot beside the person's own work. Unless `edited` is given, call its model `name`."""
        before = self.workspace.state
        state, document = before.with_marked(snapshot.document, snapshot.pins, snapshot.corrections)
        edited = edited or snapshot.edited(state.unused_model_name(name))
        edited = state.beside_own_models(edited.in_slot_of(document), name)
        self.workspace.apply(f"opening {name}", replace(state.using(edited), decode=snapshot.decode))
        if document.name != snapshot.document.name:
            self.tab.tell(f"Opened as {document.name}. Your own version is still in the Document menu")
        if (own := before.edited_for(document)).changes and own.name != edited.name:
            self.tab.tell(f"The weights that you moved are kept: choose {own.name} under Model")
        self.tab.select(document.name, snapshot.mention)
        self.change(**snapshot.view_options())
        self.change(unfolded=(document.name, snapshot.mention, snapshot.unfolded))

    def event_of(self, message: Mapping[str, Any]) -> Event:
        """The event for a message from the sliders, the text or the picture."""
        document = self.shown.document
        if "values" in message:
            return MoveWeights(
                self.shown_model, document, message["values"], message["gesture"], message["serial"]
            )
        for name in ("search", "all_weights", "family", "listed"):
            if name in message:
                return Change(name, message[name])
        if "finish" in message:
            return Finish()
        if "move" in message:
            return Change("move", (document.name, self.shown.mention, *message["move"]))
        if "button" in message:
            return {"Undo": Undo(), "Redo": Redo(), "Reset": ResetWeights(self.shown_model, document)}[
                message["button"]
            ]
        return Focus(document.name, **clicked(message, self.shown.picture))

    def snapshot(self) -> ExploreSnapshot:
        return snapshot_of(self.tab, self.state)

    def toolbar(self) -> Toolbar | None:
        """None when nothing is loaded."""
        document, edited, state = self.tab.document, self.tab.edited, self.workspace.state
        if document is None:
            return None
        return Toolbar(
            tuple(each.name for each in state.documents),
            document,
            _about(document),
            edited.name,
            edited.base.graph,
            state.decode,
            self.tab.mention in state.pins.get(document.name, ()),
            self.state.picture,
        )

    def data(self, room: Room = USUAL_ROOM) -> ExploreData:
        """`room` is the size of the picture."""
        with self.workspace.lock:
            snapshot = self.shown = self.snapshot()
            self.shown_model = self.tab.edited
        try:
            resolution = self.tab.on_show(snapshot)
            figure, walkers = self._picture(snapshot, room)
            plot = plot_data(figure, "walk-graph", "points")
            scores, board = snapshot.scores(), None
            if scores is not None:
                trained_on = snapshot.model.was_trained_on(snapshot.document)
                board = scoreboard_data(
                    scores,
                    snapshot.game_scores(),
                    trained_on,
                    bool(snapshot.corrections),
                    snapshot.why_no_reward(),
                )
            return ExploreData(self._sliders(resolution), snapshot.text(), plot, board, walkers)
        except CorewalkError as error:
            return ExploreData(self._sliders(None), refusal=str(error))

    def _released(self, snapshot: ExploreSnapshot) -> int:
        """How many walkers are out. They are cleared when the selection or the picture changes."""
        if snapshot.picture != "States" or self._walkers[0] != (snapshot.document, snapshot.mention):
            self._walkers = None, 0
        return self._walkers[1]

    def _picture(self, snapshot: ExploreSnapshot, room: Room) -> tuple[Any, dict[str, Any] | None]:
        if count := self._released(snapshot):
            diagram = snapshot.diagram(room)
            try:
                return diagram.spec(with_routes=True), walkers_data(diagram, count)
            except CorewalkError as error:
                self._walkers = None, 0
                self.tab.tell(str(error))
        return snapshot.figure(room), None

    def _sliders(self, resolution: Resolution | None) -> dict[str, Any]:
        edited = self.shown_model
        buttons = [
            {
                "label": label,
                "help": f"{label} {action}" if action else f"Nothing to {label.lower()}",
                "disabled": not action,
            }
            for label, action in (("Undo", self.workspace.undo_action), ("Redo", self.workspace.redo_action))
        ]
        buttons.append(
            {"label": "Reset", "help": "Restore the original weights", "disabled": not edited.changes}
        )
        listing = SliderList(self.shown, edited, self.state, self._ranking).data(resolution)
        return listing | {"serial": self._serial, "buttons": buttons}


def _about(document: Document) -> str:
    if is_sample(document):
        return samples()[document.name].shows
    mentions = f"{len(document.mentions):,} {'proposed mentions' if document.proposed else 'mentions'}"
    if is_pruned(document):
        return f"{mentions}: so many that each keeps only its likely candidates"
    return f"{mentions}, {f'{len(document.gold_groups):,} gold clusters' if document.has_gold else 'no gold'}"
