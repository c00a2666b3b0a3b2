"""Every file in tests/cases gets its expected reading, however it was saved."""

import codecs
import json

import pytest

from corewalk.formats import load, read_upload
from tests.formats.support import cluster_texts, read, refusal
from tests.support import CASES, DATA, LITBANK, needs_corpora

FILES = sorted(path for path in CASES.iterdir() if not path.name.endswith(".expected.json"))
SAVINGS = {
    "as it is": None,
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 with a mark": lambda text: text.encode("utf-16"),
    "UTF-16, big end, with a mark": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "UTF-16, big end, with no mark": lambda text: text.encode("utf-16-be"),
    "UTF-32 with a mark": lambda text: text.encode("utf-32"),
    "UTF-32 with no mark": lambda text: text.encode("utf-32-be"),
    "Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "doubled Windows line ends": lambda text: text.replace("\n", "\r\r\n").encode(),
    "old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "blank lines at the end": lambda text: (text + "\n \n\t\n").encode(),
    "spaces at line ends": lambda text: text.replace("\n", "  \n").encode(),
    "tabs at line ends": lambda text: text.replace("\n", "\t\n").encode(),
    "trimmed line ends": lambda text: "\n".join(map(str.rstrip, text.split("\n"))).encode(),
    "tabs as spaces": lambda text: text.expandtabs(4).encode(),
    "Ctrl-Z at the end": lambda text: text.encode() + b"\x1a",
}


WESTERN = ("mentions-from-a-spreadsheet", "not-unicode", "table-in-polish-code-page")
TEXTS = [path for path in FILES if path.suffix != ".epub"]


def text_of(path):
    return path.read_text(encoding="cp1252" if path.stem in WESTERN else "utf-8-sig")


def squeezed(clusters):
    return sorted(sorted(text.replace(" ", "") for text in cluster) for cluster in clusters)


@pytest.mark.parametrize(
    ("path", "saving"),
    [(path, saving) for path in FILES for saving in (SAVINGS if path in TEXTS else ["as it is"])],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_case_is_read_by_its_content(path, saving):
    expected = json.loads((CASES / f"{path.stem}.expected.json").read_text(encoding="utf-8"))
    data = path.read_bytes()
    if SAVINGS[saving]:
        data = SAVINGS[saving](text_of(path))
    if "refused_naming" in expected:
        assert expected["refused_naming"] in refusal(data)
        return
    if "refused_at_line" in expected:
        assert refusal(data).startswith(f"file: line {expected['refused_at_line']}: ")
        return
    reading = read(data)
    if "document_count" in expected:
        assert len(reading.documents) == expected["document_count"]
        return
    if "warning_naming" in expected:
        warns = any(expected["warning_naming"] in warning for warning in reading.warnings)
        assert warns != bool(SAVINGS[saving] and path.stem in WESTERN)
        return
    assert [squeezed(cluster_texts(document)) for document in reading.documents] == [
        squeezed(document["cluster_texts"]) for document in expected["documents"]
    ]
    assert bool(reading.warnings) == (expected["warns"] and not (SAVINGS[saving] and path.stem in WESTERN))


@pytest.mark.parametrize(
    "path", [path for path in TEXTS if path.suffix != ".csv"], ids=lambda path: path.name
)
def test_a_case_pasted_from_markdown_reads_the_same(path):
    text = text_of(path)
    assert read_upload("a", f"\n```text\n{text}\n```\n").documents == read_upload("a", text).documents


@needs_corpora
@pytest.mark.parametrize(
    ("folder", "documents", "mentions", "clusters"),
    [
        (LITBANK, 80, 23_172, 6_196),
        (DATA / "gum" / "train", 54, 14_036, 7_632),
        (DATA / "gum" / "dev", 8, 2_064, 1_039),
    ],
    ids=["LitBank", "GUM train", "GUM dev"],
)
def test_the_corpora_have_their_published_counts(folder, documents, mentions, clusters):
    corpus = load(folder)
    assert len(corpus) == documents
    assert sum(len(document.mentions) for document in corpus) == mentions
    assert sum(len(document.gold_groups) for document in corpus) == clusters
    assert not any(document.warnings for document in corpus)


@needs_corpora
def test_the_scorers_cases_warn_just_where_a_span_repeats():
    folder = DATA / "scorer-cases"
    for case in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        reading = read((folder / case["response"]).read_bytes())
        assert bool(reading.warnings) == case["repeats_a_span"], case["response"]
