"""Entities, the table of mentions, and the text with names."""

import json

import numpy as np
import pytest

import corewalk
from corewalk.english.substitution import Replacement, substituted
from corewalk.formats import read_upload
from corewalk.models import Model
from corewalk.models.corrections import Correction
from corewalk.models.entities import matching, timeline
from corewalk.models.suggestions import LikelyMerge, Nameless, UnsureLink, suggestions
from tests.support import DATA, needs_corpora, reference, sample


def as_labelled(text):
    """A resolution whose clusters are the text's own."""
    (document,) = corewalk.loads(text, format="brackets")
    gold = [Correction("gold", (tuple(members),)) for members in document.gold_groups]
    return corewalk.load_model("basic", graph="names-first").resolve(document, corrections=gold)


def suggested(resolution, kind):
    return [each for each in suggestions(resolution, 9) if isinstance(each, kind)]


def test_entities_come_largest_first_with_their_aliases():
    resolution = as_labelled(
        "[Bo]2 waved. [She]1 saw [a boat]3. [Ada Quill]1 bought [it]3. [Ada's]1 luck held."
    )
    assert json.loads(json.dumps(resolution.entities)) == [
        {
            "name": "Ada Quill",
            "root": 3,
            "size": 3,
            "aliases": {"Ada Quill": 1, "Ada": 1},
            "mentions": [1, 3, 5],
            "offsets": [[10, 13], [26, 35], [47, 52]],
            "kind": "person",
        },
        {
            "name": "a boat",
            "root": 2,
            "size": 2,
            "aliases": {},
            "mentions": [2, 4],
            "offsets": [[18, 24], [43, 45]],
            "kind": "other",
        },
        {
            "name": "Bo",
            "root": 0,
            "size": 1,
            "aliases": {"Bo": 1},
            "mentions": [0],
            "offsets": [[0, 2]],
            "kind": "person",
        },
    ]
    assert [each["name"] for each in matching(resolution.entities, " QUILL ")] == ["Ada Quill"]
    assert len(matching(resolution.entities, singletons=False)) == 2
    assert timeline(resolution.document, resolution.entities[0], 2) == ([2, 1], [1, 5])


@pytest.mark.parametrize(
    ("names", "called"),
    [
        (["Emma"] * 4 + ["Miss Woodhouse"] * 3 + ["Miss Emma"] * 2 + ["Emma Woodhouse"], "Emma Woodhouse"),
        (["Darcy"] * 3 + ["Mr. Darcy"] * 2 + ["Fitzwilliam Darcy"], "Mr. Darcy"),
        (["Jo", "Jo", "Miss Jo"], "Jo"),
        (["a woman", "my aunt", "my aunt", "she", "she", "she"], "my aunt"),
        (["me", "child", *["I"] * 60], "I"),
    ],
)
def test_an_entity_is_called_by_its_commonest_full_name(names, called):
    assert as_labelled(" ".join(f"Then [{name}]1 came." for name in names)).entities[0]["name"] == called


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Ada]1 sold [[her]1 boat]2.", "Ada sold Ada's boat."),
        (
            "[Ada]1 came.  We saw [her]1.\n\nWe gave [her]1 a boat.",
            "Ada came.  We saw Ada.\n\nWe gave Ada a boat.",
        ),
        (
            "[Ada]1 didn’t lose [her]1 way; the map was [hers]1.",
            "Ada didn’t lose Ada’s way; the map was Ada’s.",
        ),
        (
            "[A ferry]1 sank. [It]1 was old, and [its]1 hull thin.",
            "A ferry sank. The ferry was old, and the ferry's hull thin.",
        ),
        (
            "[The sailors]1 lost [their]1 pay. [They]1're cross.",
            "The sailors lost the sailors' pay. The sailors are cross.",
        ),
        ("[Bo]1 said that [he]1 [himself]1 would go.", "Bo said that Bo himself would go."),
        ("[I]1 lost [my]1 hat.", "I lost my hat."),
        ("I lost [my key]1. [It]1 is old.", "I lost my key. My key is old."),
        ("“[My key]1! [It]1 is lost.” “I saw [it]1.”", "“My key! My key is lost.” “I saw it.”"),
        ("“Is it [your key]1?” I took [it]1.", "“Is it your key?” I took it."),
        ("—I lost [a key of mine]1.\n\n—I saw [it]1.", "—I lost a key of mine.\n\n—I saw it."),
        ("“I lost [the key]1.” “I saw [it]1.”", "“I lost the key.” “I saw the key.”"),
        ("[[His]1 aunt]2 met [Bo]1. [She]2 waved.", "Bo's aunt met Bo. His aunt waved."),
    ],
)
def test_pronouns_give_way_to_names(text, expected):
    assert as_labelled(text).substituted() == expected


@pytest.mark.parametrize(("owner", "last"), [("my", "my key"), ("your", "it")])
def test_a_speakers_words_stay_with_that_speaker_and_hearer(owner, last):
    chat = f"Al: Hi.\nSam: I lost {owner} key.\nPriya: I saw it.\nSam: I need it."
    (document,) = read_upload("chat", chat).documents
    key = [m for m, words in enumerate(document.mention_texts) if words in (f"{owner} key", "it")]
    assert len(key) == 3
    assert substituted(document, [Replacement(f"{owner} key", False, key)]) == f"{chat[:-3]}{last}."


