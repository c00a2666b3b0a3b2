"""A quotation's walk, the correction of its speaker, and the network. The sentences are model-written."""

import csv
import io
from unittest import mock

import msgspec
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import corewalk
from corewalk import CorewalkError
from corewalk.features import candidates
from corewalk.formats.graphml import graphml_text
from corewalk.formats.tables import restored
from corewalk.models import tables
from corewalk.models.correction_edits import carried_over, renumbering
from corewalk.models.correction_files import corrections_text, parse_corrections
from corewalk.models.suggestions import UnsureSpeaker, suggestions
from corewalk.text.editing import change_word, remove_mention

pytestmark = pytest.mark.filterwarnings("ignore::corewalk.CorewalkWarning")
TALK = """[Ada] met [Tom] and [Eve] in [London].

"[I] am cold," said [Ada], "and [my] feet hurt."

"Can [I] help [you]?" asked [Tom].

"Go on."

"[I] will," [he] said."""
ADA, TOM, EVE = range(3)


@pytest.fixture
def talk():
    (document,) = corewalk.loads(TALK.replace("[London]", "[London]1"))
    return corewalk.load_model("rich").resolve(document.without_labels())


def speakers(resolution):
    places = (each["speaker"] for each in resolution.quotations)
    return [None if place is None else resolution.entities[place]["name"] for place in places]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Mia met Leo.\n\n—I lost my key, said Mia.\n\n—I saw it, said Leo.\n\n—Where?",
            ["Mia", "Leo", "Mia"],
        ),
        ("'Why do you ask?' said Margaret. 'You must not mind me.'", ["Margaret", "Margaret"]),
        ('"It is late," said Jane.\n\nTom turned to her. "I know."', ["Jane", "Tom"]),
        (
            'Jane and Tom sat down.\n\n"Well?"\n\n"No," said Tom.\n\n"Why not?" asked Jane.',
            ["Jane", "Tom", "Jane"],
        ),
        (
            'Anna met Ben and Carl.\n\n"Ben, ready?" asked Anna.\n\n"I am."\n\n"And you, Carl?"\n\n"No."',
            ["Anna", "Ben", "Anna", "Carl"],
        ),
        ("'I won't,' said Alice.\n\n'You must,' the Queen replied.", ["Alice", "the Queen"]),
        ('"Is it raining?"', [None]),
    ],
)
def test_speakers_follow_from_tags_paragraphs_and_turns(text, expected):
    assert speakers(corewalk.load_model("rich").resolve(corewalk.loads(text)[0])) == expected


@pytest.mark.parametrize("graph", ["names-first", "backward", "full"])
def test_a_quotation_ends_where_one_more_row_of_q_would(talk, graph):
    resolution = corewalk.load_model("rich", graph=graph).resolve(talk.document)
    size, walks = len(resolution.roots), resolution.quotation_walks
    for number, quotation in enumerate(resolution.quotations):
        moves = np.pad(resolution.transitions, (0, 1))
        for mention, chance in walks.first_move(number).items():
            moves[size, mention] = chance
        ends = np.linalg.inv(np.eye(size + 1) - moves)[size, :size] * resolution.stops
        assert resolution.entities[quotation["speaker"]]["root"] == ends.argmax()
        assert quotation["probability"] == pytest.approx(ends.max())


def test_a_corrected_speaker_takes_the_whole_speech_and_its_i_under_any_weights(talk):
    assert speakers(talk) == ["Ada", "Ada", "Tom", "Ada", "Tom"]
    corrected = talk.with_speaker(0, EVE).with_speaker(3, EVE)
    for model in (talk.model, talk.model.with_weights(stop=30), corewalk.load_model("basic")):
        again = model.resolve(talk.document, corrections=corrected.corrections)
        assert [speakers(again)[number] for number in (0, 1, 3)] == ["Eve"] * 3
        assert again.quotations[3]["probability"] == pytest.approx(again.probabilities[EVE])
        assert [again.roots[mention] for mention in (4, 6)] == [EVE, EVE]
    assert speakers(corrected.without(corrected.corrections[0]))[:4] == ["Ada", "Ada", "Tom", "Eve"]


def test_a_tags_pronoun_follows_and_a_speech_can_be_shared_out(talk):
    assert talk.with_speaker(4, EVE).roots[-2:] == [EVE, EVE]
    shared = talk.with_speaker(0, EVE).with_speaker(1, TOM)
    assert (speakers(shared)[:2], shared.roots[4], shared.roots[6]) == (["Eve", "Tom"], EVE, TOM)
    assert speakers(shared.with_speaker(0, ADA))[:2] == ["Ada", "Tom"]
    with pytest.raises(CorewalkError, match="no quotation 9; its quotations are 0 to 4"):
        talk.with_speaker(9, EVE)


