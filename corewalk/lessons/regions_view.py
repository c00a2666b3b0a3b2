"""A view of Regions, apart from any workspace: what a lesson opens there, and what an exercise keeps."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError
from corewalk.features.feature_set import FeatureSet, feature_set
from corewalk.lessons.explore_view import store_for_students
from corewalk.models import Fit, Model, TrainingOptions
from corewalk.models.options import require_whole
from corewalk.regions.example import example_document
from corewalk.text.document import Document
from corewalk.workspace.stored_values import check, listed, restore_document
from corewalk.workspace.workspace import Workspace

MOST_RUNS = 30


@dataclass(frozen=True)
class RegionsView:
    """`run` is the restart shown (None: the best), and `plane` the map's two weights (None: a projection)."""

    page: ClassVar[str] = "regions"

    document: Document
    features: FeatureSet
    options: TrainingOptions
    step: int = 0
    run: int | None = None
    plane: tuple[str, ...] | None = None
    compare: bool = False

    @classmethod
    def of_fit(cls, fit: Fit, step: int, run: int | None = None) -> "RegionsView":
        return cls(fit.documents[0], fit.model.features, fit.options, step, run)

    @classmethod
    def of(cls, workspace: Workspace) -> "RegionsView":
        """From the run that the page has on show."""
        view = workspace.view
        compare = view.get("regions.mode") == "Compare"
        job = workspace.scratch.get("regions.fits" if compare else "regions.fit")
        if job is None or job.error is not None:
            raise CorewalkError("there is no run on the Regions page to save; choose settings that run")
        document, options = job.settings
        names = options.features.names
        step, run, across = (view.get(f"regions.{key}") for key in ("step", "run", "across"))
        plane = None
        if len(names) > 2 and across in names:
            others = [name for name in names if name != across]
            plane = str(across), view["regions.up"] if view.get("regions.up") in others else others[0]
        return cls(
            document,
            options.features,
            options,
            max(step, 0) if isinstance(step, int) else 1,
            run if run in range(options.restarts) else None,
            plane,
            compare,
        )

    def open_in(self, workspace: Workspace, name: str) -> None:
        """Make this what Regions shows. The model in use is not touched; undo removes an added document."""
        options, is_example = self.options, self.document == example_document()
        document = self.document if is_example else workspace.add_documents([self.document])[0]
        offered = document.pair_features or feature_set("basic").names
        chosen = [each for each in self.features.names if each in offered]
        across, up = self.plane or (None, None)
        settings = {
            "document": "" if is_example else document.name,
            "mode": "Compare" if self.compare else "One run",
            "optimizer": options.optimizer,
            "restarts": options.restarts,
            "example-l2" if is_example else "l2": float(options.l2),
            "max-steps": options.max_steps or 0,
            "seed": options.seed,
            "start": {"document": document.name, "weights": dict(options.start or {})},
            "features": [] if chosen == list(offered) else chosen,
            "across": across,
            "up": up,
            "run": self.run,
            "step": self.step,
        }
        workspace.view.update({f"regions.{key}": value for key, value in settings.items()})
        # The page rewinds when it replaces a player of its own, and keeps the step when it has none.
        workspace.scratch.pop("regions.player", None)

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in ("step", "run", "plane", "compare")},
            "options": {key: value for key, value in self.options.to_json().items() if key != "features"},
            "features": self.features.to_json(),
            "document": store_for_students(self.document),
        }

    @classmethod
    def from_json(cls, data: Any) -> "RegionsView":
        features = FeatureSet.from_json(data["features"])
        options = replace(TrainingOptions.named(data["options"]), features=features)
        check(options.model == "max-antecedent", "only the max-antecedent model has regions")
        check(options.restarts <= MOST_RUNS, f"it asks for more than {MOST_RUNS} runs")
        check((options.max_steps or 0) <= limits.TRACE_WEIGHTS, "it asks for too many steps")
        Model.zeros("max-antecedent", features).with_weights(options.start)
        require_whole("step", data["step"], 0)
        check(data["run"] is None or data["run"] in range(options.restarts), "there is no such run")
        plane = None if data["plane"] is None else listed(data["plane"], str, 2)
        check(plane is None or len(set(plane) & set(features.names)) == 2, "the plane is amiss")
        document = restore_document(data["document"])
        check(document.has_gold, "the document has no gold labels")
        return cls(document, features, options, data["step"], data["run"], plane, bool(data["compare"]))
