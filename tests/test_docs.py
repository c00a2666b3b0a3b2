"""The examples in the docs and in the docstrings run, and the docs' links lead somewhere.

Every `sh` or `python` block of a page is run, unless the line before it is `<!-- not run -->`. A `text` block
that follows it, with only blank lines between them, must be exactly what the example prints.
"""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import corewalk
from tests.support import ROOT, SAMPLES

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
# These train and cross-validate, or start many commands.
SLOW_PAGES = ("CONTRIBUTING.md", "cli-and-api.md", "debugging.md", "regions.md")
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "corewalk").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
BLOCK = re.compile(
    r"(?P<skipped><!-- not run -->\n)?^```(?P<language>\w+)\n(?P<code>.*?)^```$"
    r"(?:\n+```text\n(?P<output>.*?)^```$)?",
    re.M | re.S,
)
END = "-- end of an example --"
# For each language: the command that runs a script, and a line of script that prints END.
RUNNERS = {
    # On Windows, a bare "bash" would start WSL, and not the bash that is on the PATH.
    "sh": ([shutil.which("bash"), "-euo", "pipefail", "-c"], f"echo '{END}'\n"),
    "python": ([sys.executable, "-c"], f"print('{END}')\n"),
}


def examples(page, language):
    blocks = BLOCK.finditer(page.read_text("utf-8"))
    return [block for block in blocks if block["language"] == language and not block["skipped"]]


def check_examples(page, folder):
    """A page's examples in one language run as one script, so each can use what the earlier ones made."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, (command, print_end) in RUNNERS.items():
        blocks = examples(page, language)
        done = subprocess.run(
            [*command, "".join(block["code"] + print_end for block in blocks)],
            cwd=folder,
            env=os.environ | {"PATH": path, "PYTHONIOENCODING": "utf-8"},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        for block, printed in zip(blocks, done.stdout.split(f"{END}\n")[:-1], strict=True):
            if block["output"] is not None:
                assert printed == block["output"], f"{page.name} shows another output for:\n{block['code']}"


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=pytest.mark.slow if page.name in SLOW_PAGES else ())
        for page in PAGES
        if examples(page, "sh") or examples(page, "python")
    ],
)
def test_examples_run(page, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "sample_docs")
    check_examples(page, tmp_path)


@pytest.mark.parametrize(("language", "code"), [("sh", "echo 2"), ("python", "print(2)")])
def test_an_output_is_checked_only_against_the_example_just_before_it(language, code, tmp_path):
    page, example = tmp_path / "page.md", f"```{language}\n{code}\n```\n\n"
    right, wrong = "```text\n2\n```\n", "```text\n3\n```\n"
    page.write_text(f"{example}Some words.\n\n{wrong}{example}{right}<!-- not run -->\n{example}{wrong}")
    check_examples(page, tmp_path)
    page.write_text(f"{example}{right}{example}{wrong}")
    with pytest.raises(AssertionError, match="shows another output"):
        check_examples(page, tmp_path)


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


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text("utf-8")))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_the_api_reference_has_every_public_name_once():
    public = [name for name in corewalk.__all__ if name not in ("figures", "lab")]
    public += [f"lab.{name}" for name in corewalk.lab.__all__]
    public += [f"figures.{name}" for name in corewalk.figures.__all__]
    listed = re.findall(r"^::: corewalk\.(\S+)$", (ROOT / "docs" / "api.md").read_text("utf-8"), re.M)
    assert sorted(listed) == sorted(public)


def test_the_methods_in_the_api_reference_exist():
    """MkDocs leaves out a member that does not exist, without a warning."""
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    classes = re.findall(r"^::: corewalk\.(\w+)\n +options:\n +members: \[(.*?)\]", page, re.M | re.S)
    assert classes
    for name, members in classes:
        assert set(re.findall(r"\w+", members)) <= set(dir(getattr(corewalk, name)))
