"""What Explore shows: a document under a model, one mention of it, and one picture."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, get_args

import msgspec
import numpy as np
import plotly.graph_objects as go
from propcache.api import cached_property

from corewalk import metrics
from corewalk.app.views.text import text_data
from corewalk.app.workspace.edited_model import signature_of
from corewalk.core.arrays import FloatArray
from corewalk.core.max_antecedent.likelihood import Choice, cluster_choices
from corewalk.figures.states.diagram import Plan, StateDiagram
from corewalk.figures.states.gallery import gallery_spec
from corewalk.figures.style import FIXED, Spec, probability
from corewalk.figures.typesetting import USUAL_ROOM, Room
from corewalk.figures.walk.distribution import distribution_spec
from corewalk.figures.walk.graph import graph_spec
from corewalk.figures.walk.heat_maps import root_heat_map, transition_heat_map
from corewalk.figures.walk.scene import MOST_EDGES, Scope, build_scene, plan_rows
from corewalk.formats.stored.documents import restore_document, store_for_others
from corewalk.formats.stored.reading import check
from corewalk.formats.stored.schemas import StoredExplore
from corewalk.models import Model, Resolution
from corewalk.models.chains import ClusterGraphs
from corewalk.models.corrections import Correction, check_mentions
from corewalk.models.game_score import (
    ALL_OF_IT,
    GameScore,
    check_shares,
    leading_roots,
    log_rewards,
    shares_of_roots,
)
from corewalk.models.options import Decoder, choose
from corewalk.models.storage import model_from_json
from corewalk.text.document import Document, require_mention

GraphPicture = Literal["Cluster", "Neighbours", "Document"]
Picture = Literal["States", "Gallery", GraphPicture, "Roots", "Q", "P"]
Clusters = Literal["predicted", "gold"]
Edges = Literal["strongest", "more", "all"]

PICTURES, CLUSTERS = get_args(Picture), get_args(Clusters)
PICTURE_TITLES: dict[Picture, str] = {
    "States": "Diagram",
    "Gallery": "All clusters",
    "Cluster": "Ladder",
    "Neighbours": "Ladder of its neighbours",
    "Document": "Ladder of the document",
    "Roots": "Where its walk stops",
    "Q": "Q: every move",
    "P": "P: where every walk stops",
}
GRAPHS: dict[str, Scope] = {"Cluster": "cluster", "Neighbours": "neighbours", "Document": "document"}
EDGES = {"strongest": None, "more": 150, "all": MOST_EDGES}
_WORTH_AN_OUTLINE = 0.01


@dataclass(frozen=True)
class ExploreSnapshot:
    """Attributes:
    pins: the mentions fixed as their gold clusters' roots.
    root_shares: ρ for the other gold clusters, as training left it; None puts it on first mentions.
    unfolded: how many times the state diagram has split the state that would hold the mention.
    """

    page: ClassVar[str] = "explore"

    document: Document
    model: Model
    mention: int
    picture: Picture = "Document"
    clusters: Clusters = "predicted"
    edges: Edges = "strongest"
    decode: Decoder = "roots"
    pins: tuple[int, ...] = ()
    root_shares: tuple[float, ...] | None = None
    corrections: tuple[Correction, ...] = ()
    unfolded: int = 0

    def after(self, earlier: "ExploreSnapshot | None") -> "ExploreSnapshot":
        """Takes over what need not be computed again, and a picture's places if only weights moved."""
        if earlier is None or earlier.document is not self.document:
            return self
        known, own = vars(earlier), vars(self)
        same_walk = (earlier.model, earlier.corrections) == (self.model, self.corrections)
        if "resolution" in known and same_walk and earlier.decode == self.decode:
            own["resolution"] = earlier.resolution
        # The rows of Neighbours are its boxes, so they must follow the weights.
        only_weights = (
            earlier.model.training is self.model.training and earlier.model.graph == self.model.graph
        )
        if self.picture != "Neighbours" and only_weights and replace(earlier, model=self.model) == self:
            own.update({name: known[name] for name in ("shares", "_rows", "_plans") if name in known})
        return self

    @cached_property
    def resolution(self) -> Resolution:
        return self.model.resolve(self.document, self.decode, self.corrections)

    @property
    def gold(self) -> bool:
        return self.clusters == "gold" and self.document.has_gold

    @cached_property
    def shares(self) -> FloatArray:
        """ρ for each mention, pins included."""
        return shares_of_roots(self.document, self.pins, self.root_shares, self.model.graph)

    @cached_property
    def rewarded(self) -> list[int]:
        """The member with most of each gold cluster's ρ, where that is not the first."""
        if not self.pins and self.root_shares is None:
            return []
        return leading_roots(self.document, self.model.graph, self.shares)

    @cached_property
    def graphs(self) -> ClusterGraphs:
        """Those of the clusters that are shown."""
        return ClusterGraphs(self.resolution, self.gold, self.rewarded)

    @cached_property
    def roots(self) -> list[int]:
        """Each mention's root, among the clusters that are shown."""
        return self.graphs.labelled_roots.tolist() if self.gold else self.resolution.roots

    @cached_property
    def _plans(self) -> dict[Room, Plan]:
        return {}

    @cached_property
    def _rows(self) -> list[int]:
        return plan_rows(self.resolution, self.mention, GRAPHS[self.picture], self.gold, self.rewarded)

    def diagram(self, room: Room) -> StateDiagram:
        diagram = StateDiagram.of_cluster(
            self.graphs, self.mention, room, self.unfolded, self._plans.get(room)
        )
        assert diagram.plan is not None
        self._plans[room] = diagram.plan
        return diagram

    def figure(self, room: Room = USUAL_ROOM) -> go.Figure | Spec:
        if self.picture == "States":
            return self.diagram(room).spec()
        if self.picture == "Gallery":
            shares = self.shares if self.gold and self.root_shares is not None else None
            return gallery_spec(self.graphs, self.mention, shares, room)
        if self.picture not in GRAPHS:
            draw = {"Roots": distribution_spec, "Q": transition_heat_map, "P": root_heat_map}[self.picture]
            return draw(self.resolution, self.mention)
        scene = build_scene(
            self.resolution,
            self.mention,
            GRAPHS[self.picture],
            gold=self.gold,
            roots=self.rewarded,
            rows=self._rows,
            edges=EDGES[self.edges],
        )
        return graph_spec(self.resolution, scene, room=room)

    def figure_call(self) -> tuple[str, dict[str, Any]]:
        """The function of `corewalk.figures` that draws the same picture, and its arguments."""
        functions = {"Roots": "root_distribution", "Q": "transition_heat_map", "P": "root_heat_map"}
        if self.picture in functions:
            return functions[self.picture], {"mention": self.mention}
        function = {"States": "state_diagram", "Gallery": "cluster_gallery"}.get(self.picture, "walk_graph")
        options: dict[str, Any] = {
            "gold": self.gold,
            "roots": self.gold and self.rewarded,
            "neighbours": self.picture == "Neighbours",
            "whole": self.picture == "Document",
            "edges": self.picture in GRAPHS and EDGES[self.edges],
            "unfolded": self.picture == "States" and self.unfolded,
        }
        if self.picture == "Gallery" and self.gold and self.root_shares is not None:
            options |= {"roots": list(self.pins), "shares": list(self.root_shares)}
        return function, {"mention": self.mention} | {name: value for name, value in options.items() if value}

    def graphml(self, whole: bool) -> str:
        # Imported here, as NetworkX is slow to import.
        from corewalk.figures.walk.graphml import graphml

        return graphml(self.resolution, None if whole else self.mention, gold=self.gold, roots=self.rewarded)

    def text(self) -> dict[str, Any]:
        """The data of the text view.

        Under the max-antecedent model it marks each cluster's best antecedent. Among gold clusters it
        notes the pins, and ρ where the selected mention's cluster has not settled on one root.
        """
        marks, notes = {}, {}
        if self.model.kind == "max-antecedent" and self.mention not in self.resolution.walk.fixed:
            choices, new = self.choices
            marks = {int(c.antecedent): "selected" for c in choices if c.probability >= _WORTH_AN_OUTLINE}
            notes = {int(c.antecedent): probability(c.probability) for c in choices}
            notes[self.mention] = f"new {probability(new)}"
        elif self.gold and (label := self.document.label_numbers[self.mention]) >= 0:
            members = self.document.gold_groups[label]
            notes = {
                m: f"ρ {self.shares[m]:.2f}" for m in members if 1 - ALL_OF_IT < self.shares[m] < ALL_OF_IT
            }
        if self.gold:
            notes |= {pin: ", ".join(filter(None, ["pinned", notes.get(pin)])) for pin in self.pins}
        elif self.corrections:
            notes |= dict.fromkeys(self.resolution.walk.fixed, FIXED)
        return text_data(
            self.document,
            self.roots,
            selected=self.mention,
            marks=marks,
            notes=notes,
            name_of=self.graphs.name,
        )

    @cached_property
    def choices(self) -> tuple[list[Choice], float]:
        """The max-antecedent model's view: each earlier cluster's best member, and a new cluster's chance."""
        walk = self.resolution.walk
        return cluster_choices(walk.pairs, walk.scores, np.array(self.roots), self.mention)

    def scores(self) -> dict[str, float] | None:
        if not self.document.has_gold:
            return None
        return metrics.conll_scores(self.document, np.array(self.resolution.roots))

    @cached_property
    def _log_rewards(self) -> FloatArray:
        return log_rewards(self.resolution, self.shares)

    def game_scores(self) -> dict[str, GameScore]:
        """For the selected mention's gold cluster, where it has one, and for the document."""
        labels, logs = self.document.label_numbers, self._log_rewards
        parts = {}
        if (own := labels[self.mention]) >= 0:
            root = max(self.document.gold_groups[own], key=lambda member: self.shares[member])
            share = f", ρ {self.shares[root]:.2f}" if self.shares[root] < ALL_OF_IT else ""
            parts[f"cluster ★{root}{share}"] = labels == own
        parts["document"] = labels >= 0
        return {name: GameScore.of(logs[members]) for name, members in parts.items()}

    def stored(self) -> StoredExplore:
        """The model goes in whole, even one that ships, so that the numbers outlast a release."""
        choices = self.mention, self.picture, self.clusters, self.edges, self.decode, self.pins
        return StoredExplore(
            *choices,
            self.model.to_json(),
            store_for_others(self.document),
            self.root_shares,
            self.corrections,
            self.unfolded,
        )

    @classmethod
    def restore(cls, data: Any) -> "ExploreSnapshot":
        stored = msgspec.convert(data, StoredExplore)
        document, model = restore_document(stored.document), model_from_json(stored.model)
        check(all(document.label_numbers[list(stored.pins)] >= 0), "a pin has no gold cluster")
        check(signature_of(model) == signature_of(document), "the model is not for this document")
        check_mentions(stored.corrections, document)
        if stored.root_shares is not None:
            check_shares(document, stored.root_shares)
        return cls(
            document,
            model,
            require_mention(document, stored.mention),
            *msgspec.convert(
                (stored.picture, stored.clusters, stored.edges), tuple[Picture, Clusters, Edges]
            ),
            choose("decode", stored.decode),
            stored.pins,
            stored.root_shares,
            stored.corrections,
            stored.unfolded,
        )
