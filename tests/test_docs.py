"""The examples in the docs and in the docstrings run, and the docs' links lead somewhere."""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, SAMPLES

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "corewalk").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


def examples(page, language):
    blocks = re.findall(r"(<!-- not run -->\n)?^```(\w+)\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)
    return "\n".join(code for skipped, kind, code in blocks if kind == language and not skipped)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if examples(p, "sh") or examples(p, "python")], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "sample_docs")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    commands = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
    for language, command in commands.items():
        done = subprocess.run(
            [*command, examples(page, language)],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("module", MODULES)
def test_docstring_examples(module):
    outcome = doctest.testmod(importlib.import_module(module))
    assert outcome.attempted
    assert not outcome.failed


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
