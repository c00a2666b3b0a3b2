"""Brackets, plain text, and the tokenizer behind them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corewalk.english import tokenizer
from corewalk.english.tokenizer import iterate_sentences, tokenize
from tests.formats.support import cluster_texts, read, read_one, refusal


def test_brackets_cut_words_and_may_lack_a_label():
    document = read_one("[Ada]_{Ada Q}'s [boat] sank. [Mr. Bo. Jr]2 saw [her]_{Ada Q}\\\\")
    assert document.mention_texts == ("Ada", "boat", "Mr. Bo . Jr", "her")
    assert document.labels == ("Ada Q", None, "2", "Ada Q")
    assert (len(document.sentences), document.tokens[-1]) == (2, "\\")


def test_a_header_begins_each_document_of_a_bracket_file():
    reading = read("# document: one\n[Ada]1 ran\n# Document: two\n[Bo]1 and [he]1")
    assert [(document.name, cluster_texts(document)) for document in reading.documents] == [
        ("one", [["Ada"]]),
        ("two", [["Bo", "he"]]),
    ]


@pytest.mark.parametrize(
    ("second_line", "cause"),
    [
        ("[Bo ran", "never closes"),
        ("Bo]2 ran", "closes nothing"),
        ("[ ]2", "no word"),
        ("[Bo]_{b ran", "a label"),
    ],
)
def test_damaged_brackets_are_refused_at_their_line(second_line, cause):
    message = refusal(f"[Ada]1 left.\n{second_line}\n[She]1 ran.")
    assert message.startswith("file: line 2: ")
    assert cause in message


@pytest.mark.parametrize(
    "prose",
    [
        "Ada recieved [sic] the letter.",
        "[Laughter] Ada read it.",
        "[1] Ada read it.",
        '["Hello"] said Ada.',
        "{Aside} Ada read it.",
        "Ada read the text, and then she left.\nBo, who saw it, stayed.",
        "Ada sent images, text, and sound.\nBo, who saw it, stayed.",
        "Images, text, sound\nwere all there, Ada said, at noon.\nShe left, and Bo, too.",
        "Ada keeps every image, text, label, document and note that\nshe gets from Bo.",
        "Text\nAda read it. She left.\nBo stayed.",
        "# A title\n\nAda read it (twice)\nand left -",
        "1\tAda read it.\n2\tShe left.",
    ],
)
def test_prose_stays_prose(prose):
    document = read_one(prose, warns="proposals")
    assert (document.format, document.proposed, document.has_gold) == ("text", True, False)
    assert "".join(document.tokens) == "".join(prose.removeprefix("# ").split())


def test_plain_text_gets_pronouns_names_and_noun_phrases():
    document = read_one(
        "Dr. Ada Quill sold her old boat to the mayor of Hull. Bo's dog liked it.", warns="proposals"
    )
    assert document.mention_texts == (
        *("Dr. Ada Quill", "her old boat", "her", "the mayor of Hull", "Hull"),
        *("Bo 's dog", "Bo 's", "it"),
    )


@pytest.mark.parametrize(
    "text", ["राम ने सीता को देखा। वह मुस्कुराई।", "Анна продала лодку. Она ушла.", "小明来了。他很高兴。"]
)
def test_other_scripts_stay_intact_and_are_said_not_to_be_english(text):
    reading = read(text)
    (document,) = reading.documents
    assert len(document.sentences) == 2
    assert [token for token in document.tokens if token not in "।.。"] == text.translate(
        str.maketrans("।.。", "   ")
    ).split()
    assert any("does not look like English" in warning for warning in reading.warnings)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr. J. Bo didn't pay $1,200.50. He left!", "Mr. J. Bo did n't pay $ 1,200.50 . | He left !"),
        ('"Go!" she said. "Now." He went.', '" Go ! " she said . | " Now . " | He went .'),
        ("See www.a.org/x, e.g. the U.S. page", "See www.a.org/x , e.g. the U.S. page"),
        ("A title\n\nHer well-kept\nboat sank.", "A title | Her well-kept boat sank ."),
        (
            "We chose plan B. Then J. A. Bo and K.\nHolt left.",
            "We chose plan B . | Then J. A. Bo and K. Holt left .",
        ),
        ("_No!_ _She_ didn't--ask snake_case", "_ No ! _ | _ She _ did n't -- ask snake_case"),
        ("Ada left\nShe ran", "Ada left | She ran"),
        ("Ada’s 👩‍🎨 Zoe\u0308", "Ada ’s 👩‍🎨 Zoe\u0308"),
    ],
)
def test_sentences_and_tokens(text, expected):
    assert " | ".join(map(" ".join, tokenize(text)[0])) == expected


@given(st.text("aI.!'s \n-“,1é", max_size=40) | st.text(max_size=20), st.data())
def test_tokens_keep_every_character_and_marks_keep_theirs(text, data):
    edge = st.integers(0, len(text))
    start, end = sorted(data.draw(st.tuples(edge, edge)))
    sentences, (span,) = tokenize(text, [(start, end)])
    tokens = [token for sentence in sentences for token in sentence]
    assert "".join(tokens) == "".join(text.split())
    assert "".join(tokens[span[0] : span[1] + 1] if span else ()) == "".join(text[start:end].split())


def test_a_text_read_in_blocks_has_the_same_sentences(monkeypatch):
    text = "Ada sold her boat. She left.\n\n" * 20
    monkeypatch.setattr(tokenizer, "_BLOCK", 50)
    assert list(iterate_sentences(text)) == tokenize(text)[0]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('<!-- a -->\n<div class="a">Ada left.</div>', "HTML"),
        ("The Ferry\n<p>Ada left.</p>", "HTML"),
        ("00:01.000 --> 00:03.000\nAda left.", "subtitles"),
        ("0:00:01.000,0:00:03.000\nAda left.", "subtitles"),
        ("[Script Info]\nTitle: Ada", "subtitles"),
    ],
)
def test_web_pages_and_subtitles_are_refused_by_name(text, name):
    assert name in refusal(text)
