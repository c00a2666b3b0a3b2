"""Noticing that training has collapsed into singletons, and naming the cause."""

from collections.abc import Sequence

import numpy as np

from corewalk.core.exceptions import CorewalkError
from corewalk.core.walk.roots import decode_roots
from corewalk.core.walk.transitions import Walk
from corewalk.models.examples import Example
from corewalk.models.model import Model
from corewalk.models.options import TrainingOptions

# A model has collapsed if it links fewer mentions than this fraction of the mentions that the gold links.
_FEWEST_JOINED = 0.2


def collapse_warning(model: Model, examples: Sequence[Example], options: TrainingOptions) -> str | None:
    """What to tell the user, if nearly every training mention is now its own root."""
    wanted = sum(len(members) - 1 for each in examples for members in each.document.gold_groups)
    joined = 0
    for own in (each.pairs for each in examples):
        try:
            roots = decode_roots(Walk.from_scores(own, own.scores(model.vector), model.stop, model.graph))
        except CorewalkError as error:
            return f"the trained model cannot resolve its own documents: {error}"
        joined += int(np.sum(roots != np.arange(own.size)))
        if joined >= _FEWEST_JOINED * wanted:
            return None
    return (
        f"training collapsed into singletons: {joined} mentions join another mention, against "
        f"{wanted} in the gold labels. {_cause(options)}"
    )


def _cause(options: TrainingOptions) -> str:
    if options.model == "walk" and options.roots == "learned" and options.objective != "antecedent":
        remedy = "Train in two stages" if options.one_stage else "Add documents, lower l2"
        return (
            "With the root shared evenly among a cluster, stopping at once earns each mention as much as "
            f"any walk would, and adds no penalty. {remedy}, or fix the roots on first mentions."
        )
    return "The features gave too little evidence to outweigh the penalty. Add documents, or lower l2."
