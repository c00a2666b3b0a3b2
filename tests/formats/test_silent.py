"""Other systems' files, and damage that would otherwise pass without a word."""

import io
import json
import re
import zipfile

import pytest

import corewalk
from corewalk.formats.reading import read_uploads
from tests.formats.support import cluster_texts, read, read_one, refusal
from tests.formats.test_scorers import TREEBANK
from tests.support import CASES, ROOT


def columns(*rows):
    lines = [f"d\t0\t{place}\t{word}\t{mark}" for place, (word, mark) in enumerate(map(str.split, rows))]
    return "\n".join(["#begin document (d); part 000", *lines, "", "#end document", ""])


def said(data):
    reading = read_uploads([("file", data)])
    return " ".join(reading.warnings + reading.failures)


@pytest.mark.parametrize("joiner", ["", "|", "-", "_", ",", ";"])
def test_brackets_may_be_joined_by_any_sign(joiner):
    document = read_one(columns(f"her (1{joiner}(2)", "old 1", f"cat (3){joiner}1)"))
    assert cluster_texts(document) == [["her old cat"], ["her"], ["cat"]]


def test_a_bare_label_outside_its_mentions_is_told_and_bare_labels_alone_are_refused():
    assert cluster_texts(read_one(columns("Ada (1)", "her 1"), warns="no bracket")) == [["Ada"]]
    assert "the last column holds '1'" in refusal(columns("Ada 1", "ran -", "her 1"))


@pytest.mark.parametrize("marks", [("(PERSON)", "-", "(GPE)"), ("(ORG*", "*)", "*"), ("B-PER", "O", "B-LOC")])
def test_named_entities_are_not_taken_for_clusters(marks):
    assert "named entities" in refusal(columns(*(f"word {mark}" for mark in marks)))


def test_conllu_that_is_cut_anywhere_in_a_sentence_says_so():
    first = TREEBANK[: TREEBANK.index("\n\n")]
    for end in range(first.index("2\twoman"), first.rindex("punct")):
        assert "cut off" in said(first[:end]), end
    assert "cut off" in said(first + "\n\n# sent_id = 2\n")
    assert not said(first)


@pytest.mark.parametrize("case", ["three-columns-typed-labels.conll", "maverick-output.json"])
def test_other_formats_that_are_cut_off_say_so(case):
    text = (CASES / case).read_text(encoding="utf-8").rstrip()
    for end in range(len(text) // 2, len(text) - 1):
        assert "cut off" in said(text[:end]), text[:end]


def test_a_text_with_no_sentence_breaks_is_split_after_stops_and_their_quotes():
    words = ['"', "Ada", "ran", ".", '"', "Mr.", "Oak", "did", "too", "!"] * 6
    in_columns = columns(*(f"{word} {'(1)' if word == 'Ada' else '-'}" for word in words))
    for text in (in_columns, json.dumps({"tokens": words, "clusters": [[[1, 1]]]})):
        assert (
            read_one(text, warns="no sentence breaks").sentences == (tuple(words[:5]), tuple(words[5:10])) * 6
        )


def test_each_part_of_ontonotes_from_hugging_face_is_a_document():
    sentences = [
        {"part_id": part, "words": ["I", "ran"], "speaker": "Ada", "coref_spans": [[7, 0, 0]]}
        for part in (0, 0, 1)
    ]
    first, second = read(json.dumps({"document_id": "talk", "sentences": sentences})).documents
    assert (first.name, first.clusters, first.speakers) == ("talk", [[(0, 0), (2, 2)]], ("Ada",) * 4)
    assert (second.name, second.clusters) == ("talk_1", [[(0, 0)]])
    sentences[0]["coref_spans"] = [[7, 0, 2]]
    assert "does not lie within its sentence" in refusal(json.dumps({"sentences": sentences}))


@pytest.mark.parametrize("row", ["Ada,1,#NAME?", "#REF!,1,2", "Ada,#N/A,2"])
def test_a_spreadsheets_error_is_told(row):
    read_one(f"mention,cluster,sentence\nBo,2,1\n{row}\n", warns="line 3: a cell holds a spreadsheet's error")


def test_an_empty_zip_among_other_files_is_told():
    zipfile.ZipFile(empty := io.BytesIO(), "w").close()
    reading = read_uploads([("a.txt", "[Ada]1 ran."), ("b.zip", empty.getvalue())])
    assert (len(reading.documents), reading.warnings) == (1, ["b.zip: the zip holds no documents (skipped)"])


def test_marked_text_in_another_language_is_told():
    words = "Ana vendió el barco y la casa de su madre".split()  # noqa: SIM905
    rows = [
        f"{n}\t{word}" + "\t_" * 7 + ("\tEntity=(e1)" if n == 1 else "\t_") for n, word in enumerate(words, 1)
    ]
    read_one("\n".join(rows) + "\n\n", warns="does not look like English")


@pytest.mark.parametrize(
    ("name", "encoding"), [("Dvořák", "cp1250"), ("Ayşe", "cp1254"), ("Łukasz", "iso8859-2")]
)
def test_a_table_that_is_not_unicode_is_told_and_its_encoding_can_be_named(name, encoding):
    data = f"mention;cluster\n{name};1\nona;1\n".encode(encoding)
    read_one(data, warns="read as Windows-1252")
    assert corewalk.loads(data, encoding=encoding)[0].mention_texts[0] == name
    with pytest.raises(corewalk.CorewalkError, match="line 2: this is not utf-8"):
        corewalk.loads(data, encoding="utf-8")
    with pytest.raises(corewalk.CorewalkError, match="no encoding 'czech'"):
        corewalk.loads(data, encoding="czech")


def test_no_pattern_has_a_possessive_quantifier_on_a_group():
    """Python before 3.11.5, which Debian 12 has, matches those wrongly."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    files = (ROOT / "corewalk").rglob("*.py")
    assert [file.name for file in files if possessive.search(file.read_text(encoding="utf-8"))] == []
