"""Where the tests find their files, and how they make documents and pairs."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import corewalk
from corewalk.core.pairs import PairFeatures, all_candidates

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "reference"
CASES = ROOT / "tests" / "cases"
SAMPLES = ROOT / "sample_docs"
DATA = ROOT.parent / "shared" / "data"
LITBANK = DATA / "litbank" / "documents"

needs_corpora = pytest.mark.skipif(
    not DATA.is_dir(), reason="LitBank, GUM and the scorer's cases are not in ../shared/data"
)

STORED = ROOT / "tests" / "stored"
HOSTILE = ["<img src=x onerror=alert(1)>", "$x$", "![](u)", "=1+1", "%{x}"]


def sample(name):
    return corewalk.load(SAMPLES / f"{name}.txt")[0]


def reference(name):
    """A pair-feature document, such as "walk/bush"."""
    return corewalk.load(REFERENCE / f"{name}.json")[0]


def pairs_from_matrices(matrices, size, graph, order=None):
    """Every pair of the graph, from one (size, size) matrix for each feature."""
    starts, targets = all_candidates(size, graph, order)
    sources = np.repeat(np.arange(size), np.diff(starts))
    values = np.zeros((len(targets), len(matrices)))
    for column, matrix in enumerate(matrices.values()):
        values[:, column] = np.asarray(matrix, dtype=float).reshape(size, size)[sources, targets]
    return PairFeatures(tuple(matrices), starts, targets, sparse.csr_array(values), order=order)
