"""What the Train page can train on, and cross-validation in the background."""

from collections.abc import Sequence
from typing import Any

from corewalk.evaluation import Evaluation, Folds, evaluate
from corewalk.features.encoding import AND
from corewalk.features.feature_set import FeatureSet, feature_set
from corewalk.models import TrainingOptions
from corewalk.text.document import Document
from corewalk.workspace.jobs import Job, TrainingRun
from corewalk.workspace.samples import is_sample
from corewalk.workspace.state import signature_of
from corewalk.workspace.workspace import Workspace, unused_name


def document_sets(workspace: Workspace) -> dict[str, list[Document]]:
    """The usual choices of training documents: those with gold, and the selected one's features."""
    selected = workspace.document
    if selected is None:
        return {}
    fitting = [d for d in workspace.documents if d.has_gold and signature_of(d) == signature_of(selected)]
    own = [document for document in fitting if not is_sample(document)]
    sets = {
        "your own": own if len(own) < len(fitting) else [],
        "all": fitting,
        "the selected one": [selected] if selected.has_gold else [],
    }
    return {name: documents for name, documents in sets.items() if documents}


def features_for(
    documents: Sequence[Document], name: str, conjunctions: Sequence[Sequence[str]]
) -> FeatureSet:
    """A named set, or the documents' own, with those of the conjunctions that it can add."""
    own = documents[0].pair_features if documents else None
    features = (feature_set(name) if own is None else FeatureSet.given(own)).for_documents(documents)
    for parts in conjunctions:
        if set(parts) <= set(features.names) and AND.join(parts) not in features.names:
            features = features.with_conjunction(*parts)
    return features


def describe(options: TrainingOptions) -> str:
    """The options in a few words, leaving out the defaults."""
    words: list[str] = [options.model]
    for option, value in options.to_json().items():
        if option == "features":
            words.append(value)
        elif option != "model" and value != getattr(TrainingOptions, option):
            named = f"{option} {value:g}" if type(value) in (int, float) else option
            words.append(value if isinstance(value, str) else named.replace("_", " "))
    if isinstance(options.features, FeatureSet) and options.features.extras:
        words.append(f"+{len(options.features.extras)} added")
    return ", ".join(words)


def count_or_name(documents: Sequence[Document]) -> str:
    return documents[0].name if len(documents) == 1 else f"{len(documents)} documents"


def run_title(run: TrainingRun) -> str:
    return f"{run.name}: {describe(run.options)}, on {count_or_name(run.documents)}"


def start_evaluation(
    workspace: Workspace,
    documents: Sequence[Document],
    training: dict[str, Any],
    *,
    folds: Folds,
    singletons: bool,
    jobs: int,
) -> Job:
    """Cross-validate in the background, with the workspace's decoder."""
    decode = workspace.state.decode
    words = describe(TrainingOptions.named(training))
    words += ", best-link" * (decode != "roots") + ", no singletons" * (not singletons)
    job = Job(unused_name(f"{len(workspace.evaluations) + 1}: {words}", workspace.evaluations))

    def advance(done: int, total: int) -> bool:
        job.progress = done / total
        return job.stopping

    def work(_: Job) -> Evaluation:
        return evaluate(
            documents,
            folds=folds,
            jobs=jobs,
            progress=advance,
            singletons=singletons,
            decode=decode,
            **training,
        )

    workspace.evaluations[job.name] = job
    job.start(work)
    return job
