"""Cross-validation: pooled scores, their bootstrap interval, trivial baselines and paired comparison."""

import csv
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from propcache.api import cached_property
from threadpoolctl import threadpool_limits

from corewalk import metrics
from corewalk.core.arrays import FloatArray
from corewalk.core.exceptions import CorewalkError, CorewalkWarning, unknown_name
from corewalk.core.parallel import in_parallel
from corewalk.core.progress import Listener, Progress, StoppedError
from corewalk.core.trace import Callback
from corewalk.formats.files import read_text
from corewalk.formats.stored.reading import check
from corewalk.formats.stored.schemas import StoredEvaluation, StoredFold
from corewalk.models import TrainingOptions
from corewalk.models.options import Decoder, choose, require_jobs, require_whole
from corewalk.models.preparation import options_for
from corewalk.models.training import fit_quietly, name_some
from corewalk.text.document import Document, group_by_label

Folds = int | str | PathLike[str] | Mapping[str, Hashable]

BASELINES: dict[str, Callable[[Document], list[list[int]]]] = {
    "singletons": lambda document: [[mention] for mention in range(len(document.mentions))],
    "same_text": lambda document: group_by_label(text.lower() for text in document.mention_texts),
}
BASELINE_TITLES = {"singletons": "Every mention alone", "same_text": "Same lower-cased text"}

_RESAMPLES = 2_000


@dataclass(frozen=True, eq=False)
class Fold:
    """The documents of one fold, and their counts, each (documents, *metrics.COUNTS_SHAPE).

    `seen` documents were not truly held out: training had a copy, or started from weights fitted to them.
    """

    name: str
    documents: tuple[str, ...]
    digests: tuple[str, ...]
    counts: FloatArray
    baselines: Mapping[str, FloatArray]
    stop_reason: str
    warnings: tuple[str, ...]
    seen: tuple[str, ...] = ()

    @property
    def conll_f1(self) -> float:
        return float(metrics.conll_f1(self.counts.sum(axis=0)))


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The result of `evaluate`. If it was `stopped`, it holds only the folds that had finished."""

    folds: tuple[Fold, ...]
    options: Mapping[str, Any]
    singletons: bool = True
    decode: Decoder = "roots"
    stopped: bool = False

    @cached_property
    def _by_document(self) -> tuple[list[str], FloatArray]:
        """Digests and counts, in an order that the folds do not change."""
        digests = [digest for fold in self.folds for digest in fold.digests]
        order = np.argsort(digests, kind="stable")
        return sorted(digests), np.concatenate([fold.counts for fold in self.folds])[order]

    def counts_of(self, documents: Iterable[Document]) -> dict[Document, FloatArray]:
        """The counts of each of these documents that was scored, and truly held out."""
        counts = {
            digest: own
            for fold in self.folds
            for name, digest, own in zip(fold.documents, fold.digests, fold.counts, strict=True)
            if name not in fold.seen
        }
        return {each: counts[each.digest] for each in documents if each.has_gold and each.digest in counts}

    @cached_property
    def scores(self) -> metrics.Scores:
        """All metrics, with the counts summed over every held-out document."""
        return metrics.scores_from_counts(self._by_document[1].sum(axis=0))

    @property
    def conll_f1(self) -> float:
        return float(self.scores["conll_f1"])

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% percentile interval of the CoNLL F1, from resampling documents."""
        return _central_95(_resampled_f1(self._by_document[1]))

    @cached_property
    def baselines(self) -> dict[str, metrics.Scores]:
        return {
            name: metrics.scores_from_counts(
                np.concatenate([f.baselines[name] for f in self.folds]).sum(axis=0)
            )
            for name in BASELINES
        }

    @property
    def seen(self) -> list[str]:
        """The names of the documents that were scored but not truly held out."""
        return [name for fold in self.folds for name in fold.seen]

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(f"fold {fold.name}: {message}" for fold in self.folds for message in fold.warnings)

    def to_json(self) -> dict[str, Any]:
        """What `corewalk evaluate --json` prints."""
        folds = [
            {
                "fold": f.name,
                "documents": list(f.documents),
                "conll_f1": f.conll_f1,
                "stop_reason": f.stop_reason,
            }
            for f in self.folds
        ]
        found = {"interval": list(self.interval), "folds": folds, "baselines": self.baselines}
        caveats = {"not_held_out": self.seen, "stopped": self.stopped}
        return self.scores | found | {key: value for key, value in caveats.items() if value}

    def stored(self) -> dict[str, Any]:
        """Plain JSON from which `restore` rebuilds this evaluation."""
        return msgspec.to_builtins(self, enc_hook=np.ndarray.tolist)

    @classmethod
    def restore(cls, data: Any) -> "Evaluation":
        try:
            stored = msgspec.convert(data, StoredEvaluation)
            folds = tuple(map(_restored_fold, stored.folds))
        except (msgspec.ValidationError, KeyError, ValueError) as error:
            raise CorewalkError(f"a stored evaluation is damaged ({error}); evaluate again") from error
        return cls(folds, stored.options, stored.singletons, choose("decode", stored.decode), stored.stopped)

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"<Evaluation on {len(self.folds)} folds: CoNLL F1 {self.conll_f1:.4f} ({low:.4f} to {high:.4f})>"
        )


