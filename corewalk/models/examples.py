"""What training learns from: a document's gold clusters, or the few mentions that a person has corrected."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corewalk.core.arrays import BoolArray, FloatArray, IntArray
from corewalk.core.ascent import choice_curvature
from corewalk.core.max_antecedent.likelihood import Problem
from corewalk.core.pairs import PairFeatures
from corewalk.core.penalty import Penalty
from corewalk.core.walk.rewards import Game
from corewalk.english.analysis import analyse
from corewalk.models.model import Model
from corewalk.models.options import TrainingOptions
from corewalk.text.document import Document

# A corrected mention is weighed against at most this many others, so that a whole book does not outvote it.
_HELD_BY_A_CORRECTION = 30


@dataclass(frozen=True, eq=False)
class Example:
    """One training document, with its pairs.

    Attributes:
        corrected: if the labels are a corrected resolution's clusters, the mentions that are learned from.
        out_of_reach: the corrected mentions that are left out, as no move leads into their entity.
    """

    document: Document
    pairs: PairFeatures
    corrected: BoolArray | None = None
    out_of_reach: tuple[int, ...] = ()

    @classmethod
    def of(cls, document: Document, model: Model, options: TrainingOptions) -> "Example":
        if (listed := options.corrected_in(document)) is None:
            return cls(document, model.features.compute_for_training(document, model.graph))
        # With the pairs of resolving, since a move that only training allows would teach nothing of use.
        pairs, labels = model.features.compute(document, model.graph), document.label_numbers
        corrected, is_stranded = np.zeros(pairs.size, dtype=bool), np.zeros(pairs.size, dtype=bool)
        corrected[list(listed)] = True
        firsts = set(Game(pairs, labels).firsts.tolist())
        for mention in pairs.in_order[corrected[pairs.in_order]].tolist():
            targets = pairs.targets[pairs.starts[mention] : pairs.starts[mention + 1]]
            can_join = np.any((labels[targets] == labels[mention]) & ~is_stranded[targets])
            is_stranded[mention] = not can_join and mention not in firsts
        return cls(document, pairs, corrected & ~is_stranded, tuple(np.flatnonzero(is_stranded).tolist()))

    @property
    def game(self) -> Game:
        labels = self.document.label_numbers
        if self.corrected is None:
            return Game(self.pairs.among_labelled(labels), labels)
        # A corrected mention must move on, unless it is the one at which the corrections stop the walk.
        ends = ~self.corrected
        ends[Game(self.pairs, np.where(self.corrected, labels, -1)).firsts] = True
        ends[list(self.out_of_reach)] = False
        taught = np.where(np.isin(labels, labels[self.corrected]), labels, -1)
        return Game(self.pairs, taught, self.corrected.astype(float), ends)


def centre_of(model: Model, options: TrainingOptions) -> FloatArray | None:
    """The weights of the model that training starts from, in the order of this model's weights."""
    if options.start_from is None:
        return None
    known = options.start_from.with_features(model.features).weights
    return np.array([known.get(name, 0.0) for name in model.weights])


def penalty_of(model: Model, options: TrainingOptions, examples: Sequence[Example]) -> Penalty:
    """With corrections, the penalty also resists a change in the choices of the uncorrected mentions.

    People correct only errors. Alone, a few missed links would teach a model to link more everywhere.
    """
    centre = centre_of(model, options)
    corrected = [(each.document, each.corrected) for each in examples if each.corrected is not None]
    if centre is None or not corrected or not options.l2:
        return Penalty(float(options.l2), centre)
    start = model.with_weights(dict(zip(model.weights, centre.tolist(), strict=True)))
    walks = [start.walk(document, {}) for document, _ in corrected]
    moves = [walk.moves * ~own[walk.pairs.sources] for walk, (_, own) in zip(walks, corrected, strict=True)]
    curvature = choice_curvature([walk.pairs for walk in walks], moves)[: len(centre), : len(centre)]
    share = np.concatenate([own for _, own in corrected]).mean()
    return Penalty(float(options.l2), centre, min(1, _HELD_BY_A_CORRECTION * share) * curvature)


def max_antecedent_problem(examples: Sequence[Example], penalty: Penalty) -> Problem:
    return Problem.build(
        [each.pairs for each in examples],
        [each.document.label_numbers for each in examples],
        penalty,
        [each.corrected for each in examples],
        [type_numbers(each.document) for each in examples],
    )


def type_numbers(document: Document) -> IntArray:
    return np.array([phrase.type for phrase in analyse(document).phrases], dtype=int)
