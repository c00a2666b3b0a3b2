"""Text as people paste it is read as its clean twin, and keeps its own characters and offsets."""

import json
import unicodedata
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import corewalk
from corewalk.english.pasted import cleaned
from corewalk.formats.stored.documents import restore_document, store_document
from corewalk.formats.stored.schemas import StoredDocument
from corewalk.text import editing
from tests.formats.support import read

PASTED = Path(__file__).parent.parent / "pasted"
NAMES = sorted(path.name.removesuffix(".clean.txt") for path in PASTED.glob("*.clean.txt"))


def document_of(text):
    (document,) = read(text).documents
    assert (document.format, document.text) == ("text", text)
    return document


def as_read(text):
    """All that a model is given."""
    document = document_of(text)
    return document.sentences, document.speakers, document.mentions


@pytest.mark.parametrize("name", NAMES)
def test_a_pasted_text_has_the_entities_of_its_twin(name):
    texts = ((PASTED / f"{name}{ending}").read_text(encoding="utf-8") for ending in (".txt", ".clean.txt"))
    pasted, twin = (corewalk.load_model("rich").resolve(document_of(text)) for text in texts)
    # The offsets count in each text as it was given.
    assert [each | {"offsets": []} for each in pasted.entities] == [
        each | {"offsets": []} for each in twin.entities
    ]
    assert pasted.document.digest == twin.document.digest


STORY = "Zoë Griffin kept the well-known office. She sold it to Tom."
START, END = (f"*** {edge} OF THIS PROJECT GUTENBERG EBOOK THE\nOFFICE ***\n" for edge in ("START", "END"))


@pytest.mark.parametrize(
    ("clean", "pasted"),
    [
        ("ffi", "ﬃ"),
        ("Zoë", unicodedata.normalize("NFD", "Zoë")),
        ("Tom", "𝐓𝐨𝐦"),
        ("Tom", "Ｔｏｍ"),
        *(("She", f"S{mark}he{mark}") for mark in "\u200b\u200c\u200d\u200e\u202c\u2060\ufeff\xad"),
        (" She", "\n\ufeffShe"),
        (" ", "\xa0"),
        ("Griffin", "Grif\xad\nfin"),
        ("Griffin", "Grif-\nfin"),
        ("office", "of‐ \n  fice"),
        ("well-known", "well-\nknown"),
        *(
            ("Griffin", f"Griffin{emoji}")
            for emoji in ("👩🏽‍🎨", " 🇫🇷", "✨✨", " 1️⃣", " :tada:", " :-)", "™")
        ),
        (". She", ".🎉She"),
        *(
            ("office.", f"office.{mark}")
            for mark in (
                "[a]",
                "[1, 2]",
                " [3] [4]",
                "[2]: 14",
                "[note 1]",
                "[citation needed]",
                "[^x]",
                "12",
            )
        ),
        *(("Griffin", f"Griffin{mark}") for mark in ("[1]", "¹²", "²,³", "†", "*", "<sup>2</sup>")),
        *(("Zoë Griffin", f"{m}Zoë Griffin{m[::-1]}") for m in ("*", "***", "_", "__", "**_", "`", "~~")),
        ("Zoë Griffin kept", "**Zoë *Griffin* kept**"),
        ("Griffin kept", "_Griffin\nkept_"),
        ("office", "_off_ice"),
        ("Tom", '[**Tom**](https://example.org/Tom_(cat) "A cat")'),
        ("Tom.", "[Tom][t].\n\n[t]: https://example.org"),
        ("Tom", '<a href="tom.html">Tom</a>'),
        ("Zoë ", "![A photo of Ada](ada.png)\n\n---\n> Zoë&nbsp;"),
        ("Zoë", "---\nauthor: Ada\n---\nZoë"),
        (STORY, f"```text\n{STORY}\n```\n"),
        (STORY, f"Title: Ada\n\n{START}\nProduced by Ada\nand Bo\n\n[Illustration: Ada]\n{STORY}"),
        (STORY, f"{STORY}\n\nEnd of Project Gutenberg's Office, by Ada\n\n{END}Give to us."),
        (STORY, f"Ada\n{START}{STORY}\n{END}Bo".replace(" She", f"\n{END}Give.\n{START}She")),
    ],
    ids=ascii,
)
def test_prose_is_read_as_its_twin(clean, pasted):
    assert as_read(STORY.replace(clean, pasted)) == as_read(STORY)


TURNS = [("Nora", "I sold my boat."), ("Owen Hale", "Thanks"), ("Nora", "I miss it, Owen.")]


@pytest.mark.parametrize(
    "layout",
    [
        "[00:00:04] {}: {}",
        "(10:02) {}: {}",
        "10:02 PM - {}: {}",
        "12/03/2024, 10:02\u202fpm - {}: {}",
        "\u200e[3/12/24, 10:02:11 AM] ~\u202f{}: {}",
        "[10:02, 12.03.2024] {}: {}",
        "2024-03-12T10:02:11Z {}: {}",
        "10:02:11\t From {} to Everyone:\n\t{}",
        "10:02:11 From  {} : {}",
        "{} (10:02): {}",
        "{} [10:02 AM]\n{}",
        "{}  10:02 AM\n{}\n",
        "{} — Today at 10:02\n{}",
        "{}, [12.03.2024 10:02]\n{}\n",
        "[10:02 AM] {}\n{}",
        "Mar 12, 2024 10:02\n{}: {}",
        "[10:02] <{}> {}",
        "<{}> {}",
        "[{}]: {}",
        "**{}:** {}",
        "- **{}**: {}",
        "{} 🎉: {}",
        "{}:\n{}",
        "{}\n{}\n",
    ],
)
def test_a_chat_is_read_as_its_twin(layout):
    twin = as_read("".join(f"{name}: {words}\n" for name, words in TURNS))
    assert as_read("".join(layout.format(*turn) + "\n" for turn in TURNS)) == twin


