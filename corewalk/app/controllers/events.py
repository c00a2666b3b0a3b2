"""What a person can do on more than one page."""

from typing import Any

from msgspec import Struct

from corewalk.app.workspace import Job
from corewalk.models import Fit, TrainingOptions
from corewalk.text.document import Document


class Event(Struct, frozen=True, weakref=True):
    """One thing that a person did."""


class Change(Event, frozen=True):
    """A new value for one field of the page's state."""

    name: str
    value: Any


class Select(Event, frozen=True):
    document: str
    mention: int | None = None


class Undo(Event, frozen=True):
    pass


class Redo(Event, frozen=True):
    pass


class UseModel(Event, frozen=True):
    name: str
    document: Document | None


class UseRun(Event, frozen=True):
    """Use a training's model, and perhaps go to another page."""

    name: str
    fit: Fit
    page: str | None = None


class TrainLike(Event, frozen=True):
    """Train on this fit's documents, with other options."""

    fit: Fit
    options: TrainingOptions


class LearnFromCorrections(Event, frozen=True):
    """Train on from this document's model, with the corrections of all the documents that share it."""

    document: Document


class Encode(Event, frozen=True):
    """Agree to the encoder of the model in use, and have it read the document."""

    document: Document


class ChooseDefault(Event, frozen=True):
    """Answer the offer of the encoder that was shown with this document."""

    name: str
    document: Document


class Pin(Event, frozen=True):
    document: Document
    mention: int
    pinned: bool = True


class Stop(Event, frozen=True):
    jobs: tuple[Job[Any], ...]


class Present(Event, frozen=True):
    on: bool
    shows_join_code: bool = True


class Finish(Event, frozen=True):
    """The person has paused at a draft, so find the rest of the roots."""


class Go(Event, frozen=True):
    """Leave for another page."""

    page: str


class SearchAgain(Event, frozen=True):
    """Restart the page's search, which failed or was stopped without a result."""