@dataclass(frozen=True)
class Comparison:
    """The second evaluation's CoNLL F1 minus the first's, and the 95% interval of that difference."""

    difference: float
    interval: tuple[float, float]

    @property
    def significant(self) -> bool:
        """Whether the interval excludes 0."""
        return self.interval[0] > 0 or self.interval[1] < 0


def compare(first: Evaluation, second: Evaluation) -> Comparison:
    """Compare two results of `evaluate` on the same documents, by a paired bootstrap.

    Both are scored on the same resamples of the documents. The result has the `difference` in CoNLL F1
    (second minus first), its 95% `interval`, and whether it is `significant`.
    """
    (digests, before), (others, after) = first._by_document, second._by_document
    if digests != others:
        raise CorewalkError("the two runs were scored on different documents; evaluate both on the same ones")
    if first.singletons != second.singletons:
        raise CorewalkError("one run scores singletons and the other does not; use one setting for both")
    return Comparison(second.conll_f1 - first.conll_f1, paired_interval(before, after))


def paired_interval(before: FloatArray, after: FloatArray) -> tuple[float, float]:
    """The 95% interval of a change in CoNLL F1, from each document's counts under two systems."""
    return _central_95(_resampled_f1(after) - _resampled_f1(before))


def evaluate(
    documents: Iterable[Document],
    *,
    folds: Folds = 5,
    jobs: int = 1,
    singletons: bool = True,
    decode: Decoder = "roots",
    progress: Listener | None = None,
    **options: Any,
) -> Evaluation:
    """Cross-validate: for each fold in turn, train on the other folds and score on that fold.

    Args:
        documents: documents with gold labels. Any others are left out, with a warning.
        folds: a number of folds to deal the documents into; or a file with a document's name and its
            fold on each line; or a mapping from names to folds.
        jobs: how many folds run at once; -1 uses every core, or a joblib cluster. The result does
            not depend on it.
        singletons: whether clusters of one mention are scored.
        decode: "roots" or "best-link": how the held-out documents' clusters are read from the model.
        progress: called often with the fraction of the folds that is done. If it raises
            `corewalk.core.progress.StoppedError`, the result holds the folds that had finished.
        options: the options of `train`. Word tables are also learned from the training folds alone.

    >>> import corewalk
    >>> stories = [corewalk.loads(f"[{name}]1 met [a man]2. [{name}]1 left.")[0] for name in ("Ada", "Bo")]
    >>> evaluate(stories, folds=2).baselines["same_text"]["conll_f1"]
    1.0
    """
    require_jobs(jobs)
    labelled = with_gold(documents, "evaluate")
    chosen, decode = options_for(labelled, options), choose("decode", decode)
    names = [document.name for document in labelled]
    for name in set(chosen.pins or ()) - set(names):
        raise unknown_name("document in pins", name, names)
    held_out = assign_folds(labelled, folds)
    done: list[Fold] = []

    def wants_stop(*_: object) -> bool:
        try:
            Progress(progress).report(len(done) / len(held_out))
        except StoppedError:
            return True
        return False

    tasks = [_Task(name, labelled, places, chosen, decode, singletons) for name, places in held_out.items()]
    if jobs == 1:
        while len(done) < len(tasks) and not wants_stop() and (fold := tasks[len(done)].run(wants_stop)):
            done.append(fold)
    else:
        with closing(in_parallel([task.run for task in tasks], jobs, wants_stop)) as finished:
            for fold in finished:
                done.append(fold)
    wants_stop()
    if not done:
        raise CorewalkError("the evaluation was stopped before its first fold had finished")
    evaluation = Evaluation(tuple(done), chosen.to_json(), singletons, decode, len(done) < len(tasks))
    for message in evaluation.warnings:
        warnings.warn(message, CorewalkWarning, stacklevel=2)
    return evaluation


def with_gold(documents: Document | Iterable[Document], purpose: str) -> list[Document]:
    """The documents that have gold labels, with a warning that names the others."""
    given = list(documents) if isinstance(documents, Iterable) else [documents]
    if not given or not all(isinstance(document, Document) for document in given):
        raise CorewalkError(
            f"there are no documents to {purpose}; pass the result of corewalk.load, not a path"
        )
    without = [document for document in given if not document.has_gold]
    listed = name_some(without)
    if len(without) == len(given):
        raise CorewalkError(
            f"{listed}: no gold labels to {purpose} against; label the mentions' clusters first"
        )
    if without:
        warnings.warn(f"{listed}: left out, for lack of gold labels", CorewalkWarning, stacklevel=3)
    return [document for document in given if document.has_gold]


