"""What the model in use has learned from corrections, which Entities and Debug both show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from corewalk.app.controllers.page import Page
from corewalk.app.workspace import Job
from corewalk.app.workspace.edited_model import signature_of
from corewalk.app.workspace.job import load_of
from corewalk.app.workspace.samples import is_sample
from corewalk.core.progress import Listener, Progress
from corewalk.debugging.changes import ScoreChange
from corewalk.debugging.comparison import WeightChange, weight_changes
from corewalk.debugging.shipped import score_counts
from corewalk.models import Fit, Model
from corewalk.models.corrections import Correction
from corewalk.models.options import Decoder
from corewalk.text.document import Document


@dataclass(frozen=True)
class Learned:
    """What training on has changed. The mentions are those of the selected document.

    Attributes:
        corrected: how many mentions needed their correction before. `unaided` of them now need none.
        followers: each other mention whose entity has changed, with the names of its old and its new entity.
        held_out: the change of score on labelled documents that neither model has seen, if there are any.
    """

    weights: list[WeightChange]
    corrected: int
    unaided: int
    followers: list[tuple[int, str, str]]
    held_out: ScoreChange | None
    is_on_samples: bool


def lesson_in_use(page: Page[Any]) -> Fit | None:
    """The training on corrections that made the model in use, if one did."""
    run = page.workspace.state.runs.get(page.tab.edited.name)
    fit = run and run.result
    return fit if fit and fit.options.corrected and fit.options.start_from else None


def learned(page: Page[Any], fit: Fit, document: Document) -> Job[Learned]:
    state = page.workspace.state
    alike = (each for each in state.evidence if signature_of(each) == signature_of(fit.model))
    held_out = [each for each in alike if each.has_gold and not fit.model.was_trained_on(each)]
    made = state.corrections.get(document.name, ())
    assert fit.options.start_from is not None
    work = partial(_learned, fit.options.start_from, fit.model, document, state.decode, made, held_out)
    key = fit, document, state.decode, made, *held_out
    return page.trial("learned", key, work, load_of([document, *held_out]))


def _learned(
    before: Model,
    after: Model,
    document: Document,
    decode: Decoder,
    made: tuple[Correction, ...],
    held_out: list[Document],
    progress: Listener,
) -> Learned:
    was, now = (model.resolve(document, decode, made) for model in (before, after))
    tied = now.walk.fixed
    needed, still = (
        _needing_correction(model.resolve(document, decode).roots, tied) for model in (before, after)
    )
    moved = np.flatnonzero(np.array(was.roots) != now.roots).tolist()
    followers = [(each, was.name_of(each), now.name_of(each)) for each in moved if each not in tied]
    change = None
    if held_out:
        old = score_counts(before, held_out, True, Progress(progress, 0, 0.5).report)
        new = score_counts(after, held_out, True, Progress(progress, 0.5, 1).report)
        change = ScoreChange.of(old, new)
    weights = weight_changes(before, after)
    return Learned(
        weights, len(needed), len(needed - still), followers, change, all(map(is_sample, held_out))
    )


def _needing_correction(roots: Sequence[int], tied: Mapping[int, int]) -> set[int]:
    """A corrected root must be a root, and any other corrected mention must be in that root's cluster."""
    return {each for each, root in tied.items() if roots[each] != (root if each == root else roots[root])}
