"""Short ways to read a text and look at what came of it, and a strategy for documents."""

from dataclasses import replace

from hypothesis import strategies as st

from corewalk.formats import read_upload
from corewalk.text.document import Document, text_order

FERRY = [["Ada Quill", "She"], ["the ferry", "it"]]


def read(data, name="file", format=None):
    reading = read_upload(name, data, format)
    assert not reading.failures
    return reading


def read_one(data, name="file", warns=None):
    """The only document, which must give no warning but one that holds `warns`."""
    reading = read(data, name)
    assert [warns in warning for warning in reading.warnings] == [True] if warns else not reading.warnings
    (document,) = reading.documents
    return document


def refusal(data, name="file", format=None):
    reading = read_upload(name, data, format)
    assert not reading.documents
    (message,) = reading.failures
    return message


def cluster_texts(document):
    return [[document.mention_texts[mention] for mention in members] for members in document.gold_groups]


ODD_WORDS = [
    *("#", "#end", "-", "_", "*", "(", ")", "(1)", "1)", "|", "[", "]", "]1", "\\", "\\[", "_{", "1", "007"),
    *('"', "'", "'=1", "=1+1", "@x", ",", ";", "NA", "mention", "Entity=(e1)", "I.", "n't", "```", "{"),
    *("<img>", "$x$", "![](u)", "Zoë", "हिन्दी", "漢字", "👩‍🎨"),
]
WORDS = st.sampled_from(ODD_WORDS) | st.text(
    st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=4
)
ANY_WORDS = (
    WORDS | st.text(max_size=4) | st.sampled_from(["a b", "a\tb", "a\nb", "\x00", "\u2028", "\ufeff", " "])
)


@st.composite
def documents(draw, words=WORDS, labelled=False, speakers=False, attributes=False):
    sentences = draw(st.lists(st.lists(words, min_size=1, max_size=5).map(tuple), min_size=1, max_size=3))
    token = st.integers(0, sum(map(len, sentences)) - 1)
    spans = draw(st.sets(st.tuples(token, token).map(sorted).map(tuple), min_size=1, max_size=6))
    mentions = tuple(sorted(spans, key=text_order))
    label = st.sampled_from(["a", "b", "c"] if labelled else ["a", "b", "c", None])
    document = Document(
        draw(words.filter(bool)), tuple(sentences), mentions, tuple(draw(label) for _ in mentions)
    )
    if speakers and draw(st.booleans()):
        who = [draw(st.sampled_from(["Ada", "Speaker#1"]))]
        who += [draw(st.sampled_from(["Ada", "Zoë", ""])) for _ in sentences[1:]]
        by_token = (speaker for speaker, sentence in zip(who, sentences, strict=True) for _ in sentence)
        document = replace(document, speakers=tuple(by_token))
    if attributes:
        names = draw(st.sets(st.sampled_from(["gender", "=A1", "a, b", "$x$"]), max_size=2))
        cells = {name: tuple(draw(words | st.just("")) for _ in mentions) for name in sorted(names)}
        document = replace(document, attributes=cells)
    return document


def cross(one, other):
    return one[0] < other[0] <= one[1] < other[1]
