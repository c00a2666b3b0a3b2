"""The parts of the training recipes that decide what a model is taught."""

from types import SimpleNamespace

import numpy as np
import pytest

import corewalk
from benchmarks.proposals import gap_f1
from corewalk.english.stage import CONDITIONS, FACTS
from corewalk.english.turn_taking import HANDOVERS, handovers
from recipes import everyday, gap, speakers
from recipes.corpora import Corpora
from recipes.running_text import found_in
from tests.support import DATA, needs_corpora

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


def test_the_gradient_of_turn_taking_agrees_with_finite_differences():
    example, rng = speakers.from_dialogue(everyday.read("dialogues")[1]), np.random.default_rng(0)
    steps = [handovers(example.stage, speech) for speech in range(1, len(example.allowed))]
    weights, way = rng.normal(size=(2, 2 * len(FACTS) + len(CONDITIONS) * len(HANDOVERS)))
    value, gradient = speakers.log_likelihood(example, weights, steps)
    above, below = (speakers.log_likelihood(example, weights + h * way, steps)[0] for h in (1e-5, -1e-5))
    assert value < 0
    assert gradient @ way == pytest.approx((above - below) / 2e-5, rel=1e-6)


@needs_corpora
def test_litbanks_speakers_get_the_labels_of_the_conll_file():
    (document,) = corewalk.load(next((DATA / "litbank" / "documents").glob("1342_*")))
    assert (
        Corpora(DATA).speakers_in(document)[document.tokens.index("dear")]
        == document.labels[document.mention_texts.index("his lady")]
    )
