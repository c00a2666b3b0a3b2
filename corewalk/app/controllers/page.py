"""What every page's controller shares: its typed state, its background jobs, and the common events."""

from collections.abc import Hashable
from typing import Any, ClassVar, Generic, TypeVar

import msgspec

from corewalk.app.controllers import tab as tabs
from corewalk.app.controllers.events import (
    Change,
    ChooseDefault,
    Encode,
    Event,
    Finish,
    Go,
    LearnFromCorrections,
    Pin,
    Present,
    Redo,
    SearchAgain,
    Select,
    Stop,
    Undo,
    UseModel,
    UseRun,
)
from corewalk.app.controllers.tab import Tab
from corewalk.app.workspace import EditedModel
from corewalk.app.workspace.job import Job, Load
from corewalk.core import machine
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Result, Work
from corewalk.display.words import counted
from corewalk.formats.stored.reading import as_far_as_it_fits
from corewalk.models import Fit, default

State = TypeVar("State", bound=msgspec.Struct)


class Page(Generic[State]):
    """A page's controller. `name` is its key in a workspace file, and `schema` the type of its state."""

    name: ClassVar[str]
    schema: type[State]
    state: State

    def __init__(self, tab: Tab) -> None:
        self.tab, self.workspace = tab, tab.workspace
        self.trials: dict[str, tuple[Hashable, Job[Any]]] = {}
        self.read_state()
        self.forget_results()

    def forget_results(self) -> None:
        """A page that caches results creates or empties its caches here."""

    def read_state(self) -> None:
        self.state = as_far_as_it_fits(msgspec.to_builtins(self.tab.state.pages.get(self.name)), self.schema)

    def change(self, **values: Any) -> None:
        self.state = self.tab.state.pages[self.name] = msgspec.structs.replace(self.state, **values)

    def trial(self, name: str, key: Hashable, work: Work[Result], load: Load) -> Job[Result]:
        """The background job of this name, running or done. Asking with another key replaces it."""
        known, job = self.trials.get(name, (None, None))
        if job is None or known != key:
            if job is not None:
                job.stop()
            job = self.workspace.start(Job(work, load))
            self.trials[name] = key, job
            job.wait(tabs.QUICK_SECONDS if load == "brief" else 0)
        return job

    def run(self, work: Work[Result], is_small: bool) -> Result:
        """On a shared server the work is a job, so that it takes turns with other visitors' work."""
        return self.tab.wait_for(work, machine.is_shared(), "brief" if is_small else "heavy")

    def handle(self, event: Event) -> None:
        """The events that all pages share. A page handles its own, and passes the rest to this."""
        match event:
            case Change(name, value):
                (kind,) = (each.type for each in msgspec.structs.fields(self.schema) if each.name == name)
                try:
                    self.change(**{name: msgspec.convert(value, kind)})
                except msgspec.ValidationError as error:
                    raise CorewalkError(
                        f"{name} cannot be {value!r} ({error}); choose another value"
                    ) from error
            case Select(document, mention):
                self.tab.select(document, mention)
            case Undo() | Redo():
                self._step_history(isinstance(event, Undo))
            case UseModel(name, document):
                self.workspace.use_model(name, document)
            case UseRun(name, fit, page):
                self._use_run(name, fit)
                self.tab.destination = page
            case Encode(document):
                self.workspace.catch_up(document, asked=True)
            case ChooseDefault(name, document):
                default.choose(name)
                if self.workspace.state.edited_for(document).name != name:
                    state = self.workspace.state.with_default(document)
                    self.workspace.apply(f"choosing the model {name}", state)
                self.workspace.catch_up(document, asked=True)
            case LearnFromCorrections(document):
                self.workspace.learn(document).wait(tabs.QUICK_SECONDS)
            case Pin(document, mention, pinned):
                self.workspace.pin(document, mention, pinned)
            case Stop(jobs):
                for job in jobs:
                    job.stop()
            case SearchAgain():
                self.tab.drop_search(self.name)
                self.trials = {name: each for name, each in self.trials.items() if each[1].error is None}
            case Present(on, shows_code):
                self.tab.state.selection = msgspec.structs.replace(
                    self.tab.state.selection, presenting=on, shows_join_code=shows_code
                )
            case Finish():
                self.tab.finishing = self.tab.snapshot
            case Go(page):
                self.tab.destination = page
            case _:
                raise TypeError(f"the {self.name} page has no event {type(event).__name__}")

    def _use_run(self, name: str, fit: Fit) -> None:
        """If the run's model has been used before, it keeps the weights and fixes that it had then."""
        edited = EditedModel.of_fit(name, fit).in_slot_of(self.tab.document)
        own = self.workspace.state.models.get(edited.key)
        if own is not None and own.base.weights == edited.base.weights:
            edited = own
        elif own is not None:
            edited = self.workspace.state.beside_own_models(edited, name)
        self.tab.use(edited, f"choosing the model {name}")
        if moved := len(edited.moved_weights(self.tab.document)):
            self.tab.tell(
                f"{name} keeps the {counted(moved, 'weight')} that you changed. "
                "For the trained weights, press Reset on Explore"
            )

    def _step_history(self, back: bool) -> None:
        if self.tab.is_behind:
            word = "undone" if back else "redone"
            raise CorewalkError(
                f"another tab has changed the workspace, so nothing was {word}; check it and try again"
            )
        if action := self.workspace.undo() if back else self.workspace.redo():
            self.tab.tell(f"Undid {action}. Redo restores it" if back else f"Redid {action}")
