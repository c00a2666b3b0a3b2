"""The `explore` widget: the Explore page's controller and views, on a workspace of one document."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from corewalk.app import views
from corewalk.app.controllers.events import Change, Event
from corewalk.app.controllers.explore import ExplorePage, Release, SetDecoder, SetGraph
from corewalk.app.controllers.tab import Tab
from corewalk.app.snapshots.explore import CLUSTERS, PICTURE_TITLES, PICTURES
from corewalk.app.views.plot import PLOTLY_SCRIPT
from corewalk.app.workspace import EditedModel, Workspace
from corewalk.figures.typesetting import USUAL_ROOM, Room
from corewalk.models import Model, Resolution
from corewalk.models.options import CHOICES, HELP, graphs_of
from corewalk.text.document import Document


class Explorer(anywidget.AnyWidget):
    """What `explore` gives. Read `model`, `resolution` and `mention` for what is on show."""

    _esm = views.script("explorer") + Path(__file__).with_name("mount.js").read_text("utf-8")
    _css = views.styles("explorer")
    _shown = traitlets.Dict().tag(sync=True)

    def __init__(self, document: Document, model: Model | None) -> None:
        workspace = Workspace([document])
        if model is not None:
            model = model.with_features(
                model.features.joined_by(() if document.is_bare else document.pair_features or ())
            )
            # Refuses a model that does not fit, where the workspace would fall back on another.
            model.features.compute(document, model.graph)
            if document.pair_features is not None:
                model = model.with_features(
                    replace(model.features, given_names=tuple(document.pair_features))
                )
            workspace.state = workspace.state.using(EditedModel("your model", model))
        self._page = Tab(workspace).page(ExplorePage)
        self._room = USUAL_ROOM
        super().__init__(_shown=self._data())
        self.on_msg(lambda _, event, buffers: self._hear(event))

    @property
    def model(self) -> Model:
        """The model with the sliders' weights."""
        return self._page.shown.model

    @property
    def resolution(self) -> Resolution:
        return self._page.shown.resolution

    @property
    def mention(self) -> int:
        """The selected mention."""
        return self._page.shown.mention

    def __repr__(self) -> str:
        return f"<Explorer of {self._page.shown.document.name!r}: shown by a notebook with a live kernel>"

    def _hear(self, event: Mapping[str, Any]) -> None:
        if "plotly" in event:
            # Sent on request and once a browser tab, so that no notebook file ever holds its megabytes.
            self.send({"plotly": True}, [PLOTLY_SCRIPT.read_bytes()])
            return
        if "room" in event:
            self._room = Room.reported(*event["room"])
        else:
            self._page.tab.send(self._page, self._event_of(event))
        self._shown = self._data()

    def _event_of(self, message: Mapping[str, Any]) -> Event:
        page = self._page
        if "Graph" in message:
            return SetGraph(page.shown_model, page.shown.document, message["Graph"])
        if "release" in message:
            return Release()
        if "Decoder" in message:
            return SetDecoder(message["Decoder"])
        for switch in ("Picture", "Clusters"):
            if switch in message:
                return Change(switch.lower(), message[switch])
        return page.event_of(message)

    def _data(self) -> dict[str, Any]:
        """The data of explorer.js."""
        data, notices = self._page.data(self._room), self._page.tab.take_notices()
        panes = {name: value for name, value in vars(data).items() if value is not None}
        told = ". ".join(filter(None, [*(notice.text for notice in notices), data.refusal]))
        return panes | {"switches": self._switches(), "refusal": told}

    def _switches(self) -> list[dict[str, Any]]:
        shown = self._page.shown
        switches = [
            ("Picture", shown.picture, PICTURES, "A graph around the mention, where its walk stops, Q or P."),
            (
                "Clusters",
                shown.clusters,
                CLUSTERS[: 1 + shown.document.has_gold],
                "The model's, or the labelled.",
            ),
            ("Graph", shown.model.graph, graphs_of(shown.model.kind), HELP["graph"]),
            ("Decoder", shown.decode, CHOICES["decode"], HELP["decode"]),
        ]
        return [
            dict(zip(("name", "value", "options", "help"), switch, strict=True)) | {"titles": PICTURE_TITLES}
            for switch in switches
        ]
