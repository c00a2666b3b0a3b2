"""Training either model: from documents and options to a `Fit`."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from corewalk.core import limits
from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.ascent import feature_scales
from corewalk.core.exceptions import CorewalkError, CorewalkWarning, unknown_name
from corewalk.core.penalty import Penalty
from corewalk.core.progress import Listener
from corewalk.core.restarts import run_restarts
from corewalk.core.trace import Callback, Run, Search
from corewalk.core.walk.train import ascend, plan_stages
from corewalk.display.words import first_few
from corewalk.features.candidates import count_candidates, gold_in_order
from corewalk.features.feature import Feature
from corewalk.features.feature_set import FeatureSet, feature_set_for
from corewalk.models.collapse import collapse_warning
from corewalk.models.examples import Example, max_antecedent_problem, penalty_of
from corewalk.models.fit import STOP_REASONS, Fit
from corewalk.models.model import Model
from corewalk.models.options import TrainingOptions, require_jobs
from corewalk.models.preparation import Taught, prepared
from corewalk.text.document import Document, require_mention

# The most root logits that a trace keeps: enough for every step on a document, and a sample on a corpus.
_TRACE_LOGITS = 400_000


def train(
    documents: Taught | Iterable[Taught],
    *,
    callback: Callback | None = None,
    jobs: int = 1,
    credits: Iterable[str] = (),
    progress: Listener | None = None,
    **options: Any,
) -> Fit:
    """Fit a model to the documents' gold clusters.

    Args:
        documents: documents with gold labels. Any others are left out, with a warning. A `Resolution` may
            stand for a document: only its corrected mentions are then labelled.
        callback: called with each step. If it returns True, training stops and keeps the best so far.
        jobs: how many processes run the restarts; -1 uses every core, or a joblib cluster.
        credits: lines about the training data, to be kept in the model file.
        progress: called with the fraction done, from 0 to 1, while an encoder's heads are trained.
        start_from: a model to train on from, or its name or file. It gives the kind, graph, features and
            word tables, and the penalty pulls towards its weights. By default, a resolution's model.
        model: "walk" (the default) or "max-antecedent".
        features: "basic" (the default), "rich", "encoder", or a set that you extended. A text's own
            pair features are added to the named set; with no set named, or "given", they are used alone.
        encoder: for the features "encoder", a name on Hugging Face or a folder; by default roberta-base.
        l2: the penalty (l2/2)·‖w − w₀‖², where w₀ is zero or `start_from`; by default 1, or 16 when
            gold labels train on from a model.
        seed: seeds the random starts.
        start: starting weights by name; any other weight starts at w₀.
        max_steps: the most steps that one run may take; by default the optimizer's own budget.
        restarts: how many runs to make in all. The best is kept.
        graph: "backward" (the default), "names-first" or, for the walk model, "full".
        objective: for the walk model, "log-reward" (the default), "reward" or "antecedent" (the default
            from a model, unless you give roots, pins or corrections).
        roots: for the walk model, "learned" (the default) or "first".
        one_stage: for the walk model, skip the stage that fits first roots.
        pins: for the walk model, the mentions to fix as roots, by their document's name.
        optimizer: for the max-antecedent model, "lbfgs" (the default), "boundary", "overshoot",
            "region-maxima" or "enumerate".

    >>> import corewalk
    >>> story = corewalk.loads("[Ada]1 met [Bo]2. [She]1 thanked [Bo]2.")
    >>> train(story).converged
    True
    """
    labelled, chosen = prepared(documents, options)
    fit = fit_quietly(labelled, chosen, callback=callback, jobs=jobs, credits=credits, progress=progress)
    for message in fit.warnings:
        warnings.warn(message, CorewalkWarning, stacklevel=2)
    return fit


def fit_quietly(
    documents: Document | Iterable[Document],
    options: TrainingOptions,
    *,
    callback: Callback | None = None,
    jobs: int = 1,
    credits: Iterable[str] = (),
    progress: Listener | None = None,
    on_names: Callable[[tuple[str, ...]], object] = lambda names: None,
) -> Fit:
    """Like `train`, but warnings are only kept in the fit. `on_names` is called with the weights' names."""
    require_jobs(jobs)
    labelled, notes = _training_documents(documents, options)
    pins = checked_pins(labelled, options)
    model = Model.zeros(options.model, _features(labelled, options, progress), options.graph)
    on_names(tuple(model.weights))
    examples = [Example.of(document, model, options) for document in labelled]
    penalty = penalty_of(model, options, examples)
    if penalty.centre is not None:
        model = replace(model, weights=dict(zip(model.weights, penalty.centre.tolist(), strict=True)))
    start = (
        np.array(list(model.with_weights(options.start).weights.values()))
        if options.start
        else penalty.centre
    )
    notes += [_out_of_reach(each) for each in examples if each.out_of_reach]
    notes += _never_true(model.features, examples)
    with threadpool_limits(1):
        if options.model == "walk":
            search = _search_walk(examples, pins, start, penalty, options, jobs, callback)
        else:
            search = _search_max_antecedent(examples, start, penalty, options, jobs, callback)

        best = search.best
        record = _record(search, labelled, options, credits)
        weights = np.clip(best.weights, -limits.MAGNITUDE, limits.MAGNITUDE).tolist()
        model = replace(model, weights=dict(zip(model.weights, weights, strict=True)), training=record)
        if best.stop_reason == "unbounded":
            notes.append(f"training stopped because {STOP_REASONS['unbounded']}")
        if best.thinned:
            notes.append(f"past {limits.TRACE_WEIGHTS:,} steps the trace keeps only a sample of the weights")
        whole = [each for each in examples if each.corrected is None]
        if whole and not search.stopped and (collapse := collapse_warning(model, whole, options)):
            notes.append(collapse)
    return Fit(model, labelled, options, search, tuple(notes))


