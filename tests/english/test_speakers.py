"""Paragraphs, quotations, speeches and turn-taking. The sentences are model-written."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

import corewalk
from corewalk.english.analysis import analyse
from corewalk.english.chapters import find_chapters
from corewalk.english.stage import CONDITIONS, EMPTY, FACTS
from corewalk.english.turn_taking import HANDOVERS, HEARER, SPEAKER, Weights, state_chances

pytestmark = pytest.mark.filterwarnings("ignore::corewalk.CorewalkWarning")


def read(text):
    return corewalk.loads(text, format="text")[0]


def quoted(text):
    resolution = corewalk.load_model("basic").resolve(document := read(text))
    return [document.text[each["start"] : each["end"]] for each in resolution.quotations]


@pytest.mark.parametrize(
    ("text", "openings"),
    [
        ("Ada left. She ran.", []),
        ("Ada left. She ran.\n\nTom came.", ["Ada", "Tom"]),
        ("Ada left. She ran.\nTom came.\r\nEve sat.", ["Ada", "Tom", "Eve"]),
        ("Ada left the old\nhouse by the\nsea.\nShe ran.\n\nTom came.", ["Ada", "Tom"]),
    ],
)
def test_an_empty_line_ends_a_paragraph_and_so_does_a_line_end_unless_lines_are_wrapped(text, openings):
    document = read(text)
    assert [document.tokens[start] for start in document.paragraph_starts] == openings


def test_the_same_tokens_in_other_paragraphs_are_read_anew():
    one, other = read('"Go," said Ada. "I will."'), read('"Go," said Ada.\n\n"I will."')
    features = corewalk.load_model("rich").features
    assert one.tokens == other.tokens
    assert analyse(one) is not analyse(other)
    assert features.compute(one, "names-first") is not features.compute(other, "names-first")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Go," said Ada, "now."', ['"Go,"', '"now."']),
        ('Ada went into the "Coach and Horses" and slept.', []),
        ('Ada called it "the worst day of my life" and left.', ['"the worst day of my life"']),
        ('"It rained.\n\n"Then it snowed."', ['"It rained.', '"Then it snowed."']),
        ("“It rained.\n\nTom left.\n\n“Stop.”", ["“It rained.", "“Stop.”"]),
        ("—I am cold, said Ada. Shut it.\n\n—No.", ["—I am cold,", "Shut it.", "—No."]),
        ("—Come —said Ada— and sit.\n\n—No.", ["—Come", "and sit.", "—No."]),
        (
            "-- I know, he said that it was late.\n\n-- Do you?",
            ["-- I know, he said that it was late.", "-- Do you?"],
        ),
        ("We need:\n\n- Milk for you\n\n- Bread", []),
        ("Rules:\n\n— No dogs.\n\n— No fires.", []),
    ],
)
def test_speech_is_found_between_marks_or_after_dashes(text, expected):
    assert quoted(text) == expected


def test_quotations_that_only_a_tag_parts_are_one_speech():
    speeches = analyse(read('"Go," said Ada. "Now."\n\n"No," Tom said, "never."\n\n"Please."')).speeches
    assert [speech.quotations for speech in speeches] == [[0, 1], [2, 3], [4]]


def test_turn_taking_gives_the_probabilities_that_enumeration_gives():
    stage = analyse(read('Ada met Tom.\n\n"Tom, wait."\n\n"Why?" he asked.\n\nEve laughed. "Go."')).stage
    rng = np.random.default_rng(0)
    shapes = len(FACTS), len(FACTS), (len(CONDITIONS), len(HANDOVERS))
    weights = Weights(*(rng.normal(size=shape) for shape in shapes))
    people = stage.people
    possible = [np.flatnonzero((own[SPEAKER] != EMPTY) & (own[HEARER] != EMPTY)) for own in people]
    expected = np.zeros((len(people), len(SPEAKER)))
    for states in product(*possible):
        score = sum(
            stage.facts[t, SPEAKER[state]] @ weights.speaker + stage.facts[t, HEARER[state]] @ weights.hearer
            for t, state in enumerate(states)
        )
        for t, (before, now) in enumerate(pairwise(states), 1):
            was = {people[t - 1, HEARER[before]]: "the hearer", people[t - 1, SPEAKER[before]]: "the speaker"}
            speaker, hearer = (was.get(people[t, part[now]], "another") for part in (SPEAKER, HEARER))
            score += (
                stage.conditions[t] @ weights.handover[:, HANDOVERS.index(f"{speaker} speaks to {hearer}")]
            )
        expected[range(len(states)), states] += np.exp(score)
    assert len(people) == 3
    assert state_chances(stage, weights) == pytest.approx(expected / expected.sum(axis=1, keepdims=True))


def test_a_quoted_i_in_a_transcript_is_the_listed_speaker_who_tells_of_it():
    tokens = ["I", "left", ".", "I", "said", ",", '"', "I", "quit", ".", '"']
    told = corewalk.Document.from_tokens(tokens, [(0, 0), (3, 3), (7, 7)])
    assert len(set(analyse(replace(told, speakers=("Bo",) * 11)).dialogue.entity.tolist())) == 1


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("Ada left.\n\nChapter 3 shows why.", []),
        (
            "CHAPTER ONE\n\nAda left.\n\nCHAPTER TWENTY-TWO\nHome\n\nShe came.",
            ["CHAPTER ONE", "CHAPTER TWENTY-TWO Home"],
        ),
        ("I\n\nAda left.\n\nII\n\nI ran.\n\nIII.\n\nShe came.", ["I", "II", "III."]),
        ("PART I\n\nChapter 1\n\nAda left.\n\nPART II\n\nChapter 2\n\nShe came.", ["Chapter 1", "Chapter 2"]),
        ("# Home\n\nAda left.\n\n## Away\n\nShe came.", ["Home", "Away"]),
    ],
)
def test_chapters_are_found_by_their_headings(text, titles):
    chapters = find_chapters(text)
    assert [chapter["title"] for chapter in chapters] == titles
    assert [chapter["end"] for chapter in chapters] == [*(c["start"] for c in chapters[1:]), len(text)][
        : len(titles)
    ]


@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_a_table_of_contents_is_not_taken_for_chapters(between):
    body = "Ada left. " * 30
    text = (
        f"Contents\n\nChapter I{between}Chapter II\n\n{body}\n\nChapter I\n\n{body}\n\nChapter II\n\n{body}"
    )
    assert [chapter["start"] for chapter in find_chapters(text)] == [
        text.rindex("Chapter I\n"),
        text.rindex("Chapter II"),
    ]
