"""Why a mention has its root: its links, the walks that they make, and what would change it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from propcache.api import cached_property
from scipy import sparse

from corewalk.core.arrays import FloatArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.max_antecedent.likelihood import Choice, cluster_choices
from corewalk.core.walk.roots import earliest_maximum
from corewalk.debugging import walks
from corewalk.debugging.clustering import resolve
from corewalk.debugging.comparison import Difference
from corewalk.debugging.fixes import Fix, FixRequest
from corewalk.debugging.ranking import survey
from corewalk.debugging.reach import Reach
from corewalk.debugging.walks import Leak, Path
from corewalk.models import Model, Resolution
from corewalk.models.model import STOP
from corewalk.text.document import Document, require_mention

PATHS = 5
LEAKS = 5


@dataclass(frozen=True)
class Link:
    """The edge from `source` to `target`: q = exp(score) / Z, with `log_total` = log Z (eqs. 6 and 7).

    `values` has f(i,j) and `contributions` has w·f(i,j), of each feature that is not 0 on this edge.
    """

    source: int
    target: int
    score: float
    probability: float
    log_total: float
    values: Mapping[str, float]
    contributions: Mapping[str, float]

    def to_json(self) -> dict[str, Any]:
        return {
            "to": self.target,
            "score": self.score,
            "probability": self.probability,
            "contributions": dict(self.contributions),
        }


@dataclass(frozen=True)
class Ending:
    """A cluster, and the probability that the walk stops at one of its members."""

    members: tuple[int, ...]
    probability: float


@dataclass(frozen=True)
class Sensitivity:
    """The derivatives by one weight of P[i,root], and of log(P[i,root] / P[i,runner-up])."""

    name: str
    probability: float
    lead: float


def links_from(resolution: Resolution, source: int) -> tuple[Link, ...]:
    """The edges out of a mention, the likeliest first."""
    walk, pairs, weights = resolution.walk, resolution.pairs, resolution.model.vector
    places = np.arange(pairs.starts[source], pairs.starts[source + 1])
    places = places[np.argsort(-walk.scores[places], kind="stable")]
    rows = sparse.csr_array(pairs.rows(places))
    rows.eliminate_zeros()
    log_total = float(walk.peaks[source] + walk.log_totals[source])
    links = []
    for place, begin, end in zip(places, rows.indptr, rows.indptr[1:], strict=False):
        columns, values = rows.indices[begin:end], rows.data[begin:end].astype(float)
        parts = values * weights[columns] + 0.0
        order = np.lexsort([columns, -np.abs(parts)])
        names = [pairs.names[column] for column in columns[order]]
        by_name = (dict(zip(names, numbers[order].tolist(), strict=True)) for numbers in (values, parts))
        score, probability = float(walk.scores[place]), float(walk.moves[place])
        links.append(Link(source, int(pairs.targets[place]), score, probability, log_total, *by_name))
    return tuple(links)


def telling_features(links: Sequence[Link]) -> list[str]:
    """The features of these edges, sorted by how much their contributions differ, and then by size."""

    def interest(name: str) -> tuple[float, float]:
        parts = [link.contributions.get(name, 0) for link in links]
        return min(parts) - max(parts), -abs(parts[0])

    return sorted(dict.fromkeys(name for link in links for name in link.contributions), key=interest)


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why one mention has its root, as `explain` returns it. Each part is computed on first use."""

    resolution: Resolution
    mention: int
    request: FixRequest | None = None
    others: tuple[Document, ...] = ()

    @property
    def document(self) -> Document:
        return self.resolution.document

    @property
    def root(self) -> int:
        return self.resolution.roots[self.mention]

    @cached_property
    def distribution(self) -> FloatArray:
        """The probability that the mention's walk stops at each mention: its row of P."""
        return self.resolution.root_distribution(self.mention)

    @property
    def probability(self) -> float:
        return float(self.distribution[self.root])

    @cached_property
    def runner_up(self) -> int | None:
        """The second likeliest root; None where the walk can stop nowhere else."""
        others = np.where(np.arange(len(self.distribution)) == self.root, 0, self.distribution)
        return int(earliest_maximum(others)) if others.any() else None

    @cached_property
    def gold_endings(self) -> tuple[Ending, ...]:
        return self._endings(self.document.gold_groups)

    @cached_property
    def predicted_endings(self) -> tuple[Ending, ...]:
        return self._endings(self.resolution.groups)

    @cached_property
    def links(self) -> tuple[Link, ...]:
        return links_from(self.resolution, self.mention)

    @property
    def telling_links(self) -> tuple[Link, ...]:
        """Two edges to compare: the strongest into `right_cluster`, and the strongest out of it."""
        right = set(self.right_cluster)
        other_side = (e for e in self.links if (e.target in right) != (self.links[0].target in right))
        return (*self.links[:1], *[*other_side, *self.links[1:2]][:1])

    @property
    def stop_probability(self) -> float:
        return float(self.resolution.stops[self.mention])

    @cached_property
    def choices(self) -> tuple[list[Choice], float] | None:
        """The max-antecedent model's own softmax, over the predicted clusters and a new one."""
        if self.resolution.model.kind != "max-antecedent":
            return None
        walk = self.resolution.walk
        return cluster_choices(walk.pairs, walk.scores, np.array(self.resolution.roots), self.mention)

    @cached_property
    def paths(self) -> tuple[Path, ...]:
        return self.paths_to(self.root)

    @cached_property
    def runner_up_paths(self) -> tuple[Path, ...]:
        return () if self.runner_up is None else self.paths_to(self.runner_up)

    def paths_to(self, root: int, count: int = PATHS) -> tuple[Path, ...]:
        return walks.likeliest_paths(self.resolution.walk, self.mention, root, count)

    def coverage(self, paths: Sequence[Path]) -> float:
        """The share of their root's probability that these walks account for."""
        whole = self.distribution[paths[0].mentions[-1]] if paths else 0
        return min(float(sum(path.probability for path in paths) / whole), 1.0) if whole else 0.0

    @cached_property
    def right_cluster(self) -> Sequence[int]:
        """The mention's gold entity or, where it has no label, its predicted cluster."""
        label = self.document.label_numbers[self.mention]
        if label >= 0:
            return self.document.gold_groups[label]
        return next(members for members in self.resolution.groups if self.mention in members)

    @cached_property
    def leaks(self) -> tuple[tuple[Leak, ...], float]:
        """The edges by which most walks leave `right_cluster`, and the probability of leaving it at all."""
        return walks.leaks(self.resolution.walk, self.mention, self.right_cluster, LEAKS)

    @cached_property
    def sensitivities(self) -> tuple[Sensitivity, ...]:
        """Each weight on which the root's probability depends, the strongest first."""
        reach = Reach(self.resolution.walk, self.mention)
        own = reach.log_gradient(self.root)[1]
        lead = own - (own if self.runner_up is None else reach.log_gradient(self.runner_up)[1])
        found = (
            Sensitivity(name, float(self.probability * grad_log), float(grad_lead))
            for name, grad_log, grad_lead in zip((*self.resolution.pairs.names, STOP), own, lead, strict=True)
            if name in self.resolution.model.weights and (grad_log or grad_lead)
        )
        return tuple(sorted(found, key=lambda each: -abs(each.probability)))

    @property
    def fix(self) -> Fix | None:
        return None if self.request is None else self.request.fix

    @cached_property
    def side_effects(self) -> Difference | None:
        """What the fix does to this document and to the `others`; None if there is no fix."""
        if (fix := self.fix) is None:
            return None
        documents = [self.document, *(each for each in self.others if each is not self.document)]
        return Difference(
            survey(documents, lambda _: self.resolution.model), survey(documents, lambda _: fix.model)
        )

    @property
    def reason(self) -> str | None:
        """Why there is no fix, where one was asked for."""
        return None if self.request is None else self.request.reason

    def to_json(self) -> dict[str, Any]:
        """What `corewalk explain --json` prints."""
        second = self.runner_up
        runner_up = (
            None if second is None else {"mention": second, "probability": float(self.distribution[second])}
        )
        result: dict[str, Any] = {
            "root": self.root,
            "probability": self.probability,
            "runner_up": runner_up,
            "links": [link.to_json() for link in self.links],
            "stop_probability": self.stop_probability,
            "paths": [
                {"mentions": list(path.mentions), "probability": path.probability} for path in self.paths
            ],
            "sensitivities": {each.name: each.probability for each in self.sensitivities},
        }
        if self.request is not None:
            result |= {"fix": None if self.fix is None else self.fix.to_json(), "reason": self.reason}
            result["side_effects"] = self.side_effects and self.side_effects.to_json()
        return result

    def _endings(self, groups: Sequence[Sequence[int]]) -> tuple[Ending, ...]:
        chances = self.distribution.tolist()
        endings = (Ending(tuple(members), sum(chances[m] for m in members)) for members in groups)
        return tuple(sorted(endings, key=lambda ending: -ending.probability))

    def __repr__(self) -> str:
        texts = self.document.mention_texts
        return (
            f"<Explanation: mention {self.mention} {texts[self.mention]!r} has the root {self.root} "
            f"{texts[self.root]!r} with probability {self.probability:.3f}>"
        )


def explain(
    document: Document,
    mention: int,
    model: Model | None = None,
    *,
    want_root: int | None = None,
    others: Iterable[Document] = (),
) -> Explanation:
    """Explain why a mention has its root, and optionally search for weights that give it another root.

    Args:
        document: the document that contains the mention. It needs no gold labels.
        mention: the mention's number, counted from 0 in text order.
        model: the model to explain. By default, the one that the command line would choose.
        want_root: a mention that should be the root. The result's `fix` is then a small change of weights
            that makes it so; if none is found, `fix` is None and `reason` says why.
        others: more documents on which to measure the `side_effects` of that fix.

    >>> import corewalk
    >>> (story,) = corewalk.loads("[Ada]1 met [Bo]2. [Ada]1 left.")
    >>> explain(story, 2, corewalk.load_model("basic")).root
    0
    """
    if not isinstance(document, Document):
        raise CorewalkError(f"explain takes one Document, not a {type(document).__name__}")
    mention = require_mention(document, mention)
    resolution = resolve(document, model)
    return Explanation(
        resolution,
        mention,
        None if want_root is None else FixRequest(resolution, mention, want_root),
        tuple(others),
    )