def assign_folds(documents: Sequence[Document], folds: Folds) -> dict[str, list[int]]:
    """The indices of each fold's documents, by the fold's name."""
    if isinstance(folds, str) and folds.lstrip("-").isdecimal():
        folds = int(folds)
    if not isinstance(folds, str | PathLike | Mapping):
        require_whole("folds", folds, 2)
        # Copies of one text share a fold, or a model would be scored on what it was trained on.
        texts = group_by_label(_text_of(document) for document in documents)
        if folds > len(texts):
            raise CorewalkError(
                f"{folds} folds need as many different documents with gold labels, and there are "
                f"{len(texts)}; ask for fewer folds, or give more documents"
            )
        return {str(n): sorted(place for copies in texts[n::folds] for place in copies) for n in range(folds)}

    source = "folds" if isinstance(folds, Mapping) else str(folds)
    table = folds if isinstance(folds, Mapping) else parse_folds(read_text(source), source)
    places: dict[str, list[int]] = {}
    for place, document in enumerate(documents):
        file = Path(document.source)
        listed = [name for name in (document.name, file.name, file.stem) if name in table]
        if not listed:
            raise CorewalkError(
                f"{source}: no fold for the document {document.name!r}; add it, or leave it out"
            )
        places.setdefault(str(table[listed[0]]), []).append(place)
    if len(places) < 2:
        raise CorewalkError(f"{source}: these documents are all in one fold; use two or more folds")
    return dict(sorted(places.items(), key=lambda fold: (len(fold[0]), fold[0])))


def parse_folds(text: str, source: str) -> dict[str, str]:
    """Lines of a document's name and its fold, separated by a tab, comma or spaces. A header is optional."""
    table: dict[str, str] = {}
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip():
            continue
        try:
            cells = line.split("\t") if "\t" in line else next(csv.reader([line]))
        except csv.Error:
            cells = []
        cells = [cell.strip() for cell in (line.rsplit(maxsplit=1) if len(cells) == 1 else cells)]
        if len(cells) != 2 or not all(cells):
            raise CorewalkError(f"{source}: line {number}: give a document's name, a tab, and its fold")
        if table.setdefault(*cells) != cells[1]:
            raise CorewalkError(f"{source}: line {number}: {cells[0]!r} is in two folds; keep one")
    return table


@dataclass(frozen=True)
class _Task:
    """One fold's work, in a form that can be sent to another process."""

    name: str
    documents: Sequence[Document]
    held_out: Sequence[int]
    options: TrainingOptions
    decode: Decoder
    singletons: bool

    def run(self, callback: Callback | None = None) -> Fold | None:
        """Train and score this fold. Returns None if the callback stopped the training."""
        test = [self.documents[place] for place in self.held_out]
        training = [document for place, document in enumerate(self.documents) if place not in self.held_out]
        names = {document.name for document in training}
        pins = {name: pinned for name, pinned in (self.options.pins or {}).items() if name in names}
        fit = fit_quietly(training, replace(self.options, pins=pins or None), callback=callback)
        if fit.search.stopped:
            return None

        def count(cluster: Callable[[Document], list[list[int]]]) -> FloatArray:
            return np.array([metrics.count_groups(each, cluster(each), self.singletons) for each in test])

        # The number of BLAS threads changes the rounding, and so could change the winner of a near tie.
        with threadpool_limits(1):
            counts = count(lambda document: fit.model.resolve(document, self.decode).groups)
        seen = {_text_of(document) for document in training}
        copies = [each.name for each in test if _text_of(each) in seen]
        start = self.options.start_from
        known = [each for each in test if start and start.was_trained_on(each)]
        notes = [f"{name} was also trained on, in a copy" for name in copies]
        if known:
            notes.append(
                f"{name_some(known)}: not held out, as the model that training starts from has seen it"
            )
        return Fold(
            self.name,
            tuple(document.name for document in test),
            tuple(document.digest for document in test),
            counts,
            {name: count(cluster) for name, cluster in BASELINES.items()},
            fit.stop_reason,
            (*fit.warnings, *notes),
            tuple(each.name for each in test if each.name in copies or each in known),
        )


def _text_of(document: Document) -> str:
    return document.digest if document.is_bare else document.text_digest


def _resampled_f1(counts: FloatArray) -> FloatArray:
    """The CoNLL F1 of each resample of the documents. The resamples depend only on their number."""
    size = len(counts)
    draws = np.random.default_rng(0).integers(size, size=(_RESAMPLES, size))
    times = np.array([np.bincount(drawn, minlength=size) for drawn in draws])
    return metrics.conll_f1(np.tensordot(times, counts[:, :3], 1))


def _central_95(values: FloatArray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def _restored_fold(stored: StoredFold) -> Fold:
    def counts(values: Any) -> FloatArray:
        array = np.array(values, dtype=float)
        fits = array.shape == (len(stored.digests), *metrics.COUNTS_SHAPE) and np.all(
            (array >= 0) & (array < 1e18)
        )
        check(fits, "its counts do not fit its documents")
        return array

    arrays: dict[str, Any] = {
        "counts": counts(stored.counts),
        "baselines": {name: counts(stored.baselines[name]) for name in BASELINES},
    }
    return Fold(**msgspec.structs.asdict(stored) | arrays)
