"""Where the tests find their files."""

from pathlib import Path

import pytest

import corewalk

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
