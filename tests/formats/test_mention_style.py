"""The style of mentions depends on a document's own words, and on nothing else."""

import json

import pytest

from corewalk.formats import loads
from corewalk.formats.reading import read_uploads
from corewalk.formats.source import BOOK_WORDS

pytestmark = pytest.mark.filterwarnings("ignore::corewalk.CorewalkWarning")

SENTENCE = "He put the watch down. "
BOOK = SENTENCE * (BOOK_WORDS // 5)
STORY = BOOK.removesuffix(SENTENCE)


def styles_of(files, **options):
    styles = []

    def finder(sentences, style, labels, report):
        styles.append(style)
        return iter([(0, 0)])

    read_uploads(files, finder=finder, **options)
    return styles


def test_each_document_gets_the_style_for_its_own_length():
    both = "\n".join(json.dumps({"text": text}) for text in (BOOK, STORY))
    files = [("story.txt", STORY.encode("utf-32")), ("book.txt", BOOK), ("both.jsonl", both)]
    assert styles_of(files) == ["all", "literary", "literary", "all"]
    assert styles_of(files, mentions="all") == ["all"] * 4


def test_tokens_are_counted_without_their_punctuation():
    files = [("a.json", json.dumps({"tokens": text.replace(".", " .").split()})) for text in (STORY, BOOK)]
    assert styles_of(files) == ["all", "literary"]


def test_the_small_finder_gets_the_style_too():
    assert "the watch" in loads(SENTENCE)[0].mention_texts
    assert set(loads(BOOK)[0].mention_texts) == {"He"}