@pytest.mark.parametrize("decode", ["roots", "best-link"])
@pytest.mark.parametrize("graph", ["backward", "names-first", "full"])
def test_the_table_has_a_row_for_each_mention(graph, decode):
    resolution = corewalk.load_model("basic", graph=graph).resolve(document := sample("news"), decode)
    table = resolution.to_dataframe()
    assert [
        document.text[start:end] for start, end in zip(table.start_char, table.end_char, strict=True)
    ] == list(table.text)
    assert tuple(zip(table.first_token, table.last_token, strict=True)) == document.mentions
    assert (list(table.root), tuple(table.gold)) == (resolution.roots, document.labels)
    np.testing.assert_allclose(table.probability, resolution.root_probabilities[table.index, table.root])
    for entity in resolution.entities:
        assert set(table.entity[entity["mentions"]]) == {entity["name"]}


def test_documents_without_mentions_or_without_text_have_entities_too():
    empty = corewalk.load_model(graph="names-first").resolve(corewalk.Document.from_tokens(["Yes", "."]))
    assert (empty.entities, len(empty.to_dataframe()), empty.substituted()) == ([], 0, "Yes .")
    assert corewalk.figures.entity_timeline(empty).data == ()
    bush = reference("walk/bush")
    entities = corewalk.models.default_model(bush, "names-first").resolve(bush).entities
    assert sorted(m for entity in entities for m in entity["mentions"]) == [0, 1, 2]


def test_the_timeline_puts_each_mention_where_it_is():
    resolution = as_labelled("[<b>Ada</b>]1 rowed and rowed and rowed on until [she]1 slept")
    (bars,) = corewalk.figures.entity_timeline(resolution).data
    assert bars.customdata == (0, 1)
    assert bars.x[0] < 15 < 85 < bars.x[1]
    assert "<" not in bars.name


def test_a_nickname_is_offered_for_merging_and_a_brother_is_not():
    resolution = as_labelled(
        "[Elizabeth]1 read. [She]1 slept. We woke [Lizzy]2. We met [Mr. Bennet]3. We met [Miss Bennet]4."
    )
    (merge,) = suggested(resolution, LikelyMerge)
    assert (merge.one["name"], merge.other["name"]) == ("Elizabeth", "Lizzy")
    merged = resolution.with_merge(merge.one["root"], merge.other["root"])
    assert suggested(merged, LikelyMerge) == []
    assert suggested(merged.with_split(0, "Lizzy"), LikelyMerge) == []


def test_the_least_sure_link_is_the_one_that_others_hang_on():
    (story,) = corewalk.loads("We met [Ada]1 and [Eve]2. [She]1 sang. [She]1 danced. [She]1 left.")
    model = Model.zeros("walk", corewalk.feature_set("basic"), "names-first")
    resolution = model.with_weights(gender_agrees=4, same_pronoun=12, pronoun_distance=-0.5).resolve(story)
    link = suggested(resolution, UnsureLink)[0]
    assert (link.mention, link.walks) == (
        2,
        pytest.approx(np.linalg.inv(np.eye(5) - resolution.transitions)[:, 2].sum()),
    )
    chances = resolution.root_distribution(2)[[entity["root"] for entity, _ in link.choices]]
    assert [chance for _, chance in link.choices] == pytest.approx(chances)
    assert suggested(resolution.with_link(2, link.choices[1][0]["root"]), UnsureLink) == []


def test_a_large_entity_with_no_name_is_asked_about():
    (story,) = corewalk.loads("[Ada]1 slept. [A sailor]2 came. " + "[He]2 sang. " * 12)
    (asked,) = suggested(corewalk.load_model("rich").resolve(story), Nameless)
    assert asked.entity["name"] == "A sailor"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("[The baker]1 left.", "person"),
        ("[Zorbo]1 said that [he]1 was late.", "person"),
        ("We lived in [Helstone]1.", "place"),
        ("[Elmby]1 was a small village. [Her]2 father lived there.", "place"),
        ("We saw [the garden]1.", "place"),
        ("[The town council]1 met, and [it]1 voted.", "organisation"),
        ("[The ferry]1 sank.", "other"),
        ("[An idea]1 came.", "other"),
    ],
)
def test_an_entity_has_a_kind(text, kind):
    assert as_labelled(text).entities[0]["kind"] == kind


def test_a_name_that_is_used_once_does_not_rename_a_character():
    assert as_labelled("We saw [Tom]1. " * 10 + "We saw [Tom Thumb]1.").entities[0]["name"] == "Tom"


def test_the_timeline_marks_chapters():
    resolution = as_labelled("Chapter 1\n\n[Ada]1 left.\n\nChapter 2\n\n[She]1 came.")
    figure = corewalk.figures.entity_timeline(resolution)
    assert (figure.layout.xaxis.ticktext, [line.x0 for line in figure.layout.shapes]) == (("1", "2"), [0, 50])
    assert figure.data[0].hovertext[1].endswith("Chapter 2")


@pytest.mark.slow
@needs_corpora
@pytest.mark.filterwarnings("ignore:.*proposals")
def test_the_cast_of_a_novel():
    (novel,) = corewalk.load(next((DATA / "novels").glob("*hound*")), mentions="literary")
    entities = corewalk.load_model(graph="names-first").resolve(novel).entities
    homes = set()
    for name in (
        "Holmes",
        "Watson",
        "Sir Henry",
        "Sir Charles",
        "Stapleton",
        "Miss Stapleton",
        "Dr. Mortimer",
    ):
        counts = [entity["aliases"].get(name, 0) for entity in entities]
        assert max(counts) >= 0.9 * sum(counts) > 0
        homes.add(counts.index(max(counts)))
    assert len(homes) == 7
