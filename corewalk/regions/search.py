"""A search of the max-antecedent objective that can be repeated exactly, even one that was stopped."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from corewalk.core.exceptions import CorewalkError
from corewalk.core.trace import Callback, Step
from corewalk.models import Fit, TrainingOptions
from corewalk.models.training import fit_quietly
from corewalk.text.document import Document

COMPARED = ("boundary", "overshoot", "region-maxima", "lbfgs", "enumerate")
MOST_RUNS = 30


@dataclass(frozen=True)
class RegionSearch:
    """The documents and the options of a search.

    Attributes:
        compare: run every optimizer from the same start, instead of only the optimizer in `options`.
        stopped_after: stop once this many points have been recorded, counted over all runs.
    """

    documents: Sequence[Document]
    options: TrainingOptions
    compare: bool = False
    stopped_after: int | None = None

    def run(self, callback: Callback | None = None) -> "SearchResult":
        points = 0

        def hear(step: Step) -> bool:
            nonlocal points
            points += not step.repeated
            return bool(callback and callback(step)) or points == self.stopped_after

        fits, refusal = list[Fit](), None
        for options in map(self._compared, COMPARED) if self.compare else [self.options]:
            try:
                fits.append(fit_quietly(self.documents, options, callback=hear))
            except CorewalkError as error:
                if not fits or options.optimizer != "enumerate":
                    raise
                refusal = str(error)
            if fits[-1].search.stopped:
                return SearchResult(replace(self, stopped_after=points), tuple(fits), refusal)
        return SearchResult(replace(self, stopped_after=None), tuple(fits), refusal)

    def _compared(self, optimizer: str) -> TrainingOptions:
        budget = None if optimizer == "enumerate" else self.options.max_steps
        return replace(self.options, optimizer=optimizer, restarts=1, max_steps=budget)


@dataclass(frozen=True, eq=False)
class SearchResult:
    """Running `search` gives this result again. `refusal` says why a comparison left out `enumerate`."""

    search: RegionSearch
    fits: tuple[Fit, ...]
    refusal: str | None
