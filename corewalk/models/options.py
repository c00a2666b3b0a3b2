"""The options of training, declared once for Python, the command line and the app."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, get_args

from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.core.pairs import GRAPHS, Graph
from corewalk.core.walk.objectives import Objective
from corewalk.encoder.source import DEFAULT as DEFAULT_ENCODER
from corewalk.features.feature_set import FeatureSet
from corewalk.text.document import Document

if TYPE_CHECKING:
    from corewalk.models.model import Model

Kind = Literal["walk", "max-antecedent"]
Decoder = Literal["roots", "best-link"]
Optimizer = Literal["lbfgs", "boundary", "overshoot", "region-maxima", "enumerate"]

# The defaults when training starts from a model. docs/training.md has the measurements behind them.
L2_FROM_A_MODEL = 16.0
OBJECTIVE_FROM_A_MODEL: Objective = "antecedent"

CHOICES: dict[str, tuple[str, ...]] = {
    "model": ("walk", "max-antecedent"),
    "features": ("basic", "rich", "encoder"),
    "graph": GRAPHS,
    "objective": ("log-reward", "reward", "antecedent"),
    "roots": ("learned", "first"),
    "optimizer": get_args(Optimizer),
    "decode": ("roots", "best-link"),
}

HELP = {
    "model": "walk: a random walk ends at each entity's root. max-antecedent: a cluster scores as its "
    "best member.",
    "features": "basic (the default): a few features to teach with. rich: two thousand, for accuracy. "
    "encoder: rich, plus four from a pretrained encoder. A document's own pair features are added to the set "
    "that you name. If you name no set, they are used alone.",
    "encoder": f"For the encoder features: a Hugging Face name, or a folder. By default {DEFAULT_ENCODER}.",
    "graph": "backward: a walker moves to earlier mentions only. names-first: all names count as "
    "earlier, so a walk tends to end at a name. full: any move is allowed (walk model only).",
    "objective": "reward: the expected number of walks that end at their root. log-reward: the sum of "
    "the logarithms of each walk's chance of ending there. antecedent: the usual baseline, which asks only "
    "that each mention's first move stays in its cluster. By default log-reward, or antecedent from a model.",
    "roots": "first: each gold cluster's root is its first mention in the graph's order. learned: training "
    "learns each member's share of the root.",
    "one_stage": "Skip the first stage, which fits log-reward with first mentions as roots. With learned "
    "roots this tends to collapse into singletons.",
    "optimizer": "lbfgs crosses many region boundaries in each step, and suits corpora. The others stop at "
    "each boundary, and suit single documents.",
    "l2": "The penalty (l2/2)·‖w − w₀‖², where w₀ is zero or the model that you start from. By default 1, "
    f"or {L2_FROM_A_MODEL:g} from a model. At 0 the weights may grow without bound.",
    "start_from": "Train on from this model. It gives the kind, graph, features and word tables, and the "
    "penalty pulls towards its weights.",
    "seed": "Seeds the random starts: the same seed gives the same model.",
    "start": "A starting weight. The others start at zero, or as in the model that you start from.",
    "max_steps": "The most steps that one run may take.",
    "restarts": "The total number of runs, each from a different start. The best run is kept.",
    "decode": "roots: a mention joins the root where its walk most likely stops. best-link: it joins its "
    "best-scoring earlier mention.",
}

_ONLY_FOR = {"walk": ("objective", "roots", "one_stage", "pins"), "max-antecedent": ("optimizer",)}


def choose(option: str, value: str) -> Any:
    """The value, if it is one of the option's choices."""
    if value not in CHOICES[option]:
        raise unknown_name(option, value, CHOICES[option])
    return value


def graphs_of(kind: Kind) -> tuple[Graph, ...]:
    """The max-antecedent model needs an order of the mentions, which the full graph lacks."""
    return tuple(graph for graph in GRAPHS if kind == "walk" or graph != "full")


def require_graph(kind: Kind, graph: Graph) -> None:
    if choose("graph", graph) not in graphs_of(choose("model", kind)):
        raise CorewalkError(
            "the full graph belongs to the walk model; choose backward or names-first, or the walk model"
        )


