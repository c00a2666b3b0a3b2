"""Each equation of the two notes in its plain form, to be read beside the paper.

The notes are Jason Rennie's *Learning How to Cluster* (August 2004) and *Learning Parameters for a
Max-antecedent Co-reference Resolution Model* (December 2004). The rest of `core` computes the same
values quickly and without overflow, and the tests hold it to these.

With n mentions and k features, `f` is (n, n, k) and `w` is (k,). `labels` is (n,): each mention's
gold cluster.
"""

import numpy as np

from corewalk.core.arrays import BoolArray, FloatArray, IntArray
from corewalk.core.pairs import Graph

# Far more than rounding error, and far less than any real difference of scores.
HAIR = 1e-9


def scores(f: FloatArray, w: FloatArray) -> FloatArray:
    """s(i,j) = w·f(i,j) (August, eq. 7; December, eq. 1)."""
    return f @ w


def ranks(is_name: BoolArray) -> IntArray:
    """Each mention's place in the names-first order. With no names, it is the backward graph's."""
    names, others = np.cumsum(is_name), np.cumsum(~is_name)
    return np.where(is_name, names - 1, is_name.sum() + others - 1)


def transitions(
    s: FloatArray, stop: float, graph: Graph, is_name: BoolArray | None = None
) -> tuple[FloatArray, FloatArray]:
    """Q and q₀: a softmax over each mention's moves and its stop (August, eqs. 5 and 6)."""
    i, j = np.indices(s.shape)
    if graph == "names-first" and is_name is not None:
        i, j = ranks(is_name)[i], ranks(is_name)[j]
    moves = np.exp(s) * (j != i if graph == "full" else j < i)
    Z = np.exp(stop) + moves.sum(axis=1)
    return moves / Z[:, None], np.exp(stop) / Z


def root_probabilities(Q: FloatArray, q0: FloatArray) -> FloatArray:
    """P = (I − Q)⁻¹ diag(q₀), where P[i,j] is the chance that a walk from i stops at j (eqs. 1 to 3)."""
    return np.linalg.inv(np.eye(len(q0)) - Q) @ np.diag(q0)


def root_probabilities_backward(Q: FloatArray, q0: FloatArray) -> FloatArray:
    """P in the backward graph, each row from the rows above it alone (eq. 9)."""
    P = np.diag(q0)
    for i in range(len(q0)):
        P[i] += Q[i, :i] @ P[:i]
    return P


def roots(P: FloatArray) -> IntArray:
    """root(i) = argmax_j P[i,j] (August, §5)."""
    return P.argmax(axis=1)


def root_shares(logits: FloatArray, labels: IntArray) -> FloatArray:
    """ρ: within each gold cluster, the softmax of its members' logits (eq. 8)."""
    same_cluster = labels[:, None] == labels
    return np.exp(logits) / (same_cluster @ np.exp(logits))


def rewards(P: FloatArray, rho: FloatArray, labels: IntArray) -> FloatArray:
    """reward_i = Σ_j ρ_j P[i,j] over i's gold cluster.

    Their sum is `reward` (eqs. 4 and 8), and the sum of their logarithms is `log-reward` (eq. 11).
    """
    same_cluster = labels[:, None] == labels
    return (P * same_cluster) @ rho


def antecedent_chances(Q: FloatArray, q0: FloatArray, labels: IntArray) -> FloatArray:
    """Each mention's chance of moving within its gold cluster or, if it cannot, of stopping.

    The sum of their logarithms is the objective `antecedent`, which is not in the notes.
    """
    within = (Q * (labels[:, None] == labels)).sum(axis=1)
    return np.where(within > 0, within, q0)


def penalty(w: FloatArray, l2: float, w0: FloatArray | float = 0) -> float:
    """(l2/2)·‖w − w₀‖², which training takes off every objective. The notes have none."""
    return float(l2 / 2 * (w - w0) @ (w - w0))


def best_antecedents(s: FloatArray, labels: IntArray) -> list[dict[int, int]]:
    """j(i,y): for each mention, the best-scoring member of each earlier cluster (December, eqs. 2, 3)."""
    return [
        {y: max((j for j in range(i) if labels[j] == y), key=lambda j: s[i, j]) for y in labels[:i].tolist()}
        for i in range(len(labels))
    ]


def local_log_likelihood(s: FloatArray, labels: IntArray, antecedents: list[dict[int, int]]) -> float:
    """The log-likelihood with each j(i,y) held fixed (eqs. 7 to 9). A new cluster scores 0."""
    total = 0.0
    for i, best in enumerate(antecedents):
        Z = 1 + sum(np.exp(s[i, j]) for j in best.values())
        total += (s[i, best[labels[i]]] if labels[i] in best else 0) - np.log(Z)
    return float(total)


def log_likelihood(s: FloatArray, labels: IntArray) -> float:
    """L, with every cluster scored by its best member (eqs. 4 and 6)."""
    return local_log_likelihood(s, labels, best_antecedents(s, labels))


def log_likelihood_gradient(f: FloatArray, w: FloatArray, labels: IntArray) -> FloatArray:
    """Within a region: the features of the gold links, less their expected value (eq. 5)."""
    s, total = scores(f, w), np.zeros(len(w))
    for i, best in enumerate(best_antecedents(s, labels)):
        Z = 1 + sum(np.exp(s[i, j]) for j in best.values())
        for y, j in best.items():
            total += ((y == labels[i]) - np.exp(s[i, j]) / Z) * f[i, j]
    return total


def alpha_star(
    f: FloatArray, w: FloatArray, d: FloatArray, labels: IntArray, best: list[dict[int, int]] | None = None
) -> float:
    """α*: how far w + αd goes before some candidate k overtakes a j(i,y) (eqs. 10 to 14).

    On a boundary the scores tie, so w does not tell the j(i,y). They are then `best`, or else those that
    win a hair further along d. Along a ridge d·Δf is 0 but for rounding, which must not count as a gain.
    """
    best = best or best_antecedents(scores(f, w + HAIR * d / (np.linalg.norm(d) or 1)), labels)
    deltas = [f[i, k] - f[i, best[i][labels[k]]] for i in range(len(labels)) for k in range(i)]
    reaches = [-(w @ delta) / (d @ delta) for delta in deltas if d @ delta > HAIR]
    return float(max(0, min(reaches, default=np.inf)))
