"""What the Train page remembers, and what can be done on it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from corewalk.app.controllers.events import Event
from corewalk.app.workspace import TrainingRun
from corewalk.core.pairs import Graph
from corewalk.core.walk.objectives import Objective
from corewalk.formats.stored.schemas import Count
from corewalk.models import Fit
from corewalk.models.options import L2_FROM_A_MODEL, OBJECTIVE_FROM_A_MODEL, Kind, Optimizer

MOST_RESTARTS = 200


class FoldsFile(Struct, frozen=True):
    name: str
    folds: dict[str, str]


class TrainState(Struct, frozen=True):
    """Attributes:
    documents: one of `document_sets`, or "pick" for those `picked`.
    max_steps: 0 for the optimizer's own budget.
    start_from: the name of the model to train on from, or empty to start from zero.
    l2_from, objective_from: the penalty and the objective when training on from a model.
    step, switch: the step of a max-antecedent run that is shown, and the place of one of its switches.
    parts: the features chosen for the next of the `conjunctions`.
    run, evaluation, rival: the names of the run and the two evaluations that are shown.
    """

    section: Literal["Fit", "Cross-validate", "Model files"] = "Fit"
    documents: str = ""
    picked: tuple[str, ...] | None = None
    model: Kind = "walk"
    features: Literal["basic", "rich", "given"] = "basic"
    graph: Graph = "backward"
    objective: Objective = "log-reward"
    roots: Literal["learned", "first"] = "learned"
    optimizer: Optimizer = "lbfgs"
    l2: Annotated[float, Meta(ge=0)] = 1.0
    restarts: Annotated[int, Meta(ge=1, le=MOST_RESTARTS)] = 1
    seed: Annotated[int, Meta(ge=0, lt=2**53)] = 0
    max_steps: Count = 0
    one_stage: bool = False
    start_from: str = ""
    l2_from: Annotated[float, Meta(ge=0)] = L2_FROM_A_MODEL
    objective_from: Objective = OBJECTIVE_FROM_A_MODEL
    parts: tuple[str, ...] = ()
    conjunctions: tuple[tuple[str, ...], ...] = ()
    run: str | None = None
    roots_of: str | None = None
    step: Count = 1
    switch: Count = 0
    folds: Annotated[int, Meta(ge=2, lt=2**53)] = 4
    folds_file: FoldsFile | None = None
    jobs: Annotated[int, Meta(ge=1)] = 1
    singletons: bool = True
    evaluation: str | None = None
    rival: str | None = None


class Train(Event, frozen=True):
    """It carries no options, so that it uses a number that was typed just before the click."""


class Evaluate(Event, frozen=True):
    """Like `Train`, it uses the options as they are when it is handled."""


class Replay(Event, frozen=True):
    """Climb on with `boundary` from the step that is shown."""

    fit: Fit


class AddConjunction(Event, frozen=True):
    pass


class DeleteRun(Event, frozen=True):
    name: str
    run: TrainingRun


class LoadFolds(Event, frozen=True):
    name: str
    content: bytes


class LoadModel(Event, frozen=True):
    name: str
    content: bytes