def test_a_corrected_speaker_outlasts_its_file_and_edits_of_the_text(talk):
    document, made = talk.document, talk.with_speaker(3, EVE).corrections
    content = corrections_text({document: made})
    assert parse_corrections(content, "file", [document]) == {document.name: (document, made)}
    with pytest.raises(CorewalkError, match="does not have the words"):
        parse_corrections(content.replace("Go on", "Go up"), "file", [document])
    for edited in (change_word(document, 1, "had at last gone and met"), remove_mention(document, ADA)):
        kept, lost = carried_over(made, renumbering(document, edited), talk.model, document, edited, "roots")
        assert (speakers(talk.model.resolve(edited, corrections=kept))[3], lost) == ("Eve", [])
    with pytest.raises(CorewalkError, match="does not fit the document's quotations"):
        talk.model.resolve(document, corrections=[msgspec.structs.replace(made[0], quotation=999)])


def test_an_unsure_speaker_is_asked_about_until_it_is_answered():
    (document,) = corewalk.loads('Ada, Eve and Sue sat down. Ada knew Eve, and Eve knew Sue.\n\n"I am cold."')
    resolution = corewalk.load_model("rich").resolve(document)
    (asked,) = (each for each in suggestions(resolution, 9) if isinstance(each, UnsureSpeaker))
    assert asked.choices[0][1] == pytest.approx(resolution.quotations[0]["probability"])
    answered = resolution.with_speaker(asked.quotation, asked.choices[1][0]["root"])
    assert not any(isinstance(each, UnsureSpeaker) for each in suggestions(answered, 9))


def test_the_network_counts_paragraphs_or_speeches_above_a_probability(talk):
    together = talk.entity_network()
    assert dict(together.nodes(data="label")) == {ADA: "Ada", TOM: "Tom", EVE: "Eve"}
    assert nx.to_dict_of_dicts(together)[ADA] == {TOM: {"weight": 2}, EVE: {"weight": 1}}
    assert list(talk.entity_network("speech", 0).edges(data="weight")) == [(ADA, TOM, 4)]
    least = float(np.median(talk.probabilities))
    counted = sum(count for _, count in talk.entity_network(least_probability=least).nodes(data="mentions"))
    assert (
        counted
        == sum(talk.probabilities[m] >= least for m, root in enumerate(talk.roots) if root <= EVE)
        < 12
    )
    for wrong in ({"by": "marriage"}, {"least_probability": 2}):
        with pytest.raises(CorewalkError):
            talk.entity_network(**wrong)


def test_names_stay_text_in_the_network_and_the_tables():
    (story,) = corewalk.loads('[Mr. <b>Quill\x01]1 met [Tom]2.\n\n"=1+1, [I]2 say," said [Tom]2.')
    resolution = corewalk.load_model("rich").resolve(story)
    assert "<" not in "".join(corewalk.figures.entity_network(resolution).data[-1].text).replace("<br>", "")
    assert nx.parse_graphml(graphml_text(resolution.entity_network())).number_of_edges() == 1
    for write in (tables.mentions_csv, tables.quotations_csv):
        rows = list(csv.DictReader(io.StringIO(write([(resolution, resolution.entities)]))))
        assert (
            [restored(row["text"]) for row in rows]
            == [story.text[int(r["start"]) : int(r["end"])] for r in rows]
            != []
        )
        assert rows[-1]["entity"] == "Tom"


@pytest.mark.parametrize("text", ["The rain fell.", "[Ada]1 slept."])
def test_a_text_with_nobody_to_tie_still_has_a_network_and_its_figure(text):
    resolution = corewalk.load_model("rich").resolve(corewalk.loads(text)[0])
    assert (resolution.entity_network("speech").number_of_edges(), resolution.quotations) == (0, [])
    assert "No two people" in corewalk.figures.entity_network(resolution).layout.xaxis.title.text


_PIECES = [
    '"',
    "“",
    "”",
    "'",
    "—",
    "--",
    "-",
    ",",
    ".",
    "?",
    ":",
    "\n",
    "\n\n",
    "said",
    "the",
    "Chapter",
    "I",
]
_MENTIONS = [
    "[I]1",
    "[you]2",
    "[he]3",
    "[Ada]4",
    "[Mr. Quill]5",
    "[the man]6",
    '["Tom"]7',
    "[it]8",
    "[my aunt]9",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_PIECES * 2 + _MENTIONS), max_size=30), st.booleans())
def test_any_run_of_marks_and_mentions_gets_ordered_quotations_and_a_network(pieces, as_a_book):
    (document,) = corewalk.loads(" ".join(["[Eve]0", *pieces, str(as_a_book)]), format="brackets")
    with mock.patch.object(candidates, "EVERY_PAIR_MENTIONS", 0 if as_a_book else 600):
        resolution = corewalk.load_model("rich").resolve(document)
        edges = [edge for each in resolution.quotations for edge in (each["start"], each["end"])]
        assert edges == sorted(edges)
        assert all(0 <= each["probability"] <= 1 for each in resolution.quotations)
        assert nx.number_of_selfloops(resolution.entity_network("speech", 0)) == 0
        if edges:
            assert speakers(resolution.with_speaker(0, 0))[0] == resolution.with_speaker(0, 0).name_of(0)
