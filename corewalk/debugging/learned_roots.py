"""The roots that training learned (Rennie, August 2004, eq. 8), against those that decoding then finds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from corewalk.core import limits
from corewalk.core.arrays import FloatArray
from corewalk.core.walk.roots import decode_roots, earliest_maximum
from corewalk.core.walk.transitions import Walk
from corewalk.models import Fit, TrainingOptions
from corewalk.text.mentions import mention_types

# ρ counts as spread out where no member has this much of it.
_SETTLED = 0.75

FLAGS = {
    "differs": "Decoding does not give most of the cluster the root that training favours.",
    "spread": f"No member has {_SETTLED:.0%} of ρ, so training has not settled on a root.",
    "pronoun": "The learned root is a pronoun, though the cluster has a name.",
}

Pins = Mapping[str, Sequence[int]]


@dataclass(frozen=True, eq=False)
class LearnedRoot:
    """A training cluster of two or more mentions.

    Attributes:
        document: its document's place among the fit's.
        shares: ρ for each of `members` at the end of training.
        learned: the member with the most of ρ.
        decoded: the root that the trained model gives to the most members; `agreeing` is how many.
        first_name: the first member that is a name, if any is.
    """

    document: int
    members: tuple[int, ...]
    shares: FloatArray
    learned: int
    decoded: int
    agreeing: int
    first_name: int | None
    flags: tuple[str, ...]


def learned_roots(fit: Fit) -> list[LearnedRoot]:
    """Every training cluster that has a root to choose: the most flagged first, then the largest."""
    found = []
    for place, document in enumerate(fit.documents):
        shares, types = fit.root_shares(place), mention_types(document)
        roots = fit.model.resolve(document).roots
        for members in (members for members in document.gold_groups if len(members) > 1):
            learned = members[earliest_maximum(shares[members])]
            votes = Counter(roots[member] for member in members)
            decoded = max(votes, key=lambda root: (votes[root], root == learned))
            name = next((member for member in members if types[member] == "name"), None)
            raised = {
                "differs": 2 * votes[learned] <= len(members),
                "spread": shares[learned] < _SETTLED,
                "pronoun": types[learned] == "pronoun" and name is not None,
            }
            flags = tuple(flag for flag in FLAGS if raised[flag])
            found.append(
                LearnedRoot(
                    place, tuple(members), shares[members], learned, decoded, votes[decoded], name, flags
                )
            )
    return sorted(found, key=lambda cluster: (-len(cluster.flags), -len(cluster.members)))


def share_history(fit: Fit, cluster: LearnedRoot) -> tuple[list[int], FloatArray]:
    """The steps of the trace that kept their logits, and ρ at each, of shape (steps, members)."""
    steps = [number for number, step in enumerate(fit.trace) if step.logits is not None]
    return steps, np.array([fit.root_shares(cluster.document, step)[list(cluster.members)] for step in steps])


def own_root_history(fit: Fit, points: int = 30) -> tuple[list[int], list[float], float]:
    """Some steps of the trace, the share of mentions that are their own root at each, and the gold's share.

    A collapse into singletons is that share going to 1. A large corpus is judged by its first documents.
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
    """Training's own account of its collapse into singletons, with the cause, if it collapsed."""
    return next((message for message in fit.warnings if "collapsed into singletons" in message), None)


def ways_to_train(fit: Fit, pins: Pins) -> dict[str, TrainingOptions]:
    """The options for training again with these pins, by what has to change: "same", or "reward" and "full".

    In the backward graph the earlier members cannot reach a later one, so `log-reward` would be −∞.
    """
    options = replace(fit.options, pins={name: pinned for name, pinned in pins.items() if pinned} or None)
    all_first = all(
        document.gold_roots()[mention] == mention
        for document in fit.documents
        for mention in pins.get(document.name, ())
    )
    if options.graph == "full" or options.objective == "reward" or all_first:
        return {"same": options}
    ways = {"reward": replace(options, objective="reward")}
    if all(len(document.mentions) <= limits.DENSE_MENTIONS for document in fit.documents):
        ways["full"] = replace(options, graph="full")
    return ways
