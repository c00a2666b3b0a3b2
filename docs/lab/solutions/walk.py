"""Solutions to Lab 1. Each function goes in the place of the notebook's function of that name."""

import numpy as np

import corewalk


def transitions(f, w, stop):
    n = len(f)
    Q, q0 = np.zeros((n, n)), np.zeros(n)
    for i in range(n):
        moves = np.exp(f[i, :i] @ w)
        Z = np.exp(stop) + moves.sum()
        Q[i, :i], q0[i] = moves / Z, np.exp(stop) / Z
    return Q, q0


def root_probabilities(Q, q0):
    P = np.diag(q0)
    for i in range(len(q0)):
        for j in range(i):
            P[i, j] = sum(Q[i, k] * P[k, j] for k in range(i))
    return P


def reward(P, rho, labels):
    n = len(labels)
    return sum(rho[j] * P[i, j] for i in range(n) for j in range(n) if labels[j] == labels[i])


@corewalk.feature
def my_feature(i, j):
    """A phrase with "the" refers to a name, as "the airline" does to "Skylark Air"."""
    return i.first_word == "the" and j.is_name


# Answers to the questions marked "Think":
#
# - The first mention has nowhere to go, so q0[0] is 1.
# - The last "she" can also reach "Ada Quill" through "She", and seldom through a mention of the ferry.
# - A walker only moves backward, so no earlier member can reach a later root, whatever the weights. The
#   note's full graph allows forward moves for that reason.
# - The reward only approaches 5, because a softmax never gives exactly 1. The weights grow without end.
