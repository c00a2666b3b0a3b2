"""The max-antecedent log-likelihood and its gradient (Rennie, December 2004, eqs. 2 to 6).

    j(i,y) = argmax over j < i with y_j = y of s(i,j)
    Z_i = 1 + Σ_y exp s(i, j(i,y))
    L = Σ_i [s(i, j(i,y_i)), or 0 if i starts its cluster] − log Z_i

A *contest* is one (i, y): the members of the earlier cluster y compete to be j(i,y). "Earlier", and
j < i, go by the graph's order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache.api import cached_property

from corewalk.core.arrays import BoolArray, FloatArray, IntArray, starts_from_counts
from corewalk.core.exceptions import CorewalkError
from corewalk.core.max_antecedent.switches import SwitchKinds
from corewalk.core.pairs import PairFeatures
from corewalk.core.penalty import Penalty


def first_maxima(values: FloatArray, starts: IntArray) -> IntArray:
    """The place of the earliest maximum in each run `values[starts[k]:starts[k + 1]]`, none empty."""
    tops = np.maximum.reduceat(values, starts[:-1])
    # "Not less" rather than "equal", so that a run with a NaN still has an answer.
    hits = np.flatnonzero(~(values < np.repeat(tops, np.diff(starts))))
    return hits if len(hits) == len(tops) else hits[np.searchsorted(hits, starts[:-1])]


def generic_direction(size: int) -> FloatArray:
    """A fixed direction that lies on no boundary, to choose among the regions that meet at a point."""
    return np.random.default_rng(2004).standard_normal(size)


def run_starts(keys: IntArray) -> IntArray:
    """Where each run of equal keys begins, followed by where the last one ends."""
    if not len(keys):
        return np.zeros(1, dtype=np.int64)
    return np.concatenate([[0], np.flatnonzero(keys[1:] != keys[:-1]) + 1, [len(keys)]])


@dataclass(frozen=True, eq=False)
class Softmax:
    """Each mention's choice among its contests and a new cluster, given a score for each contest.

    Attributes:
        starts: where the contests of each mention that has any begin.
        own: the contests (i, y_i), in which a mention meets its own cluster.
    """

    starts: IntArray
    own: IntArray

    @cached_property
    def _counts(self) -> IntArray:
        return np.diff(self.starts)

    def normalise(self, scores: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The probability of each contest's cluster, and log Z_i of each mention (eq. 6)."""
        if scores.max(initial=0) < 500:
            shares = np.exp(scores)
            rest = np.add.reduceat(shares, self.starts[:-1])
            shares *= (1 / (1 + rest)).repeat(self._counts)
            return shares, np.log1p(rest)
        shifts = np.maximum(np.maximum.reduceat(scores, self.starts[:-1]), 0)
        shares = np.exp(scores - shifts.repeat(self._counts))
        totals = np.exp(-shifts) + np.add.reduceat(shares, self.starts[:-1])
        return shares / totals.repeat(self._counts), shifts + np.log(totals)

    def value_and_slopes(self, scores: FloatArray) -> tuple[float, FloatArray]:
        """L (eq. 4), and its derivative by each contest's score."""
        probabilities, log_totals = self.normalise(scores)
        slopes = np.negative(probabilities, out=probabilities)
        slopes[self.own] += 1
        return float(scores[self.own].sum() - log_totals.sum()), slopes


class Winners(NamedTuple):
    """One document's best antecedents at some weights.

    Attributes:
        places: each contest's winning pair.
        changed: the contests whose winner is not the one that was given to compare with.
        effects: what each change does to L, to first order: the winner's lead times L's slope by its score.
    """

    places: IntArray
    changed: IntArray
    effects: FloatArray


@dataclass(frozen=True, eq=False)
class Contests:
    """The contests of one document, by mention and then by label.

    Attributes:
        order: the pairs, by contest and then in text order; contest c has `order[starts[c]:starts[c + 1]]`.
        mentions, labels: the i and the y of each contest.
        contested: the contests with several candidates, the only ones that need an argmax.
        rivals, rival_starts: `order` and `starts` for the contested ones.
    """

    pairs: PairFeatures
    order: IntArray
    starts: IntArray
    mentions: IntArray
    labels: IntArray
    softmax: Softmax
    firsts: IntArray
    contested: IntArray
    rivals: IntArray
    rival_starts: IntArray

    @classmethod
    def build(cls, pairs: PairFeatures, labels: IntArray) -> "Contests":
        sources, targets = pairs.sources, pairs.targets
        usable = np.flatnonzero(pairs.to_earlier & (labels[sources] >= 0) & (labels[targets] >= 0))
        width = int(labels.max(initial=0)) + 1
        keys = sources[usable].astype(np.int64) * width + labels[targets[usable]]
        by_key = np.argsort(keys, kind="stable")
        order, starts = usable[by_key], run_starts(keys[by_key])
        firsts, counts = order[starts[:-1]], np.diff(starts)
        mentions, contest_labels = sources[firsts], labels[targets[firsts]]
        own = np.flatnonzero(labels[mentions] == contest_labels)
        contested = np.flatnonzero(counts > 1)
        return cls(
            pairs,
            order.astype(np.int32),
            starts,
            mentions,
            contest_labels,
            Softmax(run_starts(mentions), own),
            firsts,
            contested,
            order[np.repeat(counts > 1, counts)],
            starts_from_counts(counts[contested]),
        )

    def winners(self, scores: FloatArray) -> IntArray:
        """j(i,y) for each contest, as the place of its pair (eq. 2). Ties go to the earliest."""
        winners = self.firsts.copy()
        winners[self.contested] = self.rivals[first_maxima(scores.take(self.rivals), self.rival_starts)]
        return winners

    def evaluate(self, weights: FloatArray, before: IntArray | None) -> tuple[float, FloatArray, Winners]:
        """L, its gradient, and the winners, which are compared with the winners `before`."""
        scores = self.pairs.scores(weights)
        winners = self.winners(scores)
        value, slopes = self.softmax.value_and_slopes(scores.take(winners))
        before = winners if before is None else before
        changed = np.flatnonzero(winners != before)
        effects = slopes[changed] * (scores[winners[changed]] - scores[before[changed]])
        # The scores' array is still in the processor's cache, where a new one would not be.
        grad_score = scores
        grad_score.fill(0)
        grad_score[winners] = slopes
        return value, self.pairs.gradient(grad_score), Winners(winners, changed, effects)

    def chances(self, weights: FloatArray) -> FloatArray:
        """For each pair, the probability that its mention joins a cluster through it."""
        scores = self.pairs.scores(weights)
        winners = self.winners(scores)
        chances = np.zeros(len(scores))
        chances[winners] = self.softmax.normalise(scores[winners])[0]
        return chances


