"""The `explore` widget: a workspace of one document, drawn by the views of the Explore page."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from corewalk import views
from corewalk.core.exceptions import CorewalkError
from corewalk.models import Model, Resolution
from corewalk.models.options import CHOICES, HELP
from corewalk.text.document import Document
from corewalk.views.clicks import clicked_mention
from corewalk.views.plot import PLOTLY_SCRIPT, plot_data
from corewalk.views.scoreboard import scoreboard_data
from corewalk.views.text import text_data
from corewalk.workspace.exploring import PICTURES, Exploration
from corewalk.workspace.state import Tuned
from corewalk.workspace.weights_panel import hear_panel, panel_data
from corewalk.workspace.workspace import Workspace

# A cell is narrower and lower than the app's page.
_ROOM = 0.85


class Explorer(anywidget.AnyWidget):
    """What `explore` gives. Read `model`, `resolution` and `mention` for what is on show."""

    _esm = views.script("explorer") + Path(__file__).with_name("mount.js").read_text("utf-8")
    _css = views.styles("explorer")
    _shown = traitlets.Dict().tag(sync=True)

    def __init__(self, document: Document, model: Model | None) -> None:
        self._workspace = Workspace([document])
        if model is not None:
            # Refuses a model that does not fit, where the workspace would fall back on another.
            model.features.compute(document, model.graph)
            if document.pair_features is not None:
                model = model.with_features(
                    replace(model.features, given_names=tuple(document.pair_features))
                )
            self._workspace.state = self._workspace.state.using(Tuned("your model", model))
        self._picture, self._clusters = PICTURES[0], "predicted"
        super().__init__(_shown=self._data())
        self.on_msg(lambda _, event, buffers: self._hear(event))

    @property
    def model(self) -> Model:
        """The model with the sliders' weights."""
        return self._workspace.model

    @property
    def resolution(self) -> Resolution:
        return self._workspace.resolution()

    @property
    def mention(self) -> int:
        """The selected mention."""
        return self._workspace.mention or 0

    def __repr__(self) -> str:
        return f"<Explorer of {self._workspace.documents[0].name!r}: shown by a notebook with a live kernel>"

    def _hear(self, event: Mapping[str, Any]) -> None:
        if "plotly" in event:
            # Sent on request and once a browser tab, so that no notebook file ever holds its megabytes.
            self.send({"plotly": True}, [PLOTLY_SCRIPT.read_bytes()])
            return
        refusal = ""
        try:
            self._change(event)
        except CorewalkError as error:
            refusal = str(error)
        self._shown = self._data(refusal)

    def _change(self, event: Mapping[str, Any]) -> None:
        workspace = self._workspace
        if "Picture" in event:
            self._picture = event["Picture"]
        elif "Clusters" in event:
            self._clusters = event["Clusters"]
        elif "Graph" in event:
            workspace.set_graph(event["Graph"])
        elif "Decoder" in event:
            workspace.set_decoder(event["Decoder"])
        elif "mention" in event or "customdata" in event:
            workspace.select(mention=clicked_mention(event, self._picture))
        else:
            hear_panel(workspace, event)

    def _data(self, refusal: str = "") -> dict[str, Any]:
        """The data of explorer.js. The sliders outlast a refusal, so that a weight can be moved back."""
        workspace, document = self._workspace, self._workspace.documents[0]
        data: dict[str, Any] = {"switches": self._switches(), "refusal": refusal}
        try:
            view = Exploration.of(workspace, self._clusters == "gold")
            data["plot"] = plot_data(view.picture(self._picture, room=_ROOM), "walk-graph", "points")
        except CorewalkError as error:
            return data | {"refusal": str(error), "sliders": panel_data(workspace, None)}
        data["text"] = text_data(document, view.clusters, selected=view.mention, **view.looks())
        if (scores := view.scores()) is not None:
            data["scores"] = scoreboard_data(scores, view.game_scores(), self.model.was_trained_on(document))
        return data | {"sliders": panel_data(workspace, view.resolution)}

    def _switches(self) -> list[dict[str, Any]]:
        has_gold, walks = self._workspace.documents[0].has_gold, self.model.kind == "walk"
        switches = [
            ("Picture", self._picture, PICTURES, "A graph around the mention, where its walk stops, Q or P."),
            (
                "Clusters",
                self._clusters,
                ("predicted", "gold")[: 1 + has_gold],
                "The model's, or the labelled.",
            ),
            ("Graph", self.model.graph, CHOICES["graph"][: 1 + walks], HELP["graph"]),
            ("Decoder", self._workspace.state.decode, CHOICES["decode"], HELP["decode"]),
        ]
        return [dict(zip(("name", "value", "options", "help"), switch, strict=True)) for switch in switches]
