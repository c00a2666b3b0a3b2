"""The parts of the training recipes that decide what a model is taught."""

from types import SimpleNamespace

import pytest

from benchmarks.proposals import gap_f1
from recipes import gap
from recipes.running_text import found_in

TEXT = "Ada Quill met Eve Hale in Paris. She thanked Tom."
HEADER = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"


@pytest.fixture
def passages(tmp_path):
    answers = (("TRUE", "FALSE"), ("FALSE", "TRUE"), ("FALSE", "FALSE"))
    rows = (
        f"p{n}\t{TEXT}\tShe\t33\tAda Quill\t0\t{a}\tHale\t18\t{b}\t\n" for n, (a, b) in enumerate(answers)
    )
    (path := tmp_path / "gap.tsv").write_text(HEADER + "".join(rows))
    return gap.read_passages(path)


def linking_she_to_ada():
    answer = SimpleNamespace(roots=[0, 1, 2, 0, 4], groups=[[0, 3], [1], [2], [4]])
    return SimpleNamespace(resolve=lambda document: answer)


def test_only_the_pronoun_and_the_two_names_are_labelled(passages):
    first, second = gap.documents_of(passages)
    assert first.mention_texts == ("Ada Quill", "Eve Hale", "Paris", "She", "Tom")
    assert (first.gold_groups, second.gold_groups) == ([[0, 3], [1]], [[0], [1, 3]])


def test_a_teacher_labels_the_rest_only_where_it_agrees_with_gap(passages):
    first, second = (gap.completed(each, linking_she_to_ada()) for each in gap.documents_of(passages))
    assert (first.gold_groups, second.gold_groups) == ([[0, 3], [1], [2], [4]], [[0], [1, 3]])


def test_gaps_f1_counts_each_name(passages):
    # Three names are said to be meant, and two are. One is in both.
    found = [(each, found_in(each.text, "all")) for each in passages]
    assert gap_f1(linking_she_to_ada(), found) == pytest.approx(2 / 5)
