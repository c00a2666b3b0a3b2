"""A document's original text and offsets, the speakers of plain text, and the readers' options."""

import io
import json
import re
import zipfile

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import corewalk
from corewalk.english.pasted import cleaned
from corewalk.formats import plain_text, read_upload
from corewalk.formats.reading import read_uploads
from corewalk.formats.stored.documents import restore_document, store_document
from corewalk.formats.stored.schemas import StoredDocument
from corewalk.text import editing
from corewalk.text.document import Document
from tests.formats.support import ANY_WORDS, documents, read, read_one

TEXT = "  Ada Quill  sold her\nboat.\n\n\tShe didn't mind.\n"
BRACKETS = "  [Ada Quill]1  sold [[her]1\nboat]2.\n\n\t[She]1 didn't mind.\n"
OFFSETS = [[2, 11], [18, 26], [18, 21], [30, 33]]


def cut_out(document, offsets):
    return tuple(document.text[start:end] for start, end in offsets)


@pytest.mark.parametrize(
    "data",
    [
        TEXT,
        TEXT.replace("\n", "\r\n"),
        BRACKETS,
        "# document: ferry\n" + BRACKETS,
        json.dumps({"text": TEXT}),
        json.dumps({"text": TEXT, "mentions": OFFSETS}),
    ],
)
def test_the_white_space_is_kept(data):
    (document,) = read(data).documents
    assert document.text == TEXT
    assert cut_out(document, document.token_offsets) == document.tokens
    assert list(map(list, document.mention_offsets)) == OFFSETS


@given(documents(ANY_WORDS))
def test_without_an_original_the_tokens_are_joined(document):
    assert document.text == "\n".join(map(" ".join, document.sentences))
    assert cut_out(document, document.token_offsets) == document.tokens


def test_an_original_that_does_not_spell_the_tokens_is_passed_over():
    record = {"sentences": [["Ada", "left", "."]], "mentions": [[0, 0]]}
    texts = ("Ada  left.", "Ada left", "Ada left. Bo", "Ada had left.", "A da left.")
    kept, *others = (read_one(json.dumps(record | {"text": text})).text for text in texts)
    assert (kept, set(others)) == ("Ada  left.", {"Ada left ."})


def test_the_original_is_no_part_of_a_documents_identity():
    document = read_one(BRACKETS)
    bare = Document(document.name, document.sentences, document.mentions, document.labels)
    assert bare.text != document.text
    assert (bare, bare.digest, bare.text_digest) == (document, document.digest, document.text_digest)


def test_edits_keep_the_white_space():
    document = editing.change_word(read_one(BRACKETS), 4, " old  ferry ")
    document = editing.add_mention(editing.remove_mention(document, 0), (0, 0))
    assert document.text == TEXT.replace("boat", "old ferry")
    assert cut_out(document, document.mention_offsets) == ("Ada", "her\nold ferry", "her", "She")


def test_a_stored_document_keeps_its_text_and_may_lack_one():
    record = msgspec.to_builtins(store_document(read_one(BRACKETS)))
    assert restore_document(msgspec.convert(record, StoredDocument)).text == TEXT
    del record["original_text"]
    assert restore_document(msgspec.convert(record, StoredDocument)).text.startswith(
        "Ada Quill sold her boat .\n"
    )


def test_a_name_and_a_colon_begin_a_speakers_turn():
    text = (
        "Ines: have you fed my cat\nDr. Holt: yes. I left it\nat your door\nInes: thanks\n\nThe call ended."
    )
    document = read_one(text, warns="proposals")
    speakers = iter(document.speakers)
    turns = [(" ".join(words), *{next(speakers) for _ in words}) for words in document.sentences]
    assert turns == [
        ("Ines : have you fed my cat", "Ines"),
        ("Dr. Holt : yes .", "Dr. Holt"),
        ("I left it at your door", "Dr. Holt"),
        ("Ines : thanks", "Ines"),
        ("The call ended .", ""),
    ]
    assert [words for words in document.mention_texts if "Ines" in words or "Holt" in words] == [
        *("Ines", "Dr. Holt", "Ines")
    ]
    assert document.text == text


@pytest.mark.parametrize(
    "text",
    [
        "Note: Ada left. She ran.",
        "Ada said this: she would go.",
        "The Last Ferry: a review\nAda read it. She left.",
        "It was a long way to the ferry, and only one person knew it as well as\nAda: her brother.",
        "Ada left early. She ran to the ferry.\n\n" * 9 + "Bo: that was his name.",
    ],
)
def test_other_colons_make_no_speaker(text):
    assert read_one(text, warns="proposals").speakers is None


@given(
    st.lists(
        st.sampled_from(["Bo:", "Ada Q:", "J.", "A.", "I", "St.", " ", "\n", "hi", ".", ":", "_"]), min_size=1
    )
)
def test_turns_lose_no_character(pieces):
    text = "".join(pieces) + "x"
    (document,) = read(text, format="text").documents
    assert "".join(document.tokens) == "".join(cleaned(text).text.split())
    assert re.sub("[_.:]", "", "".join(document.tokens)) == re.sub(r"[_.:\s]", "", text)
    assert document.speakers is None or len(document.speakers) == len(document.tokens)


def test_every_reader_takes_the_kind_of_mentions(tmp_path):
    text = "Ada bought a lamp."
    (tmp_path / "ada.txt").write_text(text)
    with pytest.warns(corewalk.CorewalkWarning):
        loaded = [*corewalk.load(tmp_path, mentions="literary"), *corewalk.loads(text, mentions="literary")]
    records = [("a", json.dumps({"text": text})), ("b", json.dumps({"tokens": [*text[:-1].split(), "."]}))]
    loaded += read_uploads(records, mentions="literary").documents
    assert [document.mention_texts for document in loaded] == [("Ada",)] * 4
    assert read(text).documents[0].mention_texts == ("Ada", "a lamp")
    with pytest.raises(corewalk.CorewalkError, match="choose from all, literary"):
        corewalk.loads("[Ada]1", mentions="people")


def test_progress_rises_to_one_within_a_text_and_across_files(monkeypatch):
    text = "Ada sold her boat. " * 4
    whole = read(text).documents[0]
    monkeypatch.setattr(plain_text, "_BLOCK_TOKENS", 10)
    heard = []
    assert read_upload("file", text, progress=heard.append).documents == [whole]
    assert heard == [0.5, 1]

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.txt", text)
        archive.writestr("b.jsonl", (json.dumps({"text": text}) + "\n") * 2)
    heard.clear()
    read_uploads([("both.zip", packed.getvalue()), ("empty", "")], progress=heard.append)
    assert heard == [sixteenths / 16 for sixteenths in (2, 4, 5, 6, 7, 8, 16)]
