"""MUC, B³, CEAFm, CEAFe, BLANC and LEA, as the reference CoNLL scorer computes them.

Pradhan et al. (2014) define the first five, also for a response whose mentions differ from the key's.
Moosavi and Strube (2016) define LEA. All six are functions of one table: how many mentions each key cluster
shares with each response cluster. Numerators and denominators are summed over documents before dividing.
"""

from __future__ import annotations

import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from scipy import sparse

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError, CorewalkWarning
from corewalk.formats.conll import header_for, names_in
from corewalk.text.document import Document, Span, group_by_label, group_numbers

if TYPE_CHECKING:
    from corewalk.models import Resolution

TITLES = {"muc": "MUC", "bcub": "B³", "ceafm": "CEAFm", "ceafe": "CEAFe", "blanc": "BLANC", "lea": "LEA"}

# Counts have one row for each of these, and four columns: recall's numerator and denominator,
# then precision's. The three that make up the CoNLL F1 come first.
_ROWS = ("muc", "bcub", "ceafe", "ceafm", "lea", "links", "non-links")
COUNTS_SHAPE = (len(_ROWS), 4)

# Up to this many cells, a dense assignment is quicker than a sparse linear programme.
_DENSE_CELLS = 1_000_000

Scores = dict[str, Any]
Response: TypeAlias = "Document | Resolution"


