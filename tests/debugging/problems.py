"""Small documents for the debugger's tests, and their walks computed the plain way."""

import numpy as np

from corewalk.features.feature_set import FeatureSet
from corewalk.models import Model
from corewalk.text.document import Document

VARIANTS = [
    ("walk", "backward"),
    ("walk", "names-first"),
    ("walk", "full"),
    ("max-antecedent", "backward"),
    ("max-antecedent", "names-first"),
]


def pair_document(features, labels=None, name="pairs", names=()):
    size = len(next(iter(features.values())))
    return Document(
        name,
        (tuple(f"m{mention}" for mention in range(size)),),
        tuple((mention, mention) for mention in range(size)),
        None if labels is None else tuple(None if label is None else str(label) for label in labels),
        pair_features={feature: np.array(matrix, dtype=float) for feature, matrix in features.items()},
        attributes={"is_name": tuple("yes" if m in names else "no" for m in range(size))} if names else {},
    )


def model_of(document, kind="walk", graph="backward", **weights):
    return Model.zeros(kind, FeatureSet.given(document.pair_features), graph).with_weights(weights)


def random_problem(seed, kind="walk", graph="backward", size=6, features=3):
    generator = np.random.default_rng(seed)
    shape = (features, size, size)
    values = generator.normal(size=shape) * (generator.random(shape) < 0.7)
    names = {1, 2, *range(7, size, 3)} if graph == "names-first" else ()
    document = pair_document(
        dict(zip("abcdefgh", values, strict=False)), generator.integers(3, size=size), str(seed), names
    )
    model = model_of(document, kind, graph)
    return document, model.with_weights({name: 1.5 * generator.normal() for name in model.weights})


def allowed_moves(document, graph):
    places = np.arange(len(document.mentions))
    if graph == "names-first":
        places += len(places) * (np.array(document.attributes["is_name"]) == "no")
    return places != places[:, None] if graph == "full" else places < places[:, None]


def plain_walk(document, model):
    """Q, q₀ and P, straight from the equations."""
    size = len(document.mentions)
    scores = sum(model.weights[name] * matrix for name, matrix in document.pair_features.items())
    moves = np.exp(scores) * allowed_moves(document, model.graph)
    totals = np.exp(model.stop) + moves.sum(axis=1)
    moves, stops = moves / totals[:, None], np.exp(model.stop) / totals
    return moves, stops, np.linalg.inv(np.eye(size) - moves) * stops
