"""Solutions to Lab 2. Each function goes in the place of the notebook's function of that name."""

import numpy as np

import corewalk


def best_antecedents(s, labels):
    best = [{} for _ in labels]
    for i, winners in enumerate(best):
        for j in range(i):
            if labels[j] not in winners or s[i, j] > s[i, winners[labels[j]]]:
                winners[labels[j]] = j
    return best


def log_likelihood(s, labels):
    total = 0.0
    for i, winners in enumerate(best_antecedents(s, labels)):
        if labels[i] in winners:
            total += s[i, winners[labels[i]]]
        total -= np.log(1 + sum(np.exp(s[i, j]) for j in winners.values()))
    return total


def gradient(f, w, labels):
    s, total = f @ w, np.zeros(len(w))
    for i, winners in enumerate(best_antecedents(s, labels)):
        if labels[i] in winners:
            total += f[i, winners[labels[i]]]
        Z = 1 + sum(np.exp(s[i, j]) for j in winners.values())
        for j in winners.values():
            total -= np.exp(s[i, j]) / Z * f[i, j]
    return total


def alpha_star(f, w, d, labels, best):
    nearest = np.inf
    for i in range(len(labels)):
        for k in range(i):
            delta = f[i, k] - f[i, best[i][labels[k]]]
            if d @ delta > 1e-9:
                nearest = min(nearest, -(w @ delta) / (d @ delta))
    return nearest


@corewalk.feature
def my_feature(i, j):
    """A phrase with "the" refers to a name, as "the airline" does to "Skylark Air"."""
    return i.first_word == "the" and j.is_name


# Answers to the questions marked "Think":
#
# - Doubling the weights doubles every score and changes no winner. So the regions are cones, and they all
#   meet at w = 0, where the boundaries are closest together.
# - The objective is concave within a region, and along the line it may peak before the boundary. The
#   optimizer goes to the nearer of that peak and α*.