def _record(
    search: Search, documents: Sequence[Document], options: TrainingOptions, credits: Iterable[str]
) -> dict[str, Any]:
    """A model that was trained on keeps the documents and the credits of the model that it started from."""
    earlier = options.start_from.training if options.start_from else {}
    known = {each["digest"] for each in earlier.get("documents", ())}
    new = [
        {"name": each.name, "digest": each.text_digest} for each in documents if each.text_digest not in known
    ]
    return {
        "options": options.to_json(),
        "objective": float(search.best.objective),
        "stop_reason": search.stop_reason,
        "credits": list(dict.fromkeys([*earlier.get("credits", ()), *credits])),
        "documents": [*earlier.get("documents", ()), *new],
    }


def _never_true(features: FeatureSet, examples: Sequence[Example]) -> list[str]:
    """A warning for each of a user's features that is always 0, which is most often a slip in its code."""
    own = [each.name for each in features.extras if isinstance(each, Feature)]
    return [
        f"the feature {name!r} is 0 for every pair of these documents, so nothing is learned about it. Words "
        "are in lower case, and type, gender, number and person are numbers"
        for name in own
        if not any(each.pairs.present[features.names.index(name)] for each in examples)
    ]


def _out_of_reach(example: Example) -> str:
    document, mentions = example.document, example.out_of_reach
    listed = first_few([f"“{document.mention_texts[mention]}”" for mention in mentions], 3, 30)
    return (
        f"{document.name}: no weights can link {listed} as you did, because the graph has no such move. "
        "The corrections still hold, but nothing is learned from them"
    )


def _training_documents(
    documents: Document | Iterable[Document], options: TrainingOptions
) -> tuple[tuple[Document, ...], list[str]]:
    given = [documents] if isinstance(documents, Document) else list(documents)
    if not given or not all(isinstance(document, Document) for document in given):
        raise CorewalkError("training needs documents, such as the result of corewalk.load")
    labelled = tuple(document for document in given if document.has_gold)
    unlabelled = name_some([document for document in given if not document.has_gold])
    if not labelled:
        raise CorewalkError(f"{unlabelled}: no gold labels to train on; label the mentions' clusters first")
    if all(np.sum(document.label_numbers >= 0) < 2 for document in labelled):
        raise CorewalkError(
            f"{name_some(labelled)}: only one mention has a gold label, so there is no pair to learn from"
        )
    pairs = sum(count_candidates(document, options.graph) for document in labelled)
    if pairs > limits.TRAINING_PAIRS:
        raise CorewalkError(
            f"these documents have {pairs:,} candidate pairs, past the limit of "
            f"{limits.TRAINING_PAIRS:,} in one training run; train on fewer"
        )
    notes = [f"{unlabelled}: left out of training, for lack of gold labels"] if unlabelled else []
    if labelled[0].is_bare and options.features in ("rich", "encoder"):
        notes.append(f"{name_some(labelled)}: with no text, the {options.features} features are left out")
    return labelled, notes


def name_some(documents: Sequence[Document]) -> str:
    return first_few([document.name for document in documents], 3)


