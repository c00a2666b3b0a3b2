"""What is written reads back, or the writer says what it could not hold."""

import re
from collections import defaultdict
from dataclasses import replace

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from corewalk.core.exceptions import CorewalkError, CorewalkWarning
from corewalk.formats import WRITE_FORMATS, dump, load, loads
from corewalk.formats.reading import with_unique_names
from corewalk.formats.writing import write
from corewalk.text.document import Document
from tests.formats.support import ANY_WORDS, cluster_texts, cross, documents, read
from tests.support import DATA, LITBANK, needs_corpora


def written_or_crossing(corpus, format):
    """The text and the losses. A refusal must be for mentions that truly cross, and ends the example."""
    crossing = any(
        cross(one, other)
        for document in corpus
        for group in ([document.mentions] if format == "brackets" else document.clusters or [])
        for one in group
        for other in group
    )
    if crossing and format not in ("jsonl", "csv"):
        with pytest.raises(CorewalkError, match="cannot hold crossing mentions"):
            write(corpus, format)
        assume(False)
    return write(corpus, format)


def corpora(**options):
    return st.lists(documents(**options), min_size=1, max_size=2).map(with_unique_names)


@given(corpora(words=ANY_WORDS, speakers=True, attributes=True))
def test_jsonl_holds_everything(corpus):
    text, losses = write(corpus, "jsonl")
    assert (read(text.encode()).documents, losses) == (corpus, [])
    assert len(text.splitlines()) == len(corpus)


@pytest.mark.parametrize("format", ["conll", "conllu", "brackets"])
@settings(max_examples=60)
@given(data=st.data())
def test_ordinary_documents_come_back_equal(format, data):
    corpus = data.draw(corpora(labelled=format != "brackets", speakers=format != "brackets"))
    text, losses = written_or_crossing(corpus, format)
    assume(not any("across sentences" in loss for loss in losses))
    back = read(text.encode()).documents
    assert (back, losses, back[0].format) == (corpus, [], format)


@pytest.mark.parametrize("format", ["conll", "conllu", "brackets"])
@settings(max_examples=60)
@given(corpus=corpora(words=ANY_WORDS, speakers=True, attributes=True))
def test_spans_always_come_back_and_any_loss_is_told(format, corpus):
    text, losses = written_or_crossing(corpus, format)
    back = read(text.encode()).documents
    assert losses or back == corpus
    for before, after in zip(corpus, back, strict=True):
        assert (after.mentions, len(after.tokens)) == (before.mentions, len(before.tokens))
        added = [group for group in after.gold_groups if group not in before.gold_groups]
        assert len(after.gold_groups) == len(before.gold_groups) + len(added)
        assert all(len(group) == 1 for group in added)


@given(documents(attributes=True))
def test_a_table_keeps_mentions_clusters_and_attributes(document):
    (back,) = read(write(document, "csv")[0].encode()).documents
    assert (back.name, back.mention_texts) == (document.name, document.mention_texts)
    assert (back.gold_groups, back.attributes) == (document.gold_groups, document.attributes)
    text, losses = write(back, "csv")
    assert (read(text).documents, losses) == ([back], [])


@settings(max_examples=50)
@given(documents(words=ANY_WORDS, attributes=True))
def test_a_table_of_any_words_keeps_its_clusters(document):
    (back,) = read(write(document, "csv")[0].encode()).documents
    assert (len(back.mentions), back.gold_groups) == (len(document.mentions), document.gold_groups)


def as_the_reference_scorer_reads(text):
    """Numbers only, from the last column: first lone tokens, then openings, then closings."""
    clusters, opened = defaultdict(list), defaultdict(list)
    header, *lines, footer = text.splitlines()
    assert re.fullmatch(r"#begin document \(.*\); part \d+", header)
    assert footer == "#end document"
    for token, line in enumerate(filter(None, lines)):
        assert len(line.split()) == len(line.split("\t")) == 12
        assert not line.startswith("#")
        cell = line.split("\t")[-1]
        for number in re.findall(r"\((\d+)\)", cell):
            clusters[number].append((token, token))
        cell = re.sub(r"\(\d+\)", "", cell)
        for number in re.findall(r"\((\d+)", cell):
            opened[number].append(token)
        for number in re.findall(r"(\d+)\)", cell):
            clusters[number].append((opened[number].pop(), token))
    return sorted(map(sorted, clusters.values()))


@given(documents(words=ANY_WORDS, labelled=True))
def test_conll_is_fit_for_the_reference_scorer(document):
    text, _ = written_or_crossing([document], "conll")
    assert as_the_reference_scorer_reads(text) == sorted(map(sorted, document.clusters))


def as_udapi_reads(text):
    treebank = pytest.importorskip("udapi").Document()
    treebank.from_conllu_string(text)
    place = {node: place for place, node in enumerate(treebank.nodes)}
    return sorted(
        sorted((place[mention.words[0]], place[mention.words[-1]]) for mention in entity.mentions)
        for entity in treebank.coref_entities
    )


@settings(max_examples=60)
@given(corpora(words=ANY_WORDS, labelled=True, speakers=True))
@example([Document.from_tokens(list("abc"), clusters=[[(0, 1)], [(1, 2)], [(1, 1)]])])
def test_conllu_loads_in_udapi(corpus):
    expected, start = [], 0
    for document in corpus:
        expected += [
            sorted((start + first, start + last) for first, last in spans) for spans in document.clusters
        ]
        start += len(document.tokens)
    assert as_udapi_reads(written_or_crossing(corpus, "conllu")[0]) == sorted(expected)


def test_dump_warns_of_a_loss_and_writes_the_file(tmp_path):
    (document,) = loads("[Ada]1 sold [a boat].")
    with pytest.warns(CorewalkWarning, match="conll cannot hold mentions with no label"):
        text = dump(document, tmp_path / "out.conll", format="conll")
    assert (tmp_path / "out.conll").read_text(encoding="utf-8") == text


def test_a_refused_dump_leaves_the_file_as_it_was(tmp_path):
    (tmp_path / "out").write_text("old")
    crossing = Document.from_tokens(list("abc"), clusters=[[(0, 1)], [(1, 2)]])
    with pytest.raises(CorewalkError, match="crossing mentions, as 'a b' and 'b c'"):
        dump(crossing, tmp_path / "out", format="brackets")
    with pytest.raises(CorewalkError, match="unknown format"):
        dump(crossing, tmp_path / "out", format="xml")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_attribute_named_like_a_column_stays_an_attribute():
    document = replace(loads("[Ada]1 and [she]1")[0], attributes={"Cluster": ("x", "y")})
    (back,) = read(write(document, "csv")[0]).documents
    assert (back.gold_groups, list(back.attributes.values())) == ([[0, 1]], [("x", "y")])


@needs_corpora
@pytest.mark.parametrize("format", WRITE_FORMATS)
def test_real_documents_keep_their_clusters(format):
    corpus = load([LITBANK / "11_alices_adventures_in_wonderland_brat.conll", DATA / "gum" / "dev"])
    back = read(write(corpus, format)[0]).documents
    assert list(map(cluster_texts, back)) == list(map(cluster_texts, corpus))


@pytest.mark.parametrize("header", ["(talk); part 0", "(bc/talk); part 001", "(LuoTestCase);", "talk"])
def test_conll_repeats_the_header_by_which_the_scorer_pairs_documents(header):
    (document,) = loads(f"#begin document {header}\n0 Ada (1)\n1 ran -\n#end document")
    assert dump(document, format="conll").startswith(f"#begin document {header}\n")
    assert dump(replace(document, name="b"), format="conll").startswith("#begin document (b); part 000\n")