def require_whole(option: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise CorewalkError(f"{option} must be a whole number, {least} or more, not {value!r}")


def require_place(what: str, wanted: object, count: int) -> int:
    """A checked index into `count` items. Negative indexes count from the end."""
    if isinstance(wanted, bool) or not isinstance(wanted, Integral) or not -count <= int(wanted) < count:
        raise CorewalkError(f"there is no {what} {wanted!r}: choose from 0 to {count - 1}")
    return int(wanted) % count


def require_jobs(jobs: object) -> None:
    if not isinstance(jobs, int) or jobs == 0:
        raise CorewalkError(f"jobs must be a number of processes, or -1 for every core, not {jobs!r}")


@dataclass(frozen=True)
class TrainingOptions:
    """How to train; `HELP` explains each. `pins` maps a document's name to mentions fixed as roots.

    `corrected` maps the `gold_digest` of a document that stands for a resolution to its corrected mentions.
    """

    model: Kind = "walk"
    features: str | FeatureSet = "basic"
    graph: Graph = "backward"
    objective: Objective = "log-reward"
    roots: Literal["learned", "first"] = "learned"
    one_stage: bool = False
    optimizer: str = "lbfgs"
    l2: float = 1.0
    seed: int = 0
    start: Mapping[str, float] | None = None
    max_steps: int | None = None
    restarts: int = 1
    pins: Mapping[str, Sequence[int]] | None = None
    encoder: str | None = None
    start_from: "Model | None" = None
    corrected: Mapping[str, Sequence[int]] | None = None

    @classmethod
    def named(cls, options: Mapping[str, Any]) -> "TrainingOptions":
        known = [option.name for option in fields(cls)]
        for name in options:
            if name not in known:
                raise unknown_name("training option", name, known)
        return cls(**options)

    def __post_init__(self) -> None:
        require_graph(self.model, self.graph)
        for option in ("objective", "roots", "optimizer"):
            choose(option, getattr(self, option))
        if not isinstance(self.features, FeatureSet) and self.features != "given":
            choose("features", self.features)
        if self.encoder is not None and (self.features != "encoder" or not isinstance(self.encoder, str)):
            raise CorewalkError(
                "the option encoder takes a name, and needs the features encoder; set features to encoder"
            )
        if not isinstance(self.l2, Real) or not 0 <= self.l2 < math.inf:
            raise CorewalkError(f"l2 must be a finite number, 0 or more, not {self.l2!r}")
        require_whole("seed", self.seed, 0)
        require_whole("restarts", self.restarts, 1)
        if self.max_steps is not None:
            require_whole("max_steps", self.max_steps, 0)
        for option, shape in (("start", "{weight name: value}"), ("pins", "{document name: [mentions]}")):
            if not isinstance(getattr(self, option), Mapping | None):
                raise CorewalkError(f"{option} must have the form {shape}")
        for kind, options in _ONLY_FOR.items():
            for option in options if kind != self.model else ():
                if getattr(self, option) and getattr(self, option) != getattr(TrainingOptions, option):
                    raise CorewalkError(
                        f"the option {option} belongs to the {kind} model; leave it out, or train that model"
                    )
        if self.pins and self.objective == "antecedent":
            raise CorewalkError(
                "the objective antecedent has no roots to pin; use another, or leave out the pins"
            )

    def corrected_in(self, document: Document) -> Sequence[int] | None:
        """None if all of the document's labels are to be learned from."""
        return self.corrected.get(document.gold_digest) if self.corrected else None

    def to_json(self) -> dict[str, Any]:
        """The options that apply to this kind of model."""
        others = [option for kind, own in _ONLY_FOR.items() if kind != self.model for option in own]
        if self.model != "walk" and self.graph == "backward":
            others.append("graph")
        others += [
            option for option in ("encoder", "start_from", "corrected") if getattr(self, option) is None
        ]
        values = {option.name: getattr(self, option.name) for option in fields(self)}
        values.update(
            features=self.features if isinstance(self.features, str) else self.features.name,
            l2=float(self.l2),
            seed=int(self.seed),
            restarts=int(self.restarts),
            max_steps=None if self.max_steps is None else int(self.max_steps),
            start=self.start and {name: float(value) for name, value in self.start.items()},
            pins=self.pins and {name: [int(m) for m in pinned] for name, pinned in self.pins.items()},
            start_from=self.start_from and self.start_from.features.name,
            corrected=self.corrected and {key: list(own) for key, own in self.corrected.items()},
        )
        return {name: value for name, value in values.items() if name not in others}
