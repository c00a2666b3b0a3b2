"""Brackets, plain text, and the tokenizer and proposals behind them."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corewalk.text import proposals, tokenizer
from corewalk.text.tokenizer import iterate_sentences, tokenize
from tests.formats.support import cluster_texts, cross, read, read_one, refusal
from tests.support import DATA, needs_corpora


@pytest.fixture(autouse=True)
def no_spacy(monkeypatch):
    monkeypatch.setattr(proposals, "spacy_pipeline", lambda: None)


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
    assert "".join(document.tokens) == "".join(prose.split())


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
    assert "does not look like English" in reading.warnings[-1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr. J. Bo didn't pay $1,200.50. He left!", "Mr. J. Bo did n't pay $ 1,200.50 . | He left !"),
        ('"Go!" she said. "Now." He went.', '" Go ! " she said . | " Now . " | He went .'),
        ("See www.a.org/x, e.g. the U.S. page", "See www.a.org/x , e.g. the U.S. page"),
        ("A title\n\nHer well-kept\nboat sank.", "A title | Her well-kept boat sank ."),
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


@given(
    st.lists(
        st.sampled_from(["the", "old", "boat", "Ada", "'s", "of", "her", "it", "sold", "and", ",", "4", ""])
    )
)
def test_proposals_never_cross(sentence):
    spans = proposals.propose(sentence)
    assert all(0 <= first <= last < len(sentence) for first, last in spans)
    assert not any(cross(one, other) for one in spans for other in spans)


@needs_corpora
def test_proposals_find_most_of_gums_training_mentions():
    right = proposed = marked = 0
    for path in sorted((DATA / "gum" / "train").iterdir())[::6]:
        (document,) = read(path.read_bytes()).documents
        spans, start = set(), 0
        for sentence in document.sentences:
            spans |= {(start + first, start + last) for first, last in proposals.propose(sentence)}
            start += len(sentence)
        right += len(spans & set(document.mentions))
        proposed, marked = proposed + len(spans), marked + len(document.mentions)
    assert min(right / proposed, right / marked) > 0.55


def parsed_like_spacy(text):
    """What spaCy's English parser makes of the one sentence used below."""
    assert text == "Ada Quill sold a boat that leaks."
    rows = [
        *(("Ada", "PROPN", "NNP", "compound", 0, 0), ("Quill", "PROPN", "NNP", "nsubj", 0, 1)),
        *(("sold", "VERB", "VBD", "ROOT", 0, 7), ("a", "DET", "DT", "det", 3, 3)),
        *(("boat", "NOUN", "NN", "dobj", 3, 7), ("that", "PRON", "WDT", "nsubj", 5, 5)),
        *(("leaks", "VERB", "VBZ", "relcl", 5, 7), (".", "PUNCT", ".", "punct", 7, 7)),
    ]

    class Sentence(list):
        start, end = 0, len(rows)

    tokens = Sentence(SimpleNamespace(i=place) for place in range(len(rows)))
    for token, (word, pos, tag, dependency, left, right) in zip(tokens, rows, strict=True):
        vars(token).update(
            text=word, pos_=pos, tag_=tag, dep_=dependency, is_punct=pos == "PUNCT", doc=tokens
        )
        vars(token).update(left_edge=tokens[left], right_edge=tokens[right], rights=[])
    return SimpleNamespace(sents=[tokens])


def test_spacy_is_used_where_it_has_a_model(monkeypatch):
    monkeypatch.setattr(proposals, "spacy_pipeline", lambda: parsed_like_spacy)
    document = read_one("Ada Quill sold a boat\nthat leaks.\n\n" * 2, warns="made by spaCy")
    assert document.mentions == ((0, 1), (3, 6), (8, 9), (11, 14))
