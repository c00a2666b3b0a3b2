"""Mention tables as spreadsheets and scripts save them, and CSV that no spreadsheet runs."""

import csv
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from corewalk.formats.tables import csv_text, restored
from tests.formats.support import FERRY, cluster_texts, read, read_one, refusal

TABLE = "mention,cluster\nAda Quill,A\nthe ferry,B\nShe,A\nit,B\n"


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", " , "),
        "sep=;\n" + TABLE.replace(",", ";"),
        "Mentions\n\nWeek 3, corrected\n" + TABLE,
        "Text,\n" + TABLE,
        TABLE.replace("mention,cluster", " TEXT ,Entity"),
        TABLE.replace("cluster", "Cluster_ID"),
        TABLE.replace("\n", "\n,\n\n"),
        TABLE.replace("\n", ",,\n"),
        "".join(f",{line}\n" for line in TABLE.splitlines()),
        TABLE.replace("She,", "mention,cluster\nShe,"),
        TABLE.replace("Ada Quill,", '"Ada\nQuill" ,'),
        ",label,mention\n0,A,Ada Quill\n1,B,the ferry\n2,A,She\n3,B,it\n",
        "|mention|cluster|\n|---|---|\n"
        + "".join(f"|{line.replace(',', '|')}|\n" for line in TABLE.split("\n")[1:-1]),
        "mention,cluster\nAda Quill,Zoë\nthe ferry,B\nShe,Zoe\u0308\nit,B\n",
    ],
)
def test_a_table_reads_the_same_however_it_is_laid_out(text):
    document = read_one(text)
    assert (document.format, cluster_texts(document), document.attributes) == ("csv", FERRY, {})


def test_cells_are_text_never_numbers_or_missing_values():
    document = read_one("mention,cluster,size\nNA,01,1.50\n007,1,null\nNone,NA,\nnan,,TRUE\n")
    assert document.mention_texts == ("NA", "007", "None", "nan")
    assert document.labels == ("01", "1", "NA", None)
    assert document.attributes == {"size": ("1.50", "null", "", "TRUE")}


def test_a_list_of_mentions_alone_has_no_gold():
    document = read_one("Mention\nAda Quill\nshe\n")
    assert (document.mention_texts, document.has_gold) == (("Ada Quill", "she"), False)


def test_quotes_in_a_tsv_from_a_script_are_text():
    document = read_one('mention\tcluster\n"Bo\t1\nhe\t1\nthe 6"\t2\n')
    assert document.mention_texts == ('"Bo', "he", 'the 6"')


def test_documents_and_sentences_group_the_rows_and_merged_cells_carry_down():
    reading = read("document,sentence,mention\na,1,Ada\n,,Bo\n,2,she\nb,,it\na,3,he\n")
    assert [(document.name, document.sentences) for document in reading.documents] == [
        ("a", (("Ada", "Bo"), ("she",), ("he",))),
        ("b", (("it",),)),
    ]


def test_a_sentence_in_full_gives_the_mentions_their_context():
    rows = [
        f"The mother said he sold her boat.,{mention}" for mention in ("The mother", "he", "her boat", "her")
    ]
    assert read_one("\n".join(["sentence,mention", *rows])).mentions == ((0, 1), (3, 3), (5, 6), (5, 5))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (TABLE.replace("She,A", "She,a"), "'A' and 'a' are read as two clusters"),
        ("mention,cluster\nAda,1\nshe,1.0\n", "two clusters"),
        (TABLE.replace("She,A", "She"), "line 4: a row is shorter"),
        ("mention,cluster,\nAda,1,f\n", "a column with no name"),
        ("mention,cluster,label\nAda,1,1\n", "remove it if it holds the answer"),
    ],
)
def test_a_doubtful_table_gets_a_warning(text, warning):
    assert read_one(text, warns=warning).format == "csv"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("the ferry", "the ferry, late"), "line 3: the row has 3 cells"),
        (TABLE.replace("the ferry", '"the ferry'), "line 3: a double quote"),
        (TABLE.replace("the ferry", ""), "line 3: the row has no mention"),
        (TABLE.replace("it,B", "it;B"), "line 5: the row is not split by ','"),
        (TABLE.replace("mention,", "phrase,"), "line 1: the table has no 'mention' or 'text' column"),
        ("mention,cluster\n", "line 1: the table has a header and no mentions"),
        ("mention,cluster,Cluster\nAda,1,2\n", "line 1: two columns are named"),
    ],
)
def test_a_damaged_table_is_refused_as_a_table(text, message):
    assert refusal(text).startswith(f"file: {message}")


def test_formulas_are_disarmed_and_numbers_are_not():
    text = csv_text(["=name", "weight"], [["=1+1", -0.5], [" @x", None], ["a;=1", 2], ["'tis", 1]])
    assert text == "'=name,weight\n'=1+1,-0.5\n' @x,\n\"a;'=1\",2\n'tis,1\n"


@given(st.lists(st.text("'=+-@ \t\r\n\",;a", max_size=6), min_size=2, max_size=2))
@example(["a", "x;=1+1;y"])
@example(["a", 'x;"=1'])
def test_every_cell_is_restored_and_none_starts_a_formula_under_any_separator(cells):
    text = csv_text(cells, [])
    (written,) = csv.reader(io.StringIO(text, newline=""))
    assert list(map(restored, written)) == cells
    assert not any(cell[:1] in ("\t", "\r") for cell in written)
    for separator in ",;\t":
        seen = [
            cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row
        ]
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in seen)


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ('id,title,text\n1,Post,"Ada left.\n\nShe ran, and ran."\n2,,Bo rowed it.\n', ["Post", "2"]),
        (
            'text;label\n"Ada left.\n\nShe ran, and ran.";good\nBo rowed it.;bad\n',
            ["document 1", "document 2"],
        ),
    ],
)
def test_a_table_of_whole_texts_has_a_document_in_each_row(table, names):
    documents = read(table).documents
    assert [document.name for document in documents] == names
    assert [document.text for document in documents] == ["Ada left.\n\nShe ran, and ran.", "Bo rowed it."]
    assert documents[0].mention_texts == ("Ada", "She")
    assert not documents[0].has_gold


def test_a_row_with_no_text_is_left_out_with_a_warning():
    reading = read("id,text\n1,Ada left early.\n2,\n", "a.csv")
    assert len(reading.documents) == 1
    assert "a.csv: line 3: the row has no text, so it is left out" in reading.warnings


def test_short_cells_of_a_text_column_are_mentions():
    document = read_one("text,label\nMr. Tom Reed,1\nApple Computer Inc.,2\nhe,1\n")
    assert cluster_texts(document) == [["Mr. Tom Reed", "he"], ["Apple Computer Inc."]]


@pytest.mark.parametrize("last", ["Grand total", "TOTAL:", "Sum"])
def test_a_closing_sum_gets_a_warning(last):
    read_one(f"mention,cluster\nAda,1\nshe,1\n{last},2\n", warns=f"line 4: the row '{last}'")
    read_one(f"mention,cluster\n{last},2\nit,2\n")
