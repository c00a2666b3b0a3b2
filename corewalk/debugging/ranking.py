"""The errors of a corpus, ranked by the pooled CoNLL F1 that fixing each one alone would gain."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from propcache.api import cached_property

from corewalk import metrics
from corewalk.core.pairs import Graph
from corewalk.core.progress import Listener, Progress
from corewalk.debugging.advice import Advice, advise
from corewalk.debugging.blame import Blame
from corewalk.debugging.causes import Cause, causes_of
from corewalk.debugging.changes import Side, places_by_side
from corewalk.debugging.clustering import Clustering, pooled_counts, resolve
from corewalk.debugging.confidence import Bin, Confidence, calibrate
from corewalk.debugging.mending import Kind, Mending, find_mendings
from corewalk.debugging.trials import Case
from corewalk.english.analysis import analyse
from corewalk.evaluation import with_gold
from corewalk.formats.tables import csv_text
from corewalk.models import Model, Resolution
from corewalk.text.document import Document, Span


@dataclass(frozen=True, eq=False)
class Findings:
    """All that is kept of one document: its clusters, and each error with the link at which it arose."""

    clustering: Clustering
    mendings: tuple[tuple[Mending, tuple[int, int]], ...]
    confidence: Confidence | None = None
    trained_on: bool = False
    model: Model | None = None

    @classmethod
    def of_resolution(cls, resolution: Resolution) -> "Findings":
        clustering = Clustering.of_resolution(resolution)
        mendings = _blamed(clustering, Blame(clustering, resolution.walk))
        trained_on = resolution.model.was_trained_on(resolution.document)
        return cls(clustering, mendings, Confidence.of(resolution), trained_on, resolution.model)

    @classmethod
    def of_response(cls, key: Document, clusters: Iterable[Iterable[Span]]) -> "Findings":
        clustering = Clustering.of_response(key, clusters)
        return cls(clustering, _blamed(clustering, Blame(clustering, None)))

    @property
    def document(self) -> Document:
        return self.clustering.document

    @property
    def graph(self) -> Graph:
        return "backward" if self.model is None else self.model.graph

    @cached_property
    def types(self) -> tuple[str, ...]:
        return analyse(self.document).types


@dataclass(frozen=True, eq=False)
class Error:
    """One error.

    Attributes:
        mentions: the mentions that must move to fix the error.
        others: the mentions that they are wrongly joined to, or wrongly separated from.
        link: (source, target), the link that the model wrongly followed or missed.
        cost: the gain in pooled CoNLL F1 from fixing this error alone. It can be negative.
    """

    findings: Findings
    kind: Kind
    mentions: tuple[int, ...]
    others: tuple[int, ...]
    link: tuple[int, int]
    cost: float

    @property
    def document(self) -> Document:
        return self.findings.document

    @property
    def texts(self) -> tuple[str, str]:
        return self.document.mention_texts[self.link[0]], self.document.mention_texts[self.link[1]]

    @property
    def types(self) -> tuple[str, str]:
        return self.findings.types[self.link[0]], self.findings.types[self.link[1]]

    @property
    def confidence(self) -> float | None:
        """The probability of the root that the model gave to the link's source; None for a response."""
        confidence = self.findings.confidence
        return None if confidence is None else float(confidence.probabilities[self.link[0]])

    def to_json(self) -> dict[str, Any]:
        return {
            "document": self.document.name,
            "kind": self.kind,
            "mentions": list(self.mentions),
            "cost": self.cost,
            "link": {"from": self.link[0], "to": self.link[1]},
            "confidence": self.confidence,
        }

    def __repr__(self) -> str:
        source, target = self.texts
        return (
            f"<Error {self.kind} in {self.document.name!r}: {source!r} to {target!r}, cost {self.cost:.5f}>"
        )


@dataclass(frozen=True, eq=False)
class NearMiss:
    """A mention whose root barely beats the runner-up."""

    findings: Findings
    mention: int
    root: int
    probability: float
    runner_up: int
    runner_up_probability: float

    def is_right(self, root: int) -> bool | None:
        """Whether that root is in the mention's gold entity; None where it has no label."""
        gold = self.findings.clustering.gold
        return None if gold[self.mention] < 0 else bool(gold[root] == gold[self.mention])


