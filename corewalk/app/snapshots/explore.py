"""What Explore shows: a document under a model, one selected mention, and one picture.

`ViewOptions` declares each option of the view once. The page's state, the snapshot and the stored snapshot
inherit its fields. The link, an exercise and the notebook widget loop over them.
"""

from typing import Annotated, Any, ClassVar, Literal, NamedTuple, get_args

import msgspec
import numpy as np
import plotly.graph_objects as go
from msgspec import Meta, Struct
from propcache.api import cached_property

from corewalk import metrics
from corewalk.app.views.text import text_data
from corewalk.app.workspace.edited_model import EditedModel, Scaling, signature_of
from corewalk.core.arrays import FloatArray
from corewalk.core.max_antecedent.likelihood import Choice, cluster_choices
from corewalk.debugging.wording import no_reward
from corewalk.display.words import counted
from corewalk.features.families import FAMILIES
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
from corewalk.formats.stored.schemas import Count, Json, Share, StoredDocument, Unfolded
from corewalk.models import Model, Resolution, drafts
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
from corewalk.models.options import Decoder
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


class ViewOptions(Struct, frozen=True, kw_only=True):
    """The options that change only what is drawn. Each is a `Literal` with help text and a default."""

    picture: Annotated[
        Picture, Meta(description="A diagram, a ladder, where the mention's walk stops, or the table Q or P.")
    ] = "States"
    clusters: Annotated[
        Clusters, Meta(description="Show the clusters that the model predicts, or the gold (labelled) ones.")
    ] = "predicted"
    edges: Annotated[
        Edges, Meta(description="How many moves a ladder draws. It says how much probability it hides.")
    ] = "strongest"

    def view_options(self) -> dict[str, Any]:
        """The options by name, without the fields that a subclass adds."""
        return {name: getattr(self, name) for name in ViewOptions.__struct_fields__}


class ViewControl(NamedTuple):
    """What a menu or a switch needs to offer one of the `ViewOptions`."""

    choices: tuple[str, ...]
    help: str


def view_controls(has_gold: bool = True) -> dict[str, ViewControl]:
    """A control for each of the `ViewOptions`, by name."""
    controls = {}
    for field in msgspec.structs.fields(ViewOptions):
        literal, meta = get_args(field.type)
        lacks_gold = field.name == "clusters" and not has_gold
        controls[field.name] = ViewControl(
            ("predicted",) if lacks_gold else get_args(literal), meta.description
        )
    return controls


class ExploreSettings(ViewOptions, frozen=True, kw_only=True):
    """The view options, and the settings that come from the workspace or belong to the selected mention.

    Attributes:
        pins: the mentions fixed as their gold clusters' roots.
        root_shares: ρ for the other gold clusters, as training left it. None puts it on first mentions.
        unfolded: how many times the state diagram has split the folded state of the selected mention.
        scaling: where the families' sliders stand. The model's weights are scaled already.
    """

    decode: Decoder = "roots"
    pins: tuple[Count, ...] = ()
    root_shares: tuple[Share, ...] | None = None
    corrections: tuple[Correction, ...] = ()
    unfolded: Unfolded = 0
    scaling: Scaling | None = None

    def settings(self) -> dict[str, Any]:
        """The settings by name, without the fields that a subclass adds."""
        return {name: getattr(self, name) for name in ExploreSettings.__struct_fields__}


class StoredExplore(ExploreSettings, frozen=True, kw_only=True):
    """A snapshot as an exercise file or a shared view stores it."""

    mention: Count
    model: Json
    document: StoredDocument


