"""The `explore` widget: the Explore page's controller and views, on a workspace of one document."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets

from corewalk.app import views
from corewalk.app.controllers.events import Change, Event
from corewalk.app.controllers.explore import ExplorePage, Release, SetDecoder, SetGraph
from corewalk.app.controllers.tab import Tab
from corewalk.app.snapshots.explore import PICTURE_TITLES, view_controls
from corewalk.app.views.plot import PLOTLY_SCRIPT
from corewalk.app.workspace import EditedModel, Workspace
from corewalk.app.workspace.samples import is_sample
from corewalk.figures.typesetting import USUAL_ROOM, Room
from corewalk.models import Model, Resolution, default_model
from corewalk.models.options import CHOICES, HELP, graphs_of
from corewalk.text.document import Document


class _Channel(ipywidgets.Widget):
    """A widget with no view, which carries all that passes between the kernel and the browser.

    An anywidget whose script takes over two seconds to load, as on a browser that is busy with Run All,
    drops every later message from the kernel. A plain widget has no such deadline.
    """

    shown = traitlets.Dict().tag(sync=True)


class Explorer(anywidget.AnyWidget):
    """The widget that `explore` returns. `model`, `resolution` and `mention` are what it shows now."""

    _esm = views.script("explorer") + Path(__file__).with_name("mount.js").read_text("utf-8")
    _css = views.styles("explorer")
    _channel_reference = traitlets.Unicode().tag(sync=True)

    def __init__(self, document: Document, model: Model | None) -> None:
        workspace, name = Workspace([document]), "your model"
        if model is None and not (is_sample(document) or document.is_bare):
            # Under its own name, a shipped model has a version for each graph.
            model = default_model(document)
            name = model.features.name
        if model is not None:
            model = model.with_features(
                model.features.joined_by(() if document.is_bare else document.pair_features or ())
            )
            # Raises if the model does not fit the document. The workspace would silently use another model.
            model.features.compute(document, model.graph)
            if document.pair_features is not None:
                model = model.with_features(
                    replace(model.features, given_names=tuple(document.pair_features))
                )
            workspace.state = workspace.state.using(EditedModel(name, model).in_slot_of(document))
        self._page = Tab(workspace).page(ExplorePage)
        self._room = USUAL_ROOM
        self._channel = _Channel(shown=self._data())
        self._channel.on_msg(lambda _, event, buffers: self._hear(event))
        super().__init__(_channel_reference=f"anywidget:{self._channel.model_id}")

    @property
    def model(self) -> Model:
        """The model with the sliders' weights and the chosen graph."""
        return self._page.shown.model

    @property
    def resolution(self) -> Resolution:
        """The document resolved by that model, with the chosen decoder."""
        return self._page.shown.resolution

    @property
    def mention(self) -> int:
        """The number of the selected mention."""
        return self._page.shown.mention

    def close(self) -> None:
        # Python also calls this for a widget whose construction was refused.
        if hasattr(self, "_channel"):
            self._channel.close()
        super().close()

    def __repr__(self) -> str:
        return f"<Explorer of {self._page.shown.document.name!r}: shown by a notebook with a live kernel>"

    def _hear(self, event: Mapping[str, Any]) -> None:
        if "plotly" in event:
            # plotly.js is megabytes long. Sending it as a message keeps it out of the notebook file.
            self._channel.send({"plotly": True}, [PLOTLY_SCRIPT.read_bytes()])
            return
        if "room" in event:
            self._room = Room.reported(*event["room"])
        else:
            self._page.tab.send(self._page, self._event_of(event))
        self._channel.shown = self._data()

    def _event_of(self, message: Mapping[str, Any]) -> Event:
        page = self._page
        if "Graph" in message:
            return SetGraph(page.shown_model, page.shown.document, message["Graph"])
        if "release" in message:
            return Release()
        if "Decoder" in message:
            return SetDecoder(message["Decoder"])
        for name in view_controls():
            if name.capitalize() in message:
                return Change(name, message[name.capitalize()])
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
            (name.capitalize(), getattr(shown, name), control.choices, control.help)
            for name, control in view_controls(shown.document.has_gold).items()
        ]
        switches += [
            ("Graph", shown.model.graph, graphs_of(shown.model.kind), HELP["graph"]),
            ("Decoder", shown.decode, CHOICES["decode"], HELP["decode"]),
        ]
        return [
            dict(zip(("name", "value", "options", "help"), switch, strict=True)) | {"titles": PICTURE_TITLES}
            for switch in switches
        ]
