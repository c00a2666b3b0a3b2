"""The Train page's controller."""

import os
from dataclasses import dataclass, fields, replace
from pathlib import PurePath

from corewalk.core.exceptions import CorewalkError
from corewalk.evaluation import Evaluation, parse_folds
from corewalk.formats.encodings import decode
from corewalk.formats.source import Source
from corewalk.models.storage import parse_model
from corewalk.models.training import checked_pins
from corewalk.pages.events import Event
from corewalk.pages.tab import Page
from corewalk.pages.train.recipe import Recipe, describe
from corewalk.pages.train.state import (
    AddConjunction,
    DeleteRun,
    Evaluate,
    FoldsFile,
    LoadFolds,
    LoadModel,
    Train,
    TrainState,
)
from corewalk.workspace import EditedModel, EvaluationRun, TrainingRun
from corewalk.workspace.workspace import count_or_name

CORES = os.cpu_count() or 1


@dataclass(frozen=True)
class Runs:
    """`titles` has every run's, by its name. `name` is that of the one `shown`."""

    titles: dict[str, str]
    name: str | None
    shown: TrainingRun | None
    running: tuple[TrainingRun, ...]


@dataclass(frozen=True)
class Evaluations:
    """`shown` and `rival` name two of those `done`. `error` is that of this tab's latest, if it failed."""

    running: dict[str, EvaluationRun]
    done: dict[str, Evaluation]
    shown: str | None
    rival: str | None
    error: str | None


@dataclass(frozen=True)
class TrainData:
    recipe: Recipe | None
    runs: Runs
    evaluations: Evaluations


class TrainPage(Page[TrainState]):
    name, schema = "train", TrainState

    def handle(self, event: Event) -> None:
        match event:
            case Train():
                recipe = self._recipe()
                self.change(run=self.workspace.train(recipe.documents, recipe.options, recipe.started_from))
            case Evaluate():
                self._evaluate(self._recipe())
            case AddConjunction():
                plain = self._recipe().plain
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
        return TrainData(Recipe.of(self.tab, self.state), self._runs(), self._evaluations())

    def _recipe(self) -> Recipe:
        recipe = Recipe.of(self.tab, self.state)
        if recipe is None or not recipe.documents:
            raise CorewalkError("there are no documents with gold labels to train on; pick or load some")
        return recipe

    def _evaluate(self, recipe: Recipe) -> None:
        """With added features it runs twice, to show what they change."""
        state, decode, file = self.state, self.workspace.state.decode, self.state.folds_file
        if any(run.running for run in self.workspace.state.evaluations.values()):
            raise CorewalkError("an evaluation is running already; wait for it, or stop it")
        checked_pins(recipe.documents, recipe.options)
        words = [
            f"folds of {file.name}" if file else f"{state.folds} folds",
            f"on {count_or_name(recipe.documents)}",
        ]
        words += ["best-link"] * (decode != "roots") + ["no singletons"] * (not state.singletons)
        shared: dict[str, object] = {
            "folds": file.folds if file else state.folds,
            "jobs": min(state.jobs, CORES),
        }
        shared |= {"singletons": state.singletons, "decode": decode}
        start = {
            name: value for name, value in (recipe.options.start or {}).items() if name not in recipe.added
        }
        plain = replace(recipe.options, features=recipe.plain, start=start or None)
        for options in [plain] * bool(recipe.added) + [recipe.options]:
            arguments = shared | {option.name: getattr(options, option.name) for option in fields(options)}
            title = ", ".join([describe(options), *words])
            name = self.workspace.evaluate(title, recipe.documents, arguments, recipe.started_from)
            self.change(rival=self.state.evaluation, evaluation=name)

    def _runs(self) -> Runs:
        runs = self.workspace.state.runs
        titles = {
            name: f"{name}: {describe(run.options)}, on {count_or_name(run.documents)}"
            for name, run in runs.items()
        }
        name = self.state.run if self.state.run in runs else next(reversed(titles), None)
        return Runs(
            titles,
            name,
            None if name is None else runs[name],
            tuple(run for run in runs.values() if run.running),
        )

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
