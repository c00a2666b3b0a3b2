import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

import corewalk
from corewalk.display.html import MOST_TOKENS
from tests.support import SAMPLES

MARKUP = '<img src=x onerror="alert(1)">'


class Page(HTMLParser):
    """The words of a display, its tags, and the words within each mention."""

    def __init__(self, thing):
        super().__init__()
        self.words, self.tags, self.mentions, self._open = "", set(), {}, []
        self.feed(thing._repr_html_())
        assert self._open == []

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._open.append((tag, dict(attributes).get("title")))

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag

    def handle_data(self, text):
        self.words += text
        for _, title in self._open if self._open[-1][0] != "sub" else ():
            self.mentions[title] = self.mentions.get(title, "") + text


@pytest.fixture(scope="module")
def story():
    return corewalk.load(SAMPLES / "nested.txt")[0]


def test_a_document_shows_each_mention_around_its_words(story):
    page = Page(story)
    assert "12 mentions, 4 gold clusters" in page.words
    for number, text in enumerate(story.mention_texts):
        assert page.mentions[f"mention {number}"].replace(" ", "") == text.replace(" ", "")


def test_crossing_mentions_lose_no_word():
    page = Page(corewalk.Document.from_tokens(list("abcde"), [(0, 2), (1, 3), (3, 4)]))
    assert page.words.replace("→?", "").endswith("no gold labelsa b c d e")
    assert {"mention 0", "mention 1", "mention 2"} <= page.mentions.keys()


def test_a_resolution_shows_its_clusters_and_the_score_that_score_gives(story):
    resolution = corewalk.load_model("basic").with_weights(stop=5).resolve(story)
    f1 = corewalk.score(story, resolution)["conll_f1"]
    assert f"{len(resolution.groups)} clusters by roots, CoNLL F1 {100 * f1:.1f}" in Page(resolution).words
    assert "CoNLL" not in Page(resolution.model.resolve(story.without_labels())).words


@pytest.mark.parametrize("options", [{}, {"model": "max-antecedent"}, {"max_steps": 0}], ids=str)
@pytest.mark.filterwarnings("ignore::corewalk.CorewalkWarning")
def test_a_fit_shows_how_it_ended_and_its_model_marks_a_flattering_score(story, options):
    fit = corewalk.train(story, **options)
    page = Page(fit)
    assert f"{fit.objective:,.4f}".replace("-", "−") in page.words
    assert ("used up its steps" in page.words) == (not fit.converged)
    assert "polyline" in page.tags
    assert "trained on this document" in Page(fit.model.resolve(story)).words


def test_a_model_shows_its_largest_weights_with_their_meaning():
    model = corewalk.load_model("rich")
    name, words = model.features.names[np.abs(model.vector).argmax()], Page(model).words
    assert name in words
    assert model.features.describe(name) in words
    assert f"{len(model.weights) - 25:,} smaller weights" in words


def test_a_long_document_stays_short():
    document = corewalk.Document.from_tokens([["Ada", "ran"]] * 600, [(k, k + 2) for k in range(0, 1190, 3)])
    for thing in (document, corewalk.load_model("basic").resolve(document)):
        assert f"{1200 - MOST_TOKENS} more tokens" in Page(thing).words
        assert len(thing._repr_html_()) < 50_000
    assert "0 mentions" in Page(corewalk.Document.from_tokens([])).words


def test_a_users_text_stays_text():
    document = corewalk.Document.from_tokens([MARKUP, MARKUP], clusters=[[(0, 0), (1, 1)]], name=MARKUP)
    document = replace(document, pair_features={MARKUP: np.ones((2, 2))}, warnings=(MARKUP,))
    fit = corewalk.train(document, roots="first", credits=[MARKUP])
    for thing in (document, fit, fit.model, fit.model.resolve(document)):
        page = Page(thing)
        assert MARKUP in page.words
        assert page.tags <= {"div", "span", "b", "sub", "table", "tr", "th", "td", "svg", "polyline"}


def test_without_anywidget_displays_work_and_explore_says_what_to_install():
    script = (
        "import sys; sys.modules['anywidget'] = None; import corewalk\n"
        "(story,) = corewalk.loads('[Ada]1 left.')\n"
        "assert 'Ada' in story._repr_html_() and 'streamlit' not in sys.modules\n"
        "corewalk.explore(story)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "CorewalkError: explore needs anywidget" in done.stderr