class ExploreSnapshot(ExploreSettings, frozen=True, dict=True):
    """Everything that decides what Explore shows. It caches the results that it computes."""

    page: ClassVar[str] = "explore"

    document: Document
    model: Model
    mention: int

    def after(self, earlier: "ExploreSnapshot | None") -> "ExploreSnapshot":
        """Reuse the earlier snapshot's resolution if it still holds, and its layout if only weights moved."""
        if earlier is None or earlier.document is not self.document:
            return self
        known, own = vars(earlier), vars(self)
        same_walk = (earlier.model, earlier.corrections) == (self.model, self.corrections)
        same_model = earlier.model.training is self.model.training and earlier.model.graph == self.model.graph
        if "resolution" in known and same_walk and earlier.decode == self.decode:
            own["resolution"] = earlier.resolution
        elif same_model and self._can_be_drafted:
            basis = known.get("resolution") or known.get("_draft")
            own["_roots_before"] = basis.roots if basis else known.get("_roots_before")
        only_weights = (
            same_model
            and earlier.mention == self.mention
            and earlier.settings() | {"scaling": self.scaling} == self.settings()
        )
        # Which mentions are neighbours depends on the weights, so that picture is always laid out again.
        if only_weights and self.picture != "Neighbours":
            own.update({name: known[name] for name in ("shares", "_rows", "_plans") if name in known})
        return self

    def edited(self, name: str) -> EditedModel:
        """The model under this name, with its families' sliders where they stood."""
        shares = {} if self.root_shares is None else {self.document.gold_digest: self.root_shares}
        if self.scaling is None:
            return EditedModel(name, self.model, root_shares=shares)
        unscaled = EditedModel(name, self.model.with_weights(self.scaling.base_weights), root_shares=shares)
        return unscaled.moved({**self.scaling.sliders, **self.model.weights}, self.document)

    @cached_property
    def resolution(self) -> Resolution:
        if drafted := vars(self).get("_draft"):
            return drafts.finished(drafted)
        return self.model.resolve(self.document, self.decode, self.corrections)

    @property
    def _can_be_drafted(self) -> bool:
        """Scores and the other pictures need every root."""
        is_plain = self.picture == "States" and self.decode == "roots" and not self.document.has_gold
        return (
            is_plain and self.model.kind == "walk" and len(self.document.mentions) >= drafts.FEWEST_MENTIONS
        )

    @cached_property
    def _draft(self) -> Resolution:
        return drafts.draft(
            self.model, self.document, self.corrections, vars(self)["_roots_before"], self.mention
        )

    @property
    def is_draft(self) -> bool:
        """Whether the roots that are far from the selected mention are still those of an earlier snapshot."""
        return vars(self).get("_roots_before") is not None and "resolution" not in vars(self)

    @property
    def on_show(self) -> Resolution:
        """What is drawn: the `resolution`, or a draft until somebody has asked for that."""
        return self._draft if self.is_draft else self.resolution

    @property
    def gold(self) -> bool:
        return self.clusters == "gold" and self.document.has_gold

    @cached_property
    def shares(self) -> FloatArray:
        """ρ for each mention, pins included."""
        return shares_of_roots(self.document, self.pins, self.root_shares, self.model.graph)

    @cached_property
    def rewarded(self) -> list[int]:
        """Each gold cluster's member with the largest ρ, unless that member is the cluster's first."""
        if not self.pins and self.root_shares is None:
            return []
        return leading_roots(self.document, self.model.graph, self.shares)

    @property
    def graphs(self) -> ClusterGraphs:
        """The graphs of the clusters that are shown, predicted or gold."""
        kept, resolution = vars(self).get("_graphs"), self.on_show
        if kept is None or kept.resolution is not resolution:
            kept = vars(self)["_graphs"] = ClusterGraphs(resolution, self.gold, self.rewarded)
        return kept

    @property
    def roots(self) -> list[int]:
        """Each mention's root, among the clusters that are shown."""
        return self.graphs.labelled_roots.tolist() if self.gold else self.on_show.roots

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
            "roots": self.rewarded if self.gold else None,
            "neighbours": self.picture == "Neighbours",
            "whole": self.picture == "Document",
            "edges": EDGES[self.edges] if self.picture in GRAPHS else None,
            "unfolded": self.unfolded if self.picture == "States" else None,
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

        Under the max-antecedent model, it marks each cluster's best antecedent. With gold clusters, it
        marks the pins, and shows ρ if the selected mention's cluster has not settled on one root.
        """
        marks, notes = {}, {}
        if self.model.kind == "max-antecedent" and self.mention not in self.on_show.walk.fixed:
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
            notes |= dict.fromkeys(self.on_show.walk.fixed, FIXED)
        return text_data(
            self.document,
            self.roots,
            selected=self.mention,
            marks=marks,
            notes=notes,
            name_of=self.graphs.name,
            is_draft=self.is_draft,
        )

    @cached_property
    def choices(self) -> tuple[list[Choice], float]:
        """Under the max-antecedent model: each earlier cluster's best member, and a new cluster's chance."""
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
        """The rewards of the selected mention's gold cluster, if it has one, and of the whole document."""
        labels, logs = self.document.label_numbers, self._log_rewards
        parts = {}
        if (own := labels[self.mention]) >= 0:
            root = max(self.document.gold_groups[own], key=lambda member: self.shares[member])
            share = f", ρ {self.shares[root]:.2f}" if self.shares[root] < ALL_OF_IT else ""
            parts[f"cluster ★{root}{share}"] = labels == own
        parts["document"] = labels >= 0
        return {name: GameScore.of(logs[members]) for name, members in parts.items()}

    def why_no_reward(self) -> str:
        """Empty unless the log-reward is −∞. The selected mention's cluster is named before any other."""
        labels, lost = self.document.label_numbers, np.flatnonzero(np.isneginf(self._log_rewards)).tolist()
        if not lost:
            return ""
        ranks = self.resolution.pairs.ranks
        mention = min(lost, key=lambda each: (labels[each] != labels[self.mention], ranks[each]))
        root = max(self.document.gold_groups[labels[mention]], key=lambda member: self.shares[member])
        others = len(set(labels[lost])) - 1
        words = no_reward(self.resolution, mention, root)
        return f"{words} It is −∞ in {counted(others, 'other cluster')} too." if others else words

    def stored(self) -> StoredExplore:
        """Even a shipped model is stored whole, so that a later release shows the same numbers."""
        return StoredExplore(
            mention=self.mention,
            model=self.model.to_json(),
            document=store_for_others(self.document),
            **self.settings(),
        )

    @classmethod
    def restore(cls, data: Any) -> "ExploreSnapshot":
        stored = msgspec.convert(data, StoredExplore)
        document, model = restore_document(stored.document), model_from_json(stored.model)
        check(all(document.label_numbers[list(stored.pins)] >= 0), "a pin has no gold cluster")
        check(signature_of(model) == signature_of(document), "the model is not for this document")
        check_mentions(stored.corrections, document)
        if scaling := stored.scaling:
            check(scaling.factors.keys() <= FAMILIES.keys(), "an unknown family is scaled")
            check(scaling.base_weights.keys() == model.weights.keys(), "another model's weights are scaled")
        if stored.root_shares is not None:
            check_shares(document, stored.root_shares)
        return cls(document, model, require_mention(document, stored.mention), **stored.settings())
