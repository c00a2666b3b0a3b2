"""Everyday text, under the model that a person's own text opens with. It was trained on none of these."""

import pytest

import corewalk
from corewalk.features import cues
from corewalk.features.rich.word_tables import learn
from corewalk.features.sides import Side, Text
from tests.support import sample

pytestmark = pytest.mark.filterwarnings("ignore::corewalk.CorewalkWarning")
CHAT = "Bo: are you there?\nCy: yes i am with luke\nBo: tell him i called"


def fired(cue, text):
    """Each pair with a level, as "i > j", and that level."""
    (document,) = corewalk.loads(text)
    pairs = corewalk.feature_set("basic").compute(document, "full")
    whole, words = Text(document, {}), document.mention_texts
    levels = cue(Side(whole, pairs.sources), Side(whole, pairs.targets))
    return {
        f"{words[i]} > {words[j]}": cue.levels[level]
        for i, j, level in zip(pairs.sources, pairs.targets, levels, strict=True)
        if level
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Zentek] grew. [The firm] hired [a lawyer].", {"The firm > Zentek": "describes_organisation"}),
        ("[Ada Quill] won. [The senator] smiled.", {"The senator > Ada Quill": "describes_person"}),
        ("[An owl] saw [a mouse]. [The bird] dived.", {"The bird > An owl": "of_its_kind"}),
        ("[A bird] and [an owl] sang. [The bird] left.", {}),
        ("[Ada Quill] met [the senator].", {}),
    ],
)
def test_a_description_points_at_the_one_mention_that_it_fits(text, expected):
    assert fired(cues.description_cue, text + " [Done]1.") == expected


def test_you_is_the_other_speaker_even_before_that_one_has_spoken():
    found = fired(cues.speaker_cue, CHAT)
    assert [found[pair] for pair in ("you > Cy", "you > Bo", "him > Bo")] == [
        "same_participant",
        "other_participant",
        "participant_and_outsider",
    ]
    assert "him > luke" not in found
    assert fired(cues.speaker_cue, "I saw you. Bo left.") == {}


@pytest.mark.parametrize(
    ("text", "clusters"),
    [
        (CHAT, [["Bo", "Bo", "I"], ["you", "Cy", "I"], ["luke", "him"]]),
        ("Nokia cut 500 jobs. The company blamed its rivals.", [["Nokia", "The company", "its"]]),
        ("Ingrid, will you call me when you land?", [["Ingrid", "you", "you"]]),
        (
            "The butcher locked the shop. He left. The tailor found a coin. He kept it.",
            [["The butcher", "He"], ["The tailor", "He"], ["a coin", "it"]],
        ),
    ],
)
def test_pasted_text_gets_the_clusters_that_a_reader_sees(text, clusters):
    (document,) = corewalk.loads(text)
    groups = corewalk.load_model(graph="names-first").resolve(document).groups
    assert sorted([document.mention_texts[m] for m in group] for group in groups if len(group) > 1) == sorted(
        clusters
    )


def test_a_repeated_text_has_one_vote_in_the_word_tables():
    assert learn([sample("news")] * 5) == learn([sample("news")])
