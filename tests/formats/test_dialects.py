"""Files that look like one of the formats, and would give other clusters than their author meant."""

import json

import pytest

from corewalk.core import limits
from corewalk.formats import read_upload
from tests.formats.support import cluster_texts, read_one, refusal

SPANS = {"sentences": [["Ada", "left", "she"]], "mentions": [[0, 0], [2, 2]]}


def test_typed_ids_with_no_declaration_stay_apart():
    words = {"Ada": "(person-1", "Quill": "person-1)", "Bob": "(person-2)", "she": "(person-1-Ada_Quill)"}
    rows = [
        "\t".join([str(place), word, *"_" * 7, f"Entity={cell}"])
        for place, (word, cell) in enumerate(words.items(), 1)
    ]
    assert cluster_texts(read_one("\n".join(rows))) == [["Ada Quill", "she"], ["Bob"]]


@pytest.mark.parametrize("ids", [("1-1", "1-2", "2-1"), ("t1", "t2", "t3"), ("0\t3", "4\t8", "10\t13")])
def test_ids_and_offsets_are_not_words(ids):
    text = "#begin document (a)\n{}\tAda\t(1)\n{}\tleft\t-\n{}\tshe\t(1)\n#end document".format(*ids)
    assert read_one(text).tokens == ("Ada", "left", "she")


@pytest.mark.parametrize("rule", ["|:-|-:|", "|--|--|", "| --- | --- |"])
def test_the_rule_of_a_markdown_table_is_no_mention(rule):
    assert read_one(f"| mention | cluster |\n{rule}\n| Ada | 1 |\n| - | - |").mention_texts == ("Ada", "-")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("mention,cluster,sentence\nAda,1,1\nshe,1,3\nBob,2,2", "line 4: the sentence number falls"),
        ("mention,chain\nAda,1\nshe,1", "'chain' is an attribute"),
        ("text,label\nAda,(1\nQuill,1)", "line 2: brackets are read as part"),
        (json.dumps({**SPANS, "cluster_ids": [0, 0]}), "'cluster_ids' is not read"),
        (json.dumps({**SPANS, "clusters": [], "predict_clusters": []}), "'predict_clusters' is not read"),
        *(
            (f"[Ada]1 met\n[Bob]{label} there.", "line 2: what follows")
            for label in ("1a", "_a-b", " 2", "j")
        ),
    ],
)
def test_a_likely_slip_gets_a_warning(text, warning):
    read_one(text, warns=warning)


def test_ordinary_text_after_a_label_gets_none():
    assert len(read_one("[Ada]1's [dog]s ran to [Ely]_ely. [She]1 paid [him]2 20 pounds.").mentions) == 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\\rtf1\\ansi [Ada]1 left.}", "RTF"),
        ('<DOC><COREF ID="1">Ada</COREF> left.</DOC>', "XML"),
        ("#FORMAT=WebAnno TSV 3.2\n\n1-1\t0-3\tAda\t*[1]", "WebAnno"),
        ("T1\tPER 0 3\tAda", "brat"),
        ("Ada\t(1)\nleft\tO\nshe\t(1)", "line 2: the last column holds 'O'"),
        ('{"mentions": ["a", "b"], "pair_features": {}}', "must give a matrix"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(text, cause):
    assert cause in refusal(text)


def test_markup_is_read_as_text_on_request():
    assert read_upload("file", "<html> Ada left.", "text").documents


def test_endless_spans_are_refused_before_they_are_parsed(monkeypatch):
    monkeypatch.setattr(limits, "MENTIONS", 2)
    assert read_one(json.dumps({**SPANS, "clusters": [[[0, 0]], [[2, 2]]]})).has_gold
    monkeypatch.setattr("corewalk.formats.json_lines._records", None)
    assert "line 2: past the limit of 2 mentions" in refusal('{\n"clusters": [[' + "[0, 0], " * 9)


def test_the_word_hash_is_no_comment_among_columns_aligned_with_spaces():
    rows = ["Pier NN (0", "# SYM -", "# a comment of other length -", "4 CD 0)"]
    document = read_one("\n".join(["#begin document (a)", *rows, "#end document"]))
    assert document.mention_texts == ("Pier # 4",)
