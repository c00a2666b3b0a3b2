"""The lab's notebooks run as they are handed out, and with the solutions in the exercises' places."""

import ast
import re
import runpy

import nbformat
import pytest
from nbclient import NotebookClient

import corewalk
from tests.support import ROOT

LAB = ROOT / "docs" / "lab"
# Cross-validating on all the texts would take most of the test's time.
FEWER_TEXTS = """from corewalk import lab
whole = lab.teaching_corpus
lab.teaching_corpus = lambda part: whole(part)[:15]"""
each_lab = pytest.mark.parametrize("name", ["walk", "max-antecedent"])


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def exercises(notebook):
    cells = [cell for cell in code_cells(notebook) if "exercise" in cell.metadata.get("tags", ())]
    return {re.search(r"def (\w+)", cell.source)[1]: cell for cell in cells}


def solutions(name):
    tree = ast.parse((LAB / "solutions" / f"{name}.py").read_text("utf-8"))
    return {node.name: ast.unparse(node) for node in tree.body if isinstance(node, ast.FunctionDef)}


@each_lab
def test_a_notebook_has_no_outputs_no_answers_and_no_private_names(name):
    notebook = nbformat.read(LAB / f"{name}.ipynb", 4)
    code = "\n".join(cell.source for cell in code_cells(notebook))
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(notebook))
    assert all(cell.source.endswith("raise NotImplementedError") for cell in exercises(notebook).values())
    assert exercises(notebook).keys() == solutions(name).keys()
    assert re.findall(r"from corewalk.*", code) == ["from corewalk import lab"]
    for module in (corewalk, corewalk.figures, corewalk.lab):
        assert set(re.findall(rf"\b{module.__name__.split('.')[-1]}\.(\w+)", code)) <= set(module.__all__)


@each_lab
def test_the_solutions_pass_their_checks(name):
    defined = runpy.run_path(str(LAB / "solutions" / f"{name}.py"))
    assert all(corewalk.lab.check(defined[function], seed=0) for function in solutions(name))


@pytest.mark.slow
@each_lab
def test_a_notebook_runs_blank_and_then_solved_in_any_folder(name, tmp_path):
    blank, solved = (nbformat.read(LAB / f"{name}.ipynb", 4) for _ in range(2))
    for function, cell in exercises(solved).items():
        cell.source = solutions(name)[function]
    # One kernel runs both, as it does for a student.
    for cell in solved.cells:
        cell.id += "-solved"
    both = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(FEWER_TEXTS), *blank.cells, *solved.cells], metadata=blank.metadata
    )
    NotebookClient(both, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [[output for cell in code_cells(each) for output in cell.outputs] for each in (blank, solved)]
    assert [output.text for output in outputs[0] + outputs[1] if output.get("name") == "stderr"] == []
    before, after = ("".join(output.get("text", "") for output in each) for each in outputs)
    for function in solutions(name):
        assert f"{function} is not written yet" in before
        assert f"✓ {function} is" in after
    assert not re.search("✗|False|not written", after)
    assert re.search(r"Its weight is \+(?!0.00).*\nIt gains .* points \(95% interval", after)
    if name == "max-antecedent":
        assert len(re.findall(r"cross .* ✓", after)) > 5
        assert re.search(r"Yours: (\S+) +corewalk's: \1", after)
