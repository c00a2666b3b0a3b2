"""The roots that training learned (Rennie, August 2004, eq. 8), and the roots that decoding finds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import FloatArray
from corewalk.core.pairs import GRAPHS, Graph
from corewalk.core.walk.roots import decode_roots, earliest_maximum
from corewalk.core.walk.transitions import Walk
from corewalk.debugging.ranking import Findings, survey
from corewalk.english.analysis import analyse
from corewalk.models import Fit, TrainingOptions
from corewalk.models.game_score import gold_roots
from corewalk.text.document import Document

# ρ counts as spread out where no member has this much of it.
_SETTLED = 0.75

FLAGS = {
    "differs": "Training favours one root, but decoding gives at least half of the cluster another.",
    "spread": f"No member has {_SETTLED:.0%} of the root share ρ, so training has not settled on a root.",
    "pronoun": "The learned root is a pronoun, though the cluster has a name.",
}

Pins = Mapping[str, Sequence[int]]


@dataclass(frozen=True, eq=False)
class LearnedRoot:
    """A training cluster of two or more mentions.

    Attributes:
        document: the index of its document in `fit.documents`.
        shares: ρ for each of `members` at the end of training.
        learned: the member with the largest ρ.
        decoded: the root that the trained model gives to the most members; `agreeing` is how many.
        first_name: the first member that is a name, if any is.
        cost: the highest cost of an error at one of its members, in CoNLL F1 over the training documents.
    """

    document: int
    members: tuple[int, ...]
    shares: FloatArray
    learned: int
    decoded: int
    agreeing: int
    first_name: int | None
    flags: tuple[str, ...]
    cost: float


@dataclass(frozen=True)
class RootCounts:
    """How many of a training's `clusters` of several mentions have each type of learned root.

    A root can be both a first mention, by the text's order, and a name. `named` clusters have a name.
    """

    clusters: int
    first_mentions: int
    names: int
    pronouns: int
    named: int


def learned_roots(fit: Fit) -> list[LearnedRoot]:
    """Every training cluster that has a root to choose: the costliest first, then the most flagged."""
    report, found = survey(fit.documents, lambda _: fit.model), []
    costs: dict[tuple[Findings, int], float] = {}
    for error in report.errors:
        costs.setdefault((error.findings, int(error.document.label_numbers[error.link[0]])), error.cost)
    for place, findings in enumerate(report.findings):
        document, shares, roots = findings.document, fit.root_shares(place), findings.clustering.heads
        is_name = analyse(document).is_name
        for members, learned in _favoured(document, shares):
            votes = Counter(roots[member] for member in members)
            decoded = max(votes, key=lambda root: (votes[root], root == learned))
            name = next((member for member in members if is_name[member]), None)
            raised = {
                "differs": 2 * votes[learned] <= len(members),
                "spread": shares[learned] < _SETTLED,
                "pronoun": findings.types[learned] == "pronoun" and name is not None,
            }
            flags = tuple(flag for flag in FLAGS if raised[flag])
            cost = max(costs.get((findings, int(document.label_numbers[learned])), 0.0), 0.0)
            found.append(
                LearnedRoot(
                    place,
                    tuple(members),
                    shares[members],
                    learned,
                    decoded,
                    votes[decoded],
                    name,
                    flags,
                    cost,
                )
            )
    return sorted(found, key=lambda each: (-round(each.cost, 12), -len(each.flags), -len(each.members)))


def count_roots(fit: Fit) -> RootCounts:
    """The counts come from ρ alone, so no document has to be decoded."""
    counts = np.zeros(5, dtype=int)
    for place, document in enumerate(fit.documents):
        is_name, types = analyse(document).is_name, analyse(document).types
        for members, root in _favoured(document, fit.root_shares(place)):
            counts += [1, root == members[0], is_name[root], types[root] == "pronoun", is_name[members].any()]
    return RootCounts(*counts.tolist())


def _favoured(document: Document, shares: FloatArray) -> list[tuple[list[int], int]]:
    """Each gold cluster of several mentions, and its member with the largest ρ."""
    clusters = (members for members in document.gold_groups if len(members) > 1)
    return [(members, members[earliest_maximum(shares[members])]) for members in clusters]


def share_history(fit: Fit, cluster: LearnedRoot) -> tuple[list[int], FloatArray]:
    """The steps of the trace that kept their logits, and ρ at each, of shape (steps, members)."""
    steps = [number for number, step in enumerate(fit.trace) if step.logits is not None]
    return steps, np.array([fit.root_shares(cluster.document, step)[list(cluster.members)] for step in steps])


def own_root_history(fit: Fit, points: int = 30) -> tuple[list[int], list[float], float]:
    """Some steps of the trace, the share of mentions that are their own root at each, and the gold's share.

    The share goes to 1 in a collapse into singletons. Only a large corpus's first documents are used.
    """
    sizes = np.cumsum([len(document.mentions) for document in fit.documents])
    documents = fit.documents[: np.searchsorted(sizes, limits.DENSE_MENTIONS) + 1]
    all_pairs = [fit.model.features.compute(document, fit.model.graph) for document in documents]
    kept = [(number, step.weights) for number, step in enumerate(fit.trace) if step.weights is not None]
    chosen = [kept[place] for place in np.unique(np.linspace(0, len(kept) - 1, points).round().astype(int))]
    shares = []
    for _, weights in chosen:
        walks = (
            Walk.from_scores(own, own.scores(weights[:-1]), weights[-1], fit.model.graph) for own in all_pairs
        )
        own_roots = np.concatenate([decode_roots(walk) == np.arange(walk.size) for walk in walks])
        shares.append(float(own_roots[np.concatenate([d.label_numbers for d in documents]) >= 0].mean()))
    entities = [members for document in documents for members in document.gold_groups]
    return [number for number, _ in chosen], shares, len(entities) / sum(map(len, entities))


def collapse(fit: Fit) -> str | None:
    """Training's warning that it collapsed into singletons, which gives the cause; None if it did not."""
    return next((message for message in fit.warnings if "collapsed into singletons" in message), None)


def ways_to_train(fit: Fit, pins: Pins) -> dict[str, TrainingOptions]:
    """Options for training again with these pins, keyed by what must change: "same", "reward" or "full".

    In an ordered graph the earlier members cannot reach a later one, so `log-reward` would be −∞.
    """
    options = replace(fit.options, pins={name: pinned for name, pinned in pins.items() if pinned} or None)
    all_first = all(
        set(pins[document.name]) <= set(gold_roots(document, options.graph))
        for document in fit.documents
        if document.name in pins
    )
    if options.graph == "full" or options.objective == "reward" or all_first:
        return {"same": options}
    ways = {"reward": replace(options, objective="reward")}
    if _fits_the_full_graph(fit):
        ways["full"] = replace(options, graph="full")
    return ways


def on_other_graphs(fit: Fit) -> dict[Graph, TrainingOptions]:
    """The same options, without pins or a start, on each other graph that takes the fit's documents."""
    graphs = (graph for graph in GRAPHS if graph != "full" or _fits_the_full_graph(fit))
    return {
        graph: replace(fit.options, graph=graph, pins=None, start=None)
        for graph in graphs
        if graph != fit.options.graph
    }


def _fits_the_full_graph(fit: Fit) -> bool:
    return all(len(document.mentions) <= limits.DENSE_MENTIONS for document in fit.documents)
