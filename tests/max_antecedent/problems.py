"""Problems for the tests: the reference ones, random ones, and the model written out naively."""

import json

import numpy as np

from corewalk.core.max_antecedent.likelihood import Problem
from corewalk.core.penalty import Penalty
from tests.support import REFERENCE, pairs_from_matrices

NAMES = ["one-peak", "three-peaks", "ridge", "three-weights", "indicators"]


def build(documents, l2):
    """From (features of shape (F, n, n), labels) for each document."""
    pairs = [
        pairs_from_matrices({f"f{k}": f for k, f in enumerate(features)}, len(labels), "backward")
        for features, labels in documents
    ]
    return Problem.build(pairs, [np.array(labels) for _, labels in documents], Penalty(l2))


def reference(name, l2=None):
    """The problem, the expected values, and the weights at which they hold."""
    given = json.loads((REFERENCE / "max-antecedent" / f"{name}.json").read_text())
    expected = json.loads((REFERENCE / "max-antecedent" / f"{name}.expected.json").read_text())
    features = np.array(list(given["pair_features"].values()), dtype=float)
    problem = build([(features, given["labels"])], expected["l2"] if l2 is None else l2)
    return problem, expected, np.array(list(expected["weights"].values()))


def random_documents(rng, kind, features, mentions=7):
    """One or two documents, in which some mentions may lack a label."""
    documents = []
    for _ in range(rng.integers(1, 3)):
        size = int(rng.integers(3, mentions + 1))
        labels = np.where(rng.random(size) < 0.1, -1, rng.integers(0, 3, size))
        if kind == "continuous":
            values = rng.standard_normal((features, size, size))
        else:
            values = (rng.random((features, size, size)) < 0.35).astype(float)
            if rng.random() < 0.5:
                values[0] = 1
        documents.append((values, labels))
    return documents


def naive_antecedents(documents, weights):
    """j(i,y) by eq. 2, as {(document, i, y): j}."""
    chosen = {}
    for number, (features, labels) in enumerate(documents):
        scores = np.tensordot(weights, features, 1)
        for i in np.flatnonzero(np.asarray(labels) >= 0):
            for label in set(labels[:i]) - {-1}:
                members = [j for j in range(i) if labels[j] == label]
                chosen[number, i, label] = members[np.argmax(scores[i, members].round(13))]
    return chosen


def naive_objective(documents, weights, l2):
    """L by eqs. 4 to 6."""
    value, totals = -l2 / 2 * weights @ weights, {}
    for (number, i, label), j in naive_antecedents(documents, weights).items():
        features, labels = documents[number]
        score = weights @ features[:, i, j]
        totals[number, i] = np.logaddexp(totals.get((number, i), 0), score)
        value += score * (labels[i] == label)
    return value - sum(totals.values())
