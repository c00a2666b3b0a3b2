"""What Explore shows for a workspace, computed apart from its layout."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import plotly.graph_objects as go

from corewalk import metrics
from corewalk.core.max_antecedent.likelihood import Choice, cluster_choices
from corewalk.figures.style import Spec, probability
from corewalk.figures.walk.distribution import distribution_spec
from corewalk.figures.walk.graph import graph_spec
from corewalk.figures.walk.heat_maps import root_heat_map, transition_heat_map
from corewalk.figures.walk.ladder import HEIGHT_PX, WIDTH_PX
from corewalk.figures.walk.scene import MOST_EDGES, Scope, build_scene, clusters_of, plan_rows
from corewalk.models import Resolution
from corewalk.models.game_score import GameScore, log_rewards
from corewalk.workspace.workspace import Workspace

GRAPHS: dict[str, Scope] = {"Cluster": "cluster", "Neighbours": "neighbours", "Document": "document"}
PICTURES = (*GRAPHS, "Roots", "Q", "P")
EDGES = {"strongest": None, "more": 150, "all": MOST_EDGES}
_WORTH_AN_OUTLINE = 0.01


@dataclass(frozen=True)
class Exploration:
    """One moment of Explore: the selected mention, among the gold or the predicted clusters."""

    workspace: Workspace
    resolution: Resolution
    mention: int
    gold: bool

    @classmethod
    def of(cls, workspace: Workspace, gold: bool = False) -> "Exploration":
        resolution = workspace.resolution()
        return cls(workspace, resolution, workspace.mention or 0, gold and resolution.document.has_gold)

    @cached_property
    def gold_roots(self) -> list[int]:
        return self.workspace.gold_roots(self.resolution.document)

    @cached_property
    def clusters(self) -> list[int]:
        return clusters_of(self.resolution, self.gold, self.gold_roots).tolist()

    def picture(self, name: str, edges: str = "strongest", room: float = 1) -> go.Figure | Spec:
        """One of `PICTURES`. `room` is the drawing area, as a part of the usual one."""
        if name not in GRAPHS:
            draw = {"Roots": distribution_spec, "Q": transition_heat_map, "P": root_heat_map}[name]
            return draw(self.resolution, self.mention)
        scene = build_scene(
            self.resolution,
            self.mention,
            GRAPHS[name],
            gold=self.gold,
            gold_roots=self.gold_roots,
            rows=self._rows(GRAPHS[name]),
            edges=EDGES[edges],
        )
        return graph_spec(self.resolution, scene, width=int(room * WIDTH_PX), height=int(room * HEIGHT_PX))

    def _rows(self, scope: Scope) -> list[int]:
        """Planned when the selection or the model changes, and kept while weights move."""
        document, tuned = self.resolution.document, self.workspace.tuned
        view = (document, scope, self.gold, tuned.name, tuned.base.graph)
        planned_for, mention, rows = self.workspace.scratch.get("rows", (None, None, []))
        if planned_for != view or mention != self.mention:
            rows = plan_rows(self.resolution, self.mention, scope, self.gold)
            self.workspace.scratch["rows"] = view, self.mention, rows
        return rows

    def scores(self) -> metrics.Scores | None:
        document = self.resolution.document
        return metrics.score_groups(document, self.resolution.groups) if document.has_gold else None

    def game_scores(self) -> dict[str, GameScore]:
        """For the selected mention's gold cluster, where it has one, and for the document."""
        labels = self.resolution.document.label_numbers
        logs = log_rewards(self.resolution, self.gold_roots)
        own = labels[self.mention]
        parts = {f"cluster ★{self.gold_roots[own]}": labels == own} if own >= 0 else {}
        parts["document"] = labels >= 0
        return {name: GameScore.of(logs[members]) for name, members in parts.items()}

    @cached_property
    def choices(self) -> tuple[list[Choice], float]:
        """The max-antecedent model's view: each earlier cluster's best member, and a new cluster's chance."""
        walk = self.resolution.walk
        return cluster_choices(walk.pairs, walk.scores, np.array(self.clusters), self.mention)

    def looks(self) -> dict[str, Any]:
        """The text's marks and notes: under the max-antecedent model, each cluster's best antecedent."""
        if self.resolution.model.kind != "max-antecedent":
            return {}
        choices, new = self.choices
        notes = {int(choice.antecedent): probability(choice.probability) for choice in choices}
        return {
            "marks": {int(c.antecedent): "selected" for c in choices if c.probability >= _WORTH_AN_OUTLINE},
            "notes": notes | {self.mention: f"new {probability(new)}"},
        }