@dataclass(frozen=True, eq=False, repr=False)
class ErrorReport:
    """What `errors` returns: `conll_f1`, the `errors` and their `causes` (costliest first), and `advice`."""

    findings: tuple[Findings, ...]

    @cached_property
    def scores(self) -> metrics.Scores:
        return metrics.scores_from_counts(pooled_counts(each.clustering for each in self.findings))

    @property
    def conll_f1(self) -> float:
        return float(self.scores["conll_f1"])

    @property
    def trained_on(self) -> list[str]:
        """The names of the scored documents that the model was trained on. They inflate its score."""
        return [each.document.name for each in self.findings if each.trained_on and each.document.has_gold]

    @cached_property
    def errors(self) -> tuple[Error, ...]:
        found = [(each, mending, link) for each in self.findings for mending, link in each.mendings]
        counts = pooled_counts(each.clustering for each in self.findings)[:3]
        changes = np.array([mending.change for _, mending, _ in found]).reshape(-1, *counts.shape)
        costs = metrics.conll_f1(counts + changes) - self.conll_f1
        errors = (
            Error(each, mending.kind, mending.mentions, mending.others, link, cost)
            for (each, mending, link), cost in zip(found, costs.tolist(), strict=True)
        )
        # Rounded, so that equal costs stay in text order whatever their last bits.
        return tuple(sorted(errors, key=lambda error: -round(error.cost, 12)))

    @cached_property
    def by_side(self) -> dict[Side, "ErrorReport"]:
        """Separate reports for the labelled documents that were held out, and for those used in training."""
        scored = [each for each in self.findings if each.document.has_gold]
        sides = places_by_side([each.trained_on for each in scored])
        return {side: ErrorReport(tuple(scored[place] for place in own)) for side, own in sides.items()}

    @cached_property
    def causes(self) -> tuple[Cause, ...]:
        return causes_of(self.errors)

    @property
    def cases(self) -> list[Case]:
        """The labelled documents with their models, for trying other weights. A response has none."""
        scored = (each for each in self.findings if each.document.has_gold)
        return [Case(each.document, each.model, each.trained_on) for each in scored if each.model]

    @cached_property
    def advice(self) -> tuple[Advice, ...]:
        """The best changes of a single weight. The search takes seconds, and runs on first use."""
        return advise(self.cases) if self.errors else ()

    def select(
        self,
        *,
        kinds: Collection[str] = (),
        source_types: Collection[str] = (),
        target_types: Collection[str] = (),
        documents: Collection[str] = (),
        confidence: tuple[float, float] = (0, 1),
    ) -> list[Error]:
        """The errors that pass every filter. An empty filter passes all."""
        low, high = confidence
        return [
            error
            for error in self.errors
            if (not kinds or error.kind in kinds)
            and (not documents or error.document.name in documents)
            and (not source_types or error.types[0] in source_types)
            and (not target_types or error.types[1] in target_types)
            and (error.confidence is None or low <= min(error.confidence, 1) <= high)
        ]

    @cached_property
    def near_misses(self) -> tuple[NearMiss, ...]:
        """The mentions whose root barely beats the runner-up, the closest first."""
        misses = [
            NearMiss(
                each,
                mention,
                int(each.clustering.clusters[mention]),
                float(each.confidence.probabilities[mention]),
                int(each.confidence.runners_up[mention]),
                float(each.confidence.runner_up_probabilities[mention]),
            )
            for each in self.findings
            if each.confidence is not None
            for mention in each.confidence.near_misses().tolist()
        ]
        return tuple(sorted(misses, key=lambda miss: -miss.runner_up_probability / miss.probability))

    @cached_property
    def calibration(self) -> tuple[Bin, ...]:
        """How often a root with probability p is in the right entity.

        A mention that is its own root is in its own entity whatever the model does, so it is left out.
        """
        samples = []
        for each in self.findings:
            if each.confidence is not None:
                gold, roots = each.clustering.gold, each.clustering.clusters
                judged = (gold >= 0) & (gold[roots] >= 0) & (roots != np.arange(len(roots)))
                samples.append(
                    (each.confidence.probabilities[judged], each.clustering.rooted_rightly[judged])
                )
        return calibrate(samples)

    def to_json(self, advice: bool = True) -> dict[str, Any]:
        """What `corewalk errors --json` prints. Without `advice`, no search is made for any."""
        errors = [error.to_json() for error in self.errors]
        return {
            "conll_f1": self.conll_f1,
            "errors": errors,
            "trained_on": self.trained_on,
            **{f"conll_f1_{side}": report.conll_f1 for side, report in self.by_side.items() if self.cases},
            "causes": [cause.to_json() for cause in self.causes],
            "advice": [each.to_json() for each in self.advice] if advice else [],
        }

    def to_csv(self, errors: Iterable[Error] | None = None) -> str:
        """CSV with a row for each of the `errors` (by default, all). It is safe to open in a spreadsheet."""
        ends = [f"{end}{column}" for column in ("", "_text", "_type") for end in ("from", "to")]
        return csv_text(
            ["document", "kind", "cost", "confidence", *ends, "mentions", "mention_texts", "trained_on"],
            (
                [
                    *(error.document.name, error.kind, error.cost, error.confidence),
                    *(*error.link, *error.texts, *error.types),
                    " ".join(map(str, error.mentions)),
                    " | ".join(error.document.mention_texts[mention] for mention in error.mentions),
                    "yes" if error.findings.trained_on else "no",
                ]
                for error in (self.errors if errors is None else errors)
            ),
        )

    def __repr__(self) -> str:
        flattered = f", trained on {len(self.trained_on)}" if self.trained_on else ""
        return (
            f"<ErrorReport: {len(self.errors)} errors in {len(self.findings)} documents{flattered}, "
            f"CoNLL F1 {self.conll_f1:.4f}>"
        )


def errors(
    documents: Document | Iterable[Document], model: Model | None = None, *, progress: Listener | None = None
) -> ErrorReport:
    """List every error that a model makes on these documents, the costliest first.

    Args:
        documents: documents with gold labels. Any others are left out, with a warning.
        model: the model to test. By default, the one that the command line would choose.
        progress: called with the fraction of the documents that is done, from 0 to 1.

    >>> import corewalk
    >>> story = corewalk.loads("[Ada]1 met [Bo]2. [She]1 left.")
    >>> report = errors(story, corewalk.load_model("basic").with_weights(stop=50))
    >>> [(error.kind, error.mentions) for error in report.errors]
    [('split', (2,))]
    """
    return survey(with_gold(documents, "find errors"), lambda document: model, progress)


def survey(
    documents: Sequence[Document],
    model_for: Callable[[Document], Model | None],
    progress: Listener | None = None,
) -> ErrorReport:
    """Like `errors`, with a model for each document. An unlabelled document gets roots and near misses."""
    findings = []
    for document in documents:
        findings.append(Findings.of_resolution(resolve(document, model_for(document))))
        Progress(progress).report(len(findings) / len(documents))
    return ErrorReport(tuple(findings))


def _blamed(clustering: Clustering, blame: Blame) -> tuple[tuple[Mending, tuple[int, int]], ...]:
    return tuple((each, blame.link(each)) for each in find_mendings(clustering.gold, clustering.predicted))
