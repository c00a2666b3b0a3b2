"""Where the tests find their files."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "reference"
CASES = ROOT / "tests" / "cases"
SAMPLES = ROOT / "sample_docs"
DATA = ROOT.parent / "shared" / "data"
LITBANK = DATA / "litbank" / "documents"

needs_corpora = pytest.mark.skipif(
    not DATA.is_dir(), reason="LitBank, GUM and the scorer's cases are not in ../shared/data"
)