@dataclass(frozen=True, eq=False)
class Overlaps:
    """The sparse contingency table: key cluster `keys[k]` shares `shared[k]` with `responses[k]`."""

    key_sizes: FloatArray
    response_sizes: FloatArray
    keys: IntArray
    responses: IntArray
    shared: FloatArray

    @classmethod
    def of(cls, key: IntArray, response: IntArray, singletons: bool = True) -> Overlaps:
        """Build from each mention's cluster number in key and response, or -1 if that side lacks it."""
        key, key_sizes = _renumber(key, singletons)
        response, response_sizes = _renumber(response, singletons)
        both, width = (key >= 0) & (response >= 0), max(len(response_sizes), 1)
        cells, shared = np.unique(key[both] * width + response[both], return_counts=True)
        return cls(key_sizes, response_sizes, cells // width, cells % width, shared.astype(float))

    def conll_counts(self) -> FloatArray:
        """The rows of MUC, B³ and CEAFe."""
        keys, responses, shared = self.key_sizes, self.response_sizes, self.shared
        in_key, in_response = keys[self.keys], responses[self.responses]
        kept_links, squares = (shared - 1).sum(), shared**2
        aligned = best_alignment(self.keys, self.responses, 2 * shared / (in_key + in_response))
        return np.array(
            [
                [kept_links, (keys - 1).sum(), kept_links, (responses - 1).sum()],
                [(squares / in_key).sum(), keys.sum(), (squares / in_response).sum(), responses.sum()],
                [aligned, len(keys), aligned, len(responses)],
            ]
        )

    def counts(self) -> FloatArray:
        """The rows of all metrics."""
        keys, responses, shared = self.key_sizes, self.response_sizes, self.shared
        in_key, in_response = keys[self.keys], responses[self.responses]
        aligned = best_alignment(self.keys, self.responses, shared)

        # LEA gives a singleton one link, to itself, which only another singleton reproduces.
        found = _pairs(shared) + ((in_key == 1) & (in_response == 1))
        by_key, by_response = (
            (sizes * found / np.maximum(_pairs(sizes), 1)).sum() for sizes in (in_key, in_response)
        )

        links, key_links, response_links = (_pairs(sizes).sum() for sizes in (shared, keys, responses))
        joined = sum(_pairs(np.bincount(side, shared)).sum() for side in (self.keys, self.responses))
        apart = _pairs(shared.sum()) - joined + links
        return np.array(
            [
                *self.conll_counts(),
                [aligned, keys.sum(), aligned, responses.sum()],
                [by_key, keys.sum(), by_response, responses.sum()],
                [links, key_links, links, response_links],
                [apart, _pairs(keys.sum()) - key_links, apart, _pairs(responses.sum()) - response_links],
            ]
        )


def best_alignment(rows: IntArray, columns: IntArray, similarity: FloatArray) -> float:
    """The greatest total similarity of cells that share no row and no column."""
    if not len(rows):
        return 0.0
    alone = (np.bincount(rows)[rows] == 1) & (np.bincount(columns)[columns] == 1)
    certain = float(similarity[alone].sum())
    if alone.all():
        return certain
    # Imported here, so that commands which score nothing start sooner.
    from scipy import optimize

    rows, columns = (_renumber(side[~alone], singletons=True)[0] for side in (rows, columns))
    similarity, height, width = similarity[~alone], int(rows.max()) + 1, int(columns.max()) + 1
    if height * width <= _DENSE_CELLS:
        table = np.zeros((height, width))
        table[rows, columns] = similarity
        return certain + float(table[optimize.linear_sum_assignment(table, maximize=True)].sum())
    cells = np.tile(np.arange(len(rows)), 2)
    uses = sparse.csr_array((np.ones(len(cells)), (np.concatenate([rows, height + columns]), cells)))
    # The vertices of a bipartite matching polytope are integral, and the simplex method ends at one.
    chosen = optimize.linprog(-similarity, A_ub=uses, b_ub=np.ones(height + width), method="highs-ds").x
    return certain + float(similarity[chosen > 0.5].sum())


def conll_f1(counts: FloatArray) -> FloatArray:
    """The mean F1 of MUC, B³ and CEAFe, for counts of shape (..., rows, 4)."""
    return _recall_precision_f1(counts[..., :3, :])[..., 2].mean(axis=-1)


def scores_from_counts(counts: FloatArray) -> Scores:
    """Recall, precision and F1 of each metric, and `conll_f1`: what `corewalk score --json` prints."""
    values = dict(zip(_ROWS, _recall_precision_f1(counts), strict=True))
    # BLANC averages over links and non-links, but only over the kinds that the key has.
    kinds = [values[kind] for kind in ("links", "non-links") if counts[_ROWS.index(kind), 1]]
    values["blanc"] = np.mean(kinds, axis=0) if kinds else np.zeros(3)
    scores: Scores = {
        name: dict(zip(("recall", "precision", "f1"), values[name].tolist(), strict=True)) for name in TITLES
    }
    return scores | {"conll_f1": float(conll_f1(counts))}


def count_groups(document: Document, groups: Iterable[Sequence[int]], singletons: bool = True) -> FloatArray:
    """The counts for a response whose clusters are lists of the document's mention numbers."""
    key = document.label_numbers
    response = np.where(key >= 0, group_numbers(groups, len(key)), -1)
    return Overlaps.of(key, response, singletons).counts()


def score_groups(document: Document, groups: Iterable[Sequence[int]]) -> Scores:
    """The scores for a response whose clusters are lists of the document's mention numbers."""
    return scores_from_counts(count_groups(document, groups))


def conll_counts_of_roots(key: IntArray, roots: IntArray) -> FloatArray:
    """The counts of MUC, B³ and CEAFe alone, given each mention's label number and its root."""
    return Overlaps.of(key, np.where(key >= 0, roots, -1)).conll_counts()


def conll_scores(document: Document, roots: IntArray) -> dict[str, float]:
    """Only `conll_f1` and the F1 of its three metrics, given each mention's root."""
    f1 = _recall_precision_f1(conll_counts_of_roots(document.label_numbers, roots))[:, 2]
    return dict(zip(_ROWS, f1.tolist(), strict=False)) | {"conll_f1": float(f1.mean())}


def align(key: Document, clusters: Iterable[Iterable[Span]]) -> tuple[list[Span], IntArray, IntArray]:
    """All mentions of either side, the key's first, with their cluster number on each side or -1.

    A mention that the key has but does not label is -1 on both sides, so it counts for nothing.
    """
    cluster_of: dict[Span, int] = {}
    for number, cluster in enumerate(clusters):
        for first, last in cluster:
            cluster_of.setdefault((first, last), number)
    spans = [*key.mentions, *sorted(cluster_of.keys() - set(key.mentions))]
    gold = np.concatenate([key.label_numbers, np.full(len(spans) - len(key.mentions), -1)])
    response = np.array([cluster_of.get(span, -1) for span in spans], dtype=np.int64)
    response[np.flatnonzero(key.label_numbers < 0)] = -1
    return spans, gold, response


def response_clusters(response: Response | None) -> Sequence[Sequence[Span]]:
    """A response's predicted clusters if it has any, and otherwise its labelled clusters."""
    if isinstance(response, Document) and response.predicted_labels is not None:
        return response.spans_of(group_by_label(response.predicted_labels))
    return [] if response is None else response.clusters or []


def pair_documents(
    key: Document | Iterable[Document], response: Response | Iterable[Response], warn: Callable[[str], None]
) -> list[tuple[Document, Response | None]]:
    """Pair each key document with the response of the same name. One key and one response always pair up."""
    keys, responses = _listed(key, "key"), _listed(response, "response")
    if not all(isinstance(document, Document) for document in keys):
        raise CorewalkError("the key must be documents with gold clusters: give the key first")
    if not any(document.has_gold for document in keys):
        place = keys[0].source or keys[0].name if keys else "the key"
        raise CorewalkError(f"{place}: no gold clusters to score against; give a key with labelled mentions")
    if len(keys) == len(responses) == 1:
        pairs: list[tuple[Document, Response | None]] = [(keys[0], responses[0])]
    else:
        waiting: dict[str, deque[Response]] = defaultdict(deque)
        names = {_plain_name(document.name): document.name for document in keys}
        names |= {document.name: document.name for document in keys}
        for each in responses:
            name = _document(each).name
            waiting[names.get(name, names.get(_plain_name(name), name))].append(each)
        pairs = [(one, waiting[one.name].popleft() if waiting[one.name] else None) for one in keys]
        for name in (name for name, left in waiting.items() if left):
            warn(f"{name}: this document is not in the key, so it is left out")
    for document, answer in pairs:
        if answer is None:
            warn(f"{document.name}: this document is not in the response, so it scores as empty")
        elif _document(answer).tokens != document.tokens:
            warn(f"{document.name}: the tokens of key and response differ; mentions are matched by position")
        if answer is not None and document.has_gold and not response_clusters(answer):
            warn(f"{document.name}: the response has no clusters, so it scores as empty")
    return pairs


def score(
    key: Document | Iterable[Document], response: Response | Iterable[Response], *, singletons: bool = True
) -> Scores:
    """Score a system's clusters against the gold clusters.

    Args:
        key: one or several documents with gold clusters.
        response: resolutions or documents, paired with the key's documents by name if there are several.
            A document is scored on its predicted clusters if it has any, and otherwise on its labels.
        singletons: if False, clusters of one mention are dropped from both sides.

    Returns:
        `conll_f1`, and the `recall`, `precision` and `f1` of `muc`, `bcub`, `ceafm`, `ceafe`, `blanc`, `lea`.

    >>> key = Document.from_tokens(["a", "b", "c"], clusters=[[(0, 0), (1, 1), (2, 2)]])
    >>> response = Document.from_tokens(["a", "b", "c"], clusters=[[(0, 0), (1, 1)], [(2, 2)]])
    >>> score(key, response)["muc"]["recall"]
    0.5
    """
    total = np.zeros(COUNTS_SHAPE)
    warn = partial(warnings.warn, category=CorewalkWarning, stacklevel=3)
    for document, answer in pair_documents(key, response, warn):
        _, gold, predicted = align(document, response_clusters(answer))
        total += Overlaps.of(gold, predicted, singletons).counts()
    return scores_from_counts(total)


def _plain_name(name: str) -> str:
    """The name as CoNLL gives it. JSON lines may call a first part "NAME_0" or "(NAME); part 000"."""
    return names_in(header_for(name))[1]


def _renumber(numbers: IntArray, singletons: bool) -> tuple[IntArray, FloatArray]:
    """Cluster numbers without gaps, and the size of each cluster."""
    sizes = np.bincount(numbers + 1, minlength=1)
    kept = sizes >= (1 if singletons else 2)
    kept[0] = False
    return np.where(kept, np.cumsum(kept) - 1, -1)[numbers + 1], sizes[kept].astype(float)


def _pairs(sizes: Any) -> Any:
    return sizes * (sizes - 1) / 2


def _ratio(above: FloatArray, below: FloatArray) -> FloatArray:
    return np.divide(above, below, out=np.zeros(above.shape), where=below > 0)


def _recall_precision_f1(counts: FloatArray) -> FloatArray:
    recall, precision = _ratio(counts[..., 0], counts[..., 1]), _ratio(counts[..., 2], counts[..., 3])
    return np.stack([recall, precision, _ratio(2 * recall * precision, recall + precision)], axis=-1)


def _document(response: Response) -> Document:
    return response if isinstance(response, Document) else response.document


def _listed(given: Any, role: str) -> list[Any]:
    items = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(getattr(item, "document", item), Document) for item in items):
        raise CorewalkError(f"the {role} must be documents or resolutions: read a file with corewalk.load")
    return items