@dataclass(frozen=True, eq=False)
class Problem:
    """L summed over documents, minus the penalty."""

    documents: tuple[Contests, ...]
    penalty: Penalty
    kinds: tuple[SwitchKinds, ...]

    @classmethod
    def build(
        cls,
        pairs: Sequence[PairFeatures],
        labels: Sequence[IntArray],
        penalty: Penalty,
        counted: Sequence[BoolArray | None] | None = None,
        types: Sequence[IntArray] | None = None,
    ) -> "Problem":
        """From each document's pairs and label numbers. A label of -1 leaves a mention out.

        If a document has marks in `counted`, only those mentions have a term in L. The mentions' `types`
        serve only to sum up the switches.
        """
        if not pairs:
            raise CorewalkError("there is no document to train on: give one with gold labels")
        documents = []
        for number, (own, given) in enumerate(zip(pairs, labels, strict=True)):
            document_labels = np.asarray(given, dtype=np.int64)
            stranded = _follows_its_cluster(document_labels, own.in_order)
            if counted is not None and (marks := counted[number]) is not None:
                own, stranded = own.select(marks[own.sources]), stranded & marks
            contests = Contests.build(own, document_labels)
            stranded[contests.mentions[contests.softmax.own]] = False
            if stranded.any():
                raise CorewalkError(
                    f"document {number}: mention {stranded.argmax()} has no candidate in its own cluster, "
                    "so its likelihood is 0; keep its nearest gold antecedent among the pairs"
                )
            documents.append(contests)
        types = types or [np.zeros(own.size, dtype=int) for own in pairs]
        return cls(tuple(documents), penalty, tuple(map(SwitchKinds.of, types, map(np.asarray, labels))))

    @property
    def pairs(self) -> list[PairFeatures]:
        return [contests.pairs for contests in self.documents]

    @property
    def names(self) -> tuple[str, ...]:
        return self.documents[0].pairs.names

    def value_and_gradient(self, weights: FloatArray) -> tuple[float, FloatArray]:
        """The objective, and the gradient of the local objective (eq. 7) at these weights."""
        value, gradient, _ = self.evaluate(weights)
        return value, gradient

    def evaluate(
        self, weights: FloatArray, before: Sequence[Winners] = ()
    ) -> tuple[float, FloatArray, list[Winners]]:
        """The objective, the gradient, and each document's winners, compared with those `before`."""
        value, gradient, winners = -self.penalty.value(weights), -self.penalty.gradient(weights), []
        for number, contests in enumerate(self.documents):
            places = before[number].places if before else None
            part, part_gradient, part_winners = contests.evaluate(weights, places)
            value += part
            gradient += part_gradient
            winners.append(part_winners)
        return value, gradient, winners


def _follows_its_cluster(labels: IntArray, order: IntArray) -> BoolArray:
    follows = labels >= 0
    follows[order[np.unique(labels[order], return_index=True)[1]]] = False
    return follows


class Choice(NamedTuple):
    """An earlier cluster that a mention may join, through its best member j(i,y)."""

    label: int
    antecedent: int
    score: float
    probability: float


def cluster_choices(
    pairs: PairFeatures, scores: FloatArray, labels: IntArray, mention: int
) -> tuple[list[Choice], float]:
    """A mention's choices, likeliest first, and the probability 1/Z_i that it starts a new cluster.

    `scores` has one for each pair. `labels` may be gold or predicted; -1 is in no cluster.
    """
    best: dict[int, tuple[int, float]] = {}
    for place in range(pairs.starts[mention], pairs.starts[mention + 1]):
        target, score = int(pairs.targets[place]), float(scores[place])
        label = int(labels[target])
        if (
            pairs.ranks[target] < pairs.ranks[mention]
            and label >= 0
            and (label not in best or score > best[label][1])
        ):
            best[label] = target, score
    log_total = np.logaddexp.reduce([0.0, *(score for _, score in best.values())])
    choices = [
        Choice(label, antecedent, score, float(np.exp(score - log_total)))
        for label, (antecedent, score) in best.items()
    ]
    return sorted(choices, key=lambda choice: (-choice.score, choice.antecedent)), float(np.exp(-log_total))