@pytest.mark.parametrize(
    ("pasted", "clean"),
    [
        ("sam: will you come\nwill: i will, sam", "Sam: will you come\nWill: I will, Sam"),
        ("kx9: hi\n[10:02] zed: yo\n[10:03] kx9: bye", "Kx9: hi\nZed: yo\nKx9: bye"),
        ("1/2/24, 10:02 - Bo added you\n1/2/24, 10:02 - Bo: hi\n1/2/24, 10:03 - Al: yo", "Bo: hi\nAl: yo"),
        ("HAMLET.\nI go.\n\nBO.\nWhy?\n\nHAMLET.\nSo.", "HAMLET: I go.\n\nBO: Why?\n\nHAMLET: So."),
        ("Go.\nBest wishes\nAda Quill\nAcme Tools", "Go. Best wishes\n\nAda Quill.\n\nAcme Tools."),
        ("Go.\nThanks,\nAda Quill\nAcme Tools", "Go. Thanks, Ada Quill.\n\nAcme Tools."),
        ("her mother-\nin-law and ex-\nwife", "her mother-in-law and ex-wife"),
        ("# Ada Quill #\nshe left.", "Ada Quill\n\nshe left."),
        ("Bring:\n- a map\n* [x] Ada\n3. the dog\n\nGo.", "Bring:\n\na map\n\nAda\n\nthe dog\n\nGo."),
        ("| Who | Job |\n|:--|--|\n| Ada | cook |\n\nGo.", "Who\n\nJob\n\nAda\n\ncook\n\nGo."),
        (
            "How to row\nAda rowed the ferry over the river.",
            "How to row\n\nAda rowed the ferry over the river.",
        ),
        ("She left.\nAda Quill\nNora", "She left. Ada Quill.\n\nNora."),
        (
            "an Anglo-\nSaxon, London-\nbased pre-\nand 3-\nday war",
            "an Anglo-Saxon, London-based pre- and 3-day war",
        ),
        ("to-\nday or to-day, mill-\nrace or millrace", "to-day or to-day, millrace or millrace"),
    ],
)
def test_lines_are_read_as_their_twin(pasted, clean):
    assert as_read(pasted) == as_read(clean)


@pytest.mark.parametrize(
    "text",
    [
        "Take a * b, 2*3*4, x² and 5 km², not f***ing snake_case or ____ in B♭.",
        "It is shown in [12] and [1]–[3] that [t]he boat[s] sank [sic]. See Fig.2 now.",
        "Note: Ada left.\nWarning: she ran.\nNote: so did you.",
        "flour: 200 g\nsugar: 100 g",
        "10:00 Welcome\n\n10:30 Coffee\n\n11:00 Talks",
        "At 10:02 Nora said: go. #1 was 3.5 m > 2 m.",
        "The letter that had lain so long on the table was for Margaret\n"
        "Fairfield, who had left the town long before, on a cold and rainy\nTuesday.",
        "She met Margaret\nFairfield at the door of the old post office in the morning.",
        "It was a long way to the ferry, and only one person knew it well\n- her brother.",
        "Mary had a little lamb\nIts fleece was white as snow.",
        "‘Yes.’\n\nNo.\n\nYes.\n\nNo.\n\nI said so.",
        "می\u200cخواهم",
        "🎉",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert cleaned(text).text == text


def test_a_message_of_only_an_emoji_is_a_turn():
    document = document_of("Ada: 😀\nBo: I see.\nAda: Go.")
    assert document.speakers == ("Ada",) * 2 + ("Bo",) * 5 + ("Ada",) * 4


MARKED_UP = "🎉 **Rene\u0301 Fair-\nﬁeld** sold [the old](u) boat.[1] He missed it.\n"


def test_offsets_count_in_the_text_as_given():
    document = document_of(MARKED_UP)
    assert document.mention_texts == ("René Fairfield", "the old boat", "He", "it")
    given = [MARKED_UP[start:end] for start, end in document.mention_offsets]
    assert given == ["Rene\u0301 Fair-\nﬁeld", "the old](u) boat", "He", "it"]
    resolution = corewalk.load_model("rich").resolve(document).with_link(2, 0).with_link(3, 1)
    assert resolution.substituted() == MARKED_UP.replace("He missed it", "René Fairfield missed the old boat")


def test_line_ends_within_json_stay():
    text = "Ada Fair-\r\nfield left."
    (document,) = read(json.dumps({"text": text})).documents
    assert (document.text, document.mention_offsets) == (text, ((0, 16),))


def test_the_text_survives_an_edit_and_storing():
    edited = editing.change_word(document_of(MARKED_UP), 1, "van Dam")
    stored = msgspec.json.decode(msgspec.json.encode(store_document(edited)), type=StoredDocument)
    document = restore_document(stored)
    assert document.text == MARKED_UP.replace("Fair-\nﬁeld", "van Dam")
    assert [document.text[start:end] for start, end in document.token_offsets[1:]] == [*document.tokens[1:]]


PIECES = [
    *"*_[]()<>#|`-:. \n\xad\u0301🎉ﬁ¹",
    "\n",
    "Bo",
    "bo",
    "Al: ",
    "10:02",
    "[1]",
    "I",
    "\nBo\n",
    START,
    END,
]


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_is_kept_and_its_tokens_lie_in_order(pieces):
    text = "".join(pieces) + "x"
    (document,) = read(text, format="text").documents
    assert document.text == text
    assert document.speakers is None or len(document.speakers) == len(document.tokens)
