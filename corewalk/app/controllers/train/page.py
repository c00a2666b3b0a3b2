"""The Train page's controller."""

import os
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from pathlib import PurePath

from corewalk.app.controllers.events import Event, TrainLike
from corewalk.app.controllers.page import Page
from corewalk.app.controllers.train.options import TrainingSetup, describe
from corewalk.app.controllers.train.state import (
    AddConjunction,
    DeleteRun,
    Evaluate,
    FoldsFile,
    LoadFolds,
    LoadModel,
    Replay,
    Train,
    TrainState,
)
from corewalk.app.workspace import EditedModel, EvaluationRun, TrainingRun
from corewalk.app.workspace.job import Job, load_of
from corewalk.app.workspace.samples import is_sample, samples
from corewalk.app.workspace.workspace import count_or_name
from corewalk.core.exceptions import CorewalkError
from corewalk.debugging.shipped import Standing, beside_shipped, model_beside_shipped
from corewalk.evaluation import Evaluation, parse_folds
from corewalk.formats.encodings import decode
from corewalk.formats.source import Source
from corewalk.models import Fit, TrainingOptions
from corewalk.models.storage import parse_model
from corewalk.models.training import checked_pins, fit_quietly
from corewalk.regions.history import History, replay_from

CORES = os.cpu_count() or 1
EXAMPLE = "example run"


@dataclass(frozen=True)
class Runs:
    """Every run's title by name, and the run `shown` with its `name`. With no runs, the example is shown."""

    titles: dict[str, str]
    name: str
    shown: TrainingRun
    running: tuple[TrainingRun, ...]


@dataclass(frozen=True)
class Evaluations:
    """`shown` and `rival` are keys of `done`. `error` is why this tab's latest evaluation failed, or None."""

    running: dict[str, EvaluationRun]
    done: dict[str, Evaluation]
    shown: str | None
    rival: str | None
    error: str | None


@dataclass(frozen=True)
class TrainData:
    setup: TrainingSetup | None
    runs: Runs
    evaluations: Evaluations


class TrainPage(Page[TrainState]):
    name, schema = "train", TrainState

    def read_state(self) -> None:
        super().read_state()
        saved = self.tab.state.pages.get(self.name)
        # Workspaces of versions 1 and 2 have a switch for starting from the model in use.
        if isinstance(saved, dict) and saved.get("warm") is True:
            self.change(start_from=self.tab.edited.name, objective_from=self.state.objective)

    def handle(self, event: Event) -> None:
        match event:
            case Train():
                setup = self._setup()
                self.change(run=self.workspace.train(setup.documents, setup.options), step=1, switch=0)
            case Replay(fit):
                weights = History.of(fit).named_weights(min(self.state.step, len(fit.trace) - 1))
                self.handle(TrainLike(fit, replay_from(fit.options, weights)))
            case TrainLike(fit, options):
                self.change(run=self.workspace.train(fit.documents, options), step=1, switch=0)
            case Evaluate():
                self._evaluate(self._setup())
            case AddConjunction():
                plain = self._setup().plain
                parts = tuple(part for part in self.state.parts if part in plain.names)
                plain.with_conjunction(*parts)
                others = (each for each in self.state.conjunctions if set(each) != set(parts))
                self.change(conjunctions=(*others, parts), parts=(), section="Cross-validate")
            case DeleteRun(name, run):
                self.workspace.delete_run(name, run)
                self.tab.tell(f"Deleted {name}. Undo restores it")
            case LoadFolds(name, content):
                self.change(folds_file=FoldsFile(name, parse_folds(decode(content, Source(name)), name)))
            case LoadModel(file, content):
                name = self.workspace.state.unused_model_name(PurePath(file).stem)
                self.tab.use(
                    EditedModel(name, parse_model(content, file), kept=True), f"adding the model {name}"
                )
            case _:
                super().handle(event)

    def data(self) -> TrainData:
        return TrainData(TrainingSetup.of(self.tab, self.state), self._runs(), self._evaluations())

    def standing_of(self, fit: Fit) -> Job[Standing | None] | None:
        """The job that scores a run beside the shipped model, if any of the person's texts is held out."""
        alike = self.workspace.state.documents_like(fit.model)
        own = [each for each in alike if each.has_gold and not is_sample(each) and not each.is_bare]
        if not (held_out := [each for each in own if not fit.model.was_trained_on(each)]):
            return None
        work = partial(model_beside_shipped, fit.model, held_out)
        return self.trial("run", (fit, *held_out), work, load_of(held_out))

    def standing_in(self, evaluation: Evaluation) -> Job[Standing | None] | None:
        counts = evaluation.counts_of(each for each in self.workspace.documents if not is_sample(each))
        if not counts:
            return None
        work = partial(beside_shipped, counts, evaluation.singletons)
        return self.trial("evaluation", (evaluation, *counts), work, load_of(list(counts)))

    def _setup(self) -> TrainingSetup:
        setup = TrainingSetup.of(self.tab, self.state)
        if setup is None or not setup.documents:
            raise CorewalkError("there are no documents with gold labels to train on; pick or load some")
        return setup

    def _evaluate(self, setup: TrainingSetup) -> None:
        """With added features, evaluate both without and with them, to show what they change."""
        state, decode, file = self.state, self.workspace.state.decode, self.state.folds_file
        if any(run.running for run in self.workspace.state.evaluations.values()):
            raise CorewalkError("an evaluation is running already; wait for it, or stop it")
        checked_pins(setup.documents, setup.options)
        words = [
            f"folds of {file.name}" if file else f"{state.folds} folds",
            f"on {count_or_name(setup.documents)}",
        ]
        words += [] if decode == "roots" else ["best-link"]
        words += [] if state.singletons else ["no singletons"]
        shared: dict[str, object] = {
            "folds": file.folds if file else state.folds,
            "jobs": min(state.jobs, CORES),
        }
        shared |= {"singletons": state.singletons, "decode": decode}
        plain = replace(setup.options, features=setup.plain)
        for options in [plain, setup.options] if setup.added else [setup.options]:
            arguments = shared | {option.name: getattr(options, option.name) for option in fields(options)}
            title = ", ".join([describe(options), *words])
            name = self.workspace.evaluate(title, setup.documents, arguments)
            self.change(rival=self.state.evaluation, evaluation=name)

    def _runs(self) -> Runs:
        runs = self.workspace.state.runs
        titles = {
            name: f"{name}: {describe(run.options)}, on {count_or_name(run.documents)}"
            for name, run in runs.items()
        }
        if not runs:
            return Runs({}, EXAMPLE, _example_run(), ())
        name = self.state.run if self.state.run and self.state.run in runs else next(reversed(titles))
        return Runs(titles, name, runs[name], tuple(run for run in runs.values() if run.running))

    def _evaluations(self) -> Evaluations:
        runs, state = self.workspace.state.evaluations, self.state
        running = {name: run for name, run in runs.items() if run.running}
        done = {name: run.result for name, run in runs.items() if run.result is not None}
        shown = state.evaluation if state.evaluation in done else next(reversed(done), None)
        others = [name for name in done if name != shown]
        rival = state.rival if state.rival in others else next(reversed(others), None)
        latest = runs.get(state.evaluation or "")
        error = f"{state.evaluation}: {latest.error}" if latest and latest.error else None
        return Evaluations(running, done, shown, rival, error)


@cache
def _example_run() -> TrainingRun:
    """The run that the form's default options give on the samples."""
    documents, options = (
        tuple(sample.document for sample in samples().values()),
        TrainingOptions(features="basic"),
    )
    return TrainingRun(documents, options, fit_quietly(documents, options))
