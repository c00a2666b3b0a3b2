import re

import nbformat
import pytest
from nbclient import NotebookClient

import corewalk
from tests.support import ROOT

TUTORIAL = ROOT / "docs" / "tutorial.ipynb"


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_tutorial_is_kept_without_outputs_and_uses_the_public_names_only():
    cells = code_cells(nbformat.read(TUTORIAL, 4))
    code = "\n".join(cell.source for cell in cells)
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    assert "from corewalk" not in code
    assert set(re.findall(r"corewalk\.(\w+)", code)) <= set(corewalk.__all__)
    assert set(re.findall(r"figures\.(\w+)", code)) <= set(corewalk.figures.__all__)


@pytest.mark.slow
def test_the_tutorial_runs_and_displays_each_kind_of_thing():
    notebook = nbformat.read(TUTORIAL, 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": TUTORIAL.parent}}).execute()
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    shown = [output.data for output in outputs if "data" in output]
    displayed = {
        data["text/plain"].split()[0] for data in shown if {"text/html", "text/plain"} <= data.keys()
    }
    assert displayed >= {"<Document", "<Model", "<Resolution", "<Fit"}
    assert any("application/vnd.jupyter.widget-view+json" in data for data in shown)
