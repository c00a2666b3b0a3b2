"""What the Debug page remembers, and what can be done on it."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from corewalk.app.controllers.events import Event
from corewalk.app.snapshots.explore import Clusters
from corewalk.app.workspace import EditedModel
from corewalk.debugging.advice import Advice
from corewalk.debugging.aims import Aim
from corewalk.debugging.comparison import Difference, RootChange
from corewalk.debugging.error_fixes import ErrorRequest
from corewalk.debugging.fixes import Fix, FixRequest
from corewalk.debugging.trials import Case
from corewalk.formats.stored.schemas import AppliedFix, Count, Share
from corewalk.models import Fit, TrainingOptions
from corewalk.text.document import Document

IN_USE = "the model in use"
RESPONSE = "the response file"
PREDICTIONS = "the documents' own predictions"

Request = FixRequest | ErrorRequest
Section = Literal["Errors", "Advice", "Near misses", "Calibration", "Learned roots", "Compare"]
View = Literal["Walks", "Leaks", "Ends", "Edges", "Weights", "Mend"]
Target = Literal["The whole error", "One mention"]
Way = Literal["One weight", "Least norm"]
Compared = Literal["Scores and weights", "Roots changed", "Errors mended", "Errors new"]


class DebugState(Struct, frozen=True):
    """Attributes:
    system: whose errors are listed. The fields from `kinds` to `confidence_at_most` filter them.
    opened: the selected card: a document's name, a mention and, for an error, what identifies it.
    edges: a document's name, a mention, and the targets of the two edges shown for it.
    target: what Mend aims at, while an error is open.
    wanted: a document's name, a mention, and the root that is wanted for it.
    weight: the weight that Advice plots, over a range of `reach` on either side of its value.
    cluster: a training document's name, and the first member of the cluster shown.
    """

    section: Section = "Errors"
    system: str = IN_USE
    kinds: tuple[str, ...] = ()
    source_types: tuple[str, ...] = ()
    target_types: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    confidence_at_least: Share = 0.0
    confidence_at_most: Share = 1.0
    decisive: bool = False
    opened: tuple[str | int, ...] | None = None
    clusters: Clusters = "predicted"
    view: View = "Walks"
    edges: tuple[str, Count, Count | None, Count | None] | None = None
    wanted: tuple[str, Count, Count] | None = None
    target: Target = "The whole error"
    way: Way = "One weight"
    effects: str = "Weights"
    run: str | None = None
    flags: tuple[str, ...] = ()
    cluster: tuple[str, Count] | None = None
    pin: Count | None = None
    first: str | None = None
    second: str | None = None
    compared: Compared = "Scores and weights"
    weight: str | None = None
    reach: Literal[1, 3, 10] = 3


class OpenCard(Event, frozen=True):
    identity: Sequence[str | int]


class ShowMore(Event, frozen=True):
    """Show more cards in the list with this key."""

    key: str


class ShowEdge(Event, frozen=True):
    document: str
    source: int
    target: int


class ClearFilters(Event, frozen=True):
    pass


class FindFix(Event, frozen=True):
    request: Request


class Peek(Event, frozen=True):
    """Show one of a fix's side effects in its document; None goes back."""

    change: RootChange | None


class ApplyFix(Event, frozen=True):
    request: Request
    fix: Fix
    preview: Difference


class CorrectError(Event, frozen=True):
    """Mend an error by a correction, in place of a change of weights."""

    aim: Aim


class ShowCause(Event, frozen=True):
    """List the errors of one kind between these types of mention."""

    identity: Sequence[str | None]


class ApplyAdvice(Event, frozen=True):
    """`case` is one of the documents and models on which the advice was found."""

    advice: Advice
    case: Case


class TakeBackFix(Event, frozen=True):
    model: EditedModel
    document: Document | None
    fix: AppliedFix


class LoadResponse(Event, frozen=True):
    name: str
    content: bytes


class TrainNow(Event, frozen=True):
    """Train with the default options and no pins, on the labelled documents that one model fits."""


class TrainAgain(Event, frozen=True):
    """Train again with one mention pinned or freed. `options` already include that change."""

    fit: Fit
    options: TrainingOptions
    document: Document
    mention: int
    pinned: bool