def _features(
    documents: Sequence[Document], options: TrainingOptions, progress: Listener | None
) -> FeatureSet:
    first = documents[0]
    for document in documents:
        if set(document.pair_features or ()) != set(first.pair_features or ()):
            raise CorewalkError(
                f"{document.name} and {first.name} do not have the same pair features, so no single "
                "model fits both; train on them separately"
            )
    chosen = options.features
    if isinstance(chosen, str):
        chosen = feature_set_for(first, chosen, options.encoder).for_graph(options.graph)
    chosen = chosen.for_documents(documents)
    if options.start_from is not None:
        return chosen
    whole = [document for document in documents if options.corrected_in(document) is None]
    return chosen.fit(whole, options.seed, progress)


def checked_pins(documents: Sequence[Document], options: TrainingOptions) -> list[IntArray]:
    """The pinned mentions of each document. Raises if these options cannot train with one of the pins."""
    wanted = options.pins or {}
    names = [document.name for document in documents]
    for name, mentions in wanted.items():
        if name not in names:
            raise unknown_name("document in pins", name, names)
        if not isinstance(mentions, Iterable):
            raise CorewalkError(f"{name}: pins takes a list of mention numbers, not {mentions!r}")
    pins: list[IntArray] = []
    for document in documents:
        by_label: dict[int, int] = {}
        for mention in (require_mention(document, m) for m in wanted.get(document.name, ())):
            label = int(document.label_numbers[mention])
            place = f"{document.name}: mention {mention} ({document.mention_texts[mention]!r})"
            if label < 0:
                raise CorewalkError(f"{place} has no gold label, so it cannot be pinned as a root")
            if by_label.setdefault(label, mention) != mention:
                raise CorewalkError(f"{place} and mention {by_label[label]} share a cluster; pin only one")
            unreachable = (
                options.graph != "full" and gold_in_order(document, options.graph)[label][0] != mention
            )
            if unreachable and options.objective == "log-reward":
                raise CorewalkError(
                    f"{place} is pinned as a root, and is not the first of its cluster. In the "
                    f"{options.graph} graph the earlier mentions cannot reach it, so log-reward is −∞; free "
                    "the pin, or use the reward objective or the full graph"
                )
        pins.append(np.array(list(by_label.values()), dtype=int))
    return pins


def _search_walk(
    examples: Sequence[Example],
    pins: Sequence[IntArray],
    start: FloatArray | None,
    penalty: Penalty,
    options: TrainingOptions,
    jobs: int,
    callback: Callback | None,
) -> Search:
    pairs = [each.pairs for each in examples]
    stages = plan_stages(
        [each.game for each in examples],
        pins,
        graph=options.graph,
        objective=options.objective,
        learn_roots=options.roots == "learned",
        one_stage=options.one_stage,
        penalty=penalty,
    )
    size = len(pairs[0].names) + 1
    starts = [np.zeros(size) if start is None else start]
    if options.restarts > 1:
        # Scale the random starts to give scores of about 1, for any units of features and size of corpus.
        scale = feature_scales(pairs, 0) * np.sqrt(sum(own.size for own in pairs) / size)
        draws = np.random.default_rng(options.seed).normal(size=(options.restarts - 1, size))
        centre = 0 if penalty.centre is None else penalty.centre
        starts.extend(centre + draws * np.append(np.minimum(scale, 1), 1))

    def climb(weights: FloatArray, listener: Callback | None) -> Run:
        return _with_fewer_logits(ascend(stages, weights, options.max_steps, listener))

    runs = run_restarts(climb, starts, jobs, callback)
    # A run that was stopped in an earlier stage has another objective, and cannot be compared.
    comparable = [run for run in runs if run.trace[-1].stage == runs[0].trace[-1].stage]
    return Search(tuple(comparable), stopped=runs[-1].stop_reason == "stopped")


def _with_fewer_logits(run: Run) -> Run:
    assert run.logits is not None
    stride = 1 + len(run.trace) * len(run.logits) // _TRACE_LOGITS
    steps = list(run.trace)
    for number in range(1, len(steps) - 1):
        if number % stride and steps[number].stage == steps[number - 1].stage:
            steps[number] = replace(steps[number], logits=None)
    return replace(run, trace=tuple(steps))


def _search_max_antecedent(
    examples: Sequence[Example],
    start: FloatArray | None,
    penalty: Penalty,
    options: TrainingOptions,
    jobs: int,
    callback: Callback | None,
) -> Search:
    # The exact optimizers import SciPy's solvers, which would slow the start of commands that only resolve.
    from corewalk.core.max_antecedent.search import search

    return search(
        max_antecedent_problem(examples, penalty),
        optimizer=options.optimizer,
        start=start,
        seed=options.seed,
        restarts=options.restarts,
        max_steps=options.max_steps,
        jobs=jobs,
        callback=callback,
    )
