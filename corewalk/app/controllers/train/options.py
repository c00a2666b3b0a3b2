"""The documents and options of a training, which fitting and cross-validating share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from corewalk.app.controllers.tab import Tab
from corewalk.app.controllers.train.state import TrainState
from corewalk.app.workspace.edited_model import ZEROS
from corewalk.app.workspace.samples import is_sample
from corewalk.core.exceptions import CorewalkError
from corewalk.display.words import counted
from corewalk.features.encoding import AND
from corewalk.features.feature_set import FeatureSet, feature_set_for
from corewalk.models import TrainingOptions
from corewalk.models.options import graphs_of
from corewalk.models.training import checked_pins
from corewalk.text.document import Document

PICK = "pick"


@dataclass(frozen=True)
class TrainingSetup:
    """Attributes:
    sets: the standard choices of documents, by name. `choice` is one of these names, or `PICK`.
    plain: the options' features without the user's conjunctions, whose names are in `added`.
    starts: the names of the models that training can start from.
    """

    sets: dict[str, list[Document]]
    choice: str
    documents: list[Document]
    options: TrainingOptions
    plain: FeatureSet
    added: tuple[str, ...]
    starts: list[str]

    @classmethod
    def of(cls, tab: Tab, state: TrainState) -> "TrainingSetup | None":
        """None where no document has gold labels."""
        if not (sets := document_sets(tab)):
            return None
        choice = state.documents if state.documents in (*sets, PICK) else next(iter(sets))
        picked = (sets["all"][0].name,) if state.picked is None else state.picked
        documents = sets.get(choice) or [document for document in sets["all"] if document.name in picked]
        first, work = sets["all"][0], tab.workspace.state
        starts = [name for name in work.model_names(tab.document) if name != ZEROS]
        edited = work.named_model(state.start_from, tab.document) if state.start_from in starts else None
        start = None if edited is None else edited.model_for(None)
        if start is None:
            kind, graph = state.model, state.graph if state.graph in graphs_of(state.model) else "backward"
            named = state.features if first.pair_features or state.features != "given" else "basic"
            plain = feature_set_for(first, named)
        else:
            kind, graph, plain = start.kind, start.graph, start.features
        plain = plain.for_graph(graph).for_documents(documents)
        features = with_conjunctions(plain, state.conjunctions)
        objective = state.objective if start is None else state.objective_from
        has_roots = kind == "walk" and objective != "antecedent"
        own: dict[str, Any] = {"objective": objective} if kind == "walk" else {"optimizer": state.optimizer}
        if has_roots:
            own |= {
                "roots": state.roots,
                "one_stage": state.one_stage,
                "pins": tab.workspace.pins_of(documents) or None,
            }
        options = TrainingOptions(
            kind,
            features,
            graph,
            l2=state.l2 if start is None else state.l2_from,
            seed=state.seed,
            start_from=start,
            max_steps=state.max_steps or None,
            restarts=state.restarts,
            **own,
        )
        return cls(sets, choice, documents, options, plain, features.names[len(plain.names) :], starts)

    @property
    def out_of_sight(self) -> list[str]:
        """The active options that the form shows only inside its popovers."""
        options = self.options
        settings = {
            f"seed {options.seed}": options.seed,
            f"at most {counted(options.max_steps or 0, 'step')}": options.max_steps,
            "one stage": options.one_stage,
        }
        return [
            *(words for words, holds in settings.items() if holds),
            *(f"the feature {name}" for name in self.added),
        ]

    @property
    def obstacle(self) -> str | None:
        """Why training would be refused, where a pin is the cause."""
        try:
            checked_pins(self.documents, self.options)
        except CorewalkError as error:
            return str(error)
        return None


def document_sets(tab: Tab) -> dict[str, list[Document]]:
    """The standard choices of documents: labelled ones with the selected document's pair features."""
    if (selected := tab.document) is None:
        return {}
    fitting = [document for document in tab.workspace.state.documents_like(selected) if document.has_gold]
    own = [document for document in fitting if not is_sample(document)]
    sets = {
        "your own": own if len(own) < len(fitting) else [],
        "all": fitting,
        "the selected one": [selected] if selected.has_gold else [],
    }
    return {name: documents for name, documents in sets.items() if documents}


def with_conjunctions(features: FeatureSet, conjunctions: Sequence[Sequence[str]]) -> FeatureSet:
    """The features plus each conjunction whose parts they have and that is not there yet."""
    for parts in conjunctions:
        if (
            len(set(parts)) > 1
            and set(parts) <= set(features.names)
            and AND.join(parts) not in features.names
        ):
            features = features.with_conjunction(*parts)
    return features


def describe(options: TrainingOptions) -> str:
    """The options in a few words, leaving out the defaults."""
    words: list[str] = [options.model]
    for option, value in options.to_json().items():
        if option == "features":
            words.append(value)
        elif option == "start" and value:
            words.append("from given weights")
        elif option == "start_from":
            words.append("trained on" if options.corrected is None else "from corrections")
        elif option == "pins" and value:
            words.append(counted(sum(map(len, value.values())), "pin"))
        elif option not in ("model", "start", "pins", "corrected") and value != getattr(
            TrainingOptions, option
        ):
            named = f"{option} {value:g}" if type(value) in (int, float) else option
            words.append(value if isinstance(value, str) else named.replace("_", " "))
    extras = options.features.extras if isinstance(options.features, FeatureSet) else ()
    return ", ".join([*words, *(f"+ {extra.name}" for extra in extras)])
