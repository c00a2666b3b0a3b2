"""CoNLL-2012 and CoNLL-U in their dialects, and damaged."""

import pytest

from tests.formats.support import cluster_texts, read, read_one, refusal

WORDS = [("Ada", "(0"), ("Quill", "0)"), ("saw", "-"), ("#", "-"), ("(", "-"), ("her", "(0)"), ("1", "-")]


def conll(layout, header="(d); part 000", nothing="-"):
    lines = [
        layout.format(n=n, word=word, mark=nothing if mark == "-" else mark)
        for n, (word, mark) in enumerate(WORDS)
    ]
    return "\n".join([f"#begin document {header}", *lines, "", "#end document", ""])


def conllu(*rows):
    lines = [row if isinstance(row, str) else "\t".join([row[0], row[1], *"_______", row[2]]) for row in rows]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("nothing", ["-", "_", ""])
@pytest.mark.parametrize(
    "layout",
    [
        "{word}\t{mark}",
        "{n}\t{word}\t{mark}",
        "{n} {word} {mark}",
        "d\t{word}\t{mark}",
        "d\t{n}\t{word}\t{mark}",
        "{n}\t{word}\tNN\t{mark}",
        "{n}  {word}  NN  {mark}",
        "d\t0\t{n}\t{word}\t{mark}",
        "d 0 {n}\t{word}\t{mark}",
        "  d\t0\t{n}\t{word}\t{mark}",
        "d\t0\t{n}\t{word}\tNN\t(PERSON)\t{mark}",
        "d\t0\t{n}\t{word}\tNN\t(NP*)\t{mark}\t\t",
    ],
)
def test_the_word_column_is_found(layout, nothing):
    document = read_one(conll(layout, nothing=nothing))
    assert document.tokens == tuple(word for word, _ in WORDS)
    assert cluster_texts(document) == [["Ada Quill", "her"]]


@pytest.mark.parametrize("layout", ["d {mark}", "{n}\t{mark}", "d\t0\t{n}\t{mark}", "{mark}"])
def test_a_file_with_no_words_keeps_its_positions(layout):
    assert read_one(conll(layout)).clusters == [[(0, 1), (5, 5)]]


def test_sentences_padded_to_one_width_by_a_spreadsheet_keep_their_mentions():
    rows = [
        "d\t0\t0\tAda\t(ARG0*)\t(0)",
        "d\t0\t1\tran\t(V*)\t-",
        "\t\t\t\t\t",
        "d\t0\t0\tShe\t(0)\t",
        "d\t0\t1\t!\t-\t",
    ]
    assert cluster_texts(read_one("\n".join(["#begin document (d)", *rows, "#end document"]))) == [
        ["Ada", "She"]
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "Week 3, as corrected\n\n" + text,
        lambda text: text.replace("#begin document", "# BEGIN\xa0Document").replace("#end", "#End"),
        lambda text: text.replace("\n0", "\n# a comment\n0"),
        lambda text: "\n".join(text.split("\n")[1:-2]),
    ],
    ids=["a title", "letter case", "a comment", "no header"],
)
def test_what_surrounds_the_words_does_not_matter(change):
    assert cluster_texts(read_one(change(conll("{n}\t{word}\t{mark}")))) == [["Ada Quill", "her"]]


def test_names_pair_up_between_a_key_and_a_response():
    headers = ["(a); part 000", "(a); part 001", "(a); part 000", "", "(); part 0", "b"]
    text = "".join(conll("{n}\t{word}\t{mark}", header) for header in headers)
    for file in ("key.conll", "response.conll"):
        names = [document.name for document in read(text, file).documents]
        assert names == ["a", "a_1", "a (2)", "document 4", "document 5", "b"]


def test_speakers_are_read():
    assert set(read_one(conll("d 0 {n} {word} NN * - - - Speaker#1 * {mark}")).speakers) == {"Speaker#1"}
    text = conllu("# speaker = Ada", ("1", "I", "Entity=(e1)"), "", "# sent_id = 2", ("1", "Oh", "_"))
    assert read_one(text).speakers == ("Ada", "")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("Ada\t(0", "Ada\t-", 3, "closes but never opened"),
        ("her\t(0)", "her\t(0", 7, "opens and never closes"),
        ("her\t(0)", "her\tx", 7, "the last column holds 'x'"),
        ("her\t(0)", "her\t((0))", 7, "the last column holds"),
        ("d\t0\t2\tsaw\t-", "d", 4, "too few columns"),
        ("#end document\n", "#end document\nThanks", 11, "text after"),
    ],
)
def test_damaged_conll_is_refused_at_its_line(old, new, line, cause):
    message = refusal(conll("d\t0\t{n}\t{word}\t{mark}").replace(old, new))
    assert message.startswith(f"file: line {line}: ")
    assert cause in message


def test_conll_with_one_sensible_reading_warns():
    text = conll("d 0 {n} {word} NN {mark}")
    read_one(text.replace("#end document", ""), warns="no '#end document'")
    read_one(text.replace("saw", "saw off"), warns="line 4: a line has more or fewer columns")


def test_a_repeated_span_stays_with_the_bracket_that_opens_first():
    text = "#begin document\n0 a (1)\n1 b (2)\n2 c (1(2\n3 d 2)1)\n#end document"
    assert cluster_texts(read_one(text, warns="marked twice")) == [["a", "c d"], ["b"]]


def test_empty_nodes_are_not_words():
    text = conllu(
        ("0.1", "_", "Entity=(e2-thing(e1-person)"),
        ("1", "boat", "SpaceAfter=No|Entity=e2)"),
        ("2", "it", "Entity=(e2-thing"),
        ("2.1", "_", "Entity=e2)"),
        ("3", "sank", "_"),
    )
    document = read_one(text, warns="empty nodes alone")
    assert document.tokens == ("boat", "it", "sank")
    assert cluster_texts(document) == [["boat", "it"]]


def test_the_header_tells_which_field_is_the_entity():
    rows = [
        ("1", "Ada", "Entity=(person-1-new"),
        ("2", "Quill", "Entity=person-1)"),
        ("3", "Bo", "Entity=(person-2)"),
    ]
    text = conllu("A title", "# global.Entity = entity-GRP-infstat", *rows)
    assert cluster_texts(read_one(text)) == [["Ada Quill"], ["Bo"]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2\tran\t_", "ten columns"),
        (("two", "ran", "_"), "first column"),
        (("2", "ran", "Entity=e9)"), "never opened"),
        (("2", "ran", "Entity=(e9-x"), "never closes"),
        (("2", "ran", "Entity=e9"), "Entity= holds"),
        (("2-3", "ran", "Entity=(e9)"), "range line"),
        (("2", "ran", "Entity=(e9[1/2])"), "lacks its last piece"),
        (("2", "ran", "Entity=(e9[2/2])"), "follows no piece 1"),
    ],
)
def test_damaged_conllu_is_refused_at_its_line(row, cause):
    message = refusal(conllu(("1", "Ada", "Entity=(e1)"), row))
    assert message.startswith("file: line 2: ")
    assert cause in message


def test_a_treebank_with_no_entities_says_so():
    assert read_one(conllu(("1", "Ada", "_")), warns="no mentions").mentions == ()


def test_no_break_spaces_from_a_web_page_hide_no_new_document():
    text = "".join(
        conllu(f"#\xa0newdoc\xa0id\xa0=\xa0{name}", ("1", "Ada", "Entity=(e1)"), "") for name in "ab"
    )
    assert [document.name for document in read(text).documents] == ["a", "b"]
