"""Whatever a parser is given, the outcome is sound documents or our own error."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corewalk.core.exceptions import CorewalkError
from corewalk.formats import WRITE_FORMATS, read_upload
from corewalk.formats.registry import FORMATS
from corewalk.formats.stored.reading import parse_json
from corewalk.formats.writing import write
from corewalk.text.document import text_order
from tests.formats.test_files import STORY, zipped
from tests.support import CASES, REFERENCE

SEEDS = [path.read_bytes() for path in sorted(CASES.iterdir()) if not path.name.endswith(".expected.json")]
SEEDS += [(REFERENCE / "walk" / "bush.json").read_bytes(), zipped({"a.txt": STORY, "b/c.txt": STORY})]
PIECES = [
    *"\n\t ,;|()[]{}\"'\\#-_=*.019\x00\ud800\ufeff²٣é",
    *("#begin document", "#end document", "# newdoc", "# document:", "# tokenized", "Entity=", "[1/2]", "]1"),
    *(
        "(1",
        "1)",
        "mention",
        "cluster",
        "sentence",
        "1\ta\t_\t_\t_\t_\t_\t_\t_\t",
        "\\ud800",
        "NaN",
        "1e999",
        "Ada",
    ),
]
KEYS = [
    *("sentences", "tokens", "text", "cased_words", "sent_id", "clusters", "mentions", "labels", "speakers"),
    *("mention_clusters", "span_clusters", "predicted_clusters", "subtoken_map", "sentence_map", "doc_key"),
    *("pair_features", "attributes", "documents", "document", "document_id", "part_id", "proposed"),
]
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 3)
    | st.floats()
    | st.sampled_from(["", "a", "[CLS]", "a b", "²"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2),
    max_leaves=8,
)
RECORDS = [json.loads(seed.split(b"\n{")[0]) for seed in SEEDS if seed.startswith(b"{")]


def check(data, format=None):
    reading = read_upload("file", data, format)
    assert reading.documents or reading.failures
    for message in reading.failures + reading.warnings:
        assert message.encode()
    for document in reading.documents:
        assert document.name
        assert all(document.sentences)
        assert list(document.mentions) == sorted(set(document.mentions), key=text_order)
        assert document.speakers is None or len(document.speakers) == len(document.tokens)
        for cells in (document.labels, document.predicted_labels, *document.attributes.values()):
            assert cells is None or len(cells) == len(document.mentions)
        assert read_upload("again", write(document, "jsonl")[0].encode()).documents == [document]
        for other in WRITE_FORMATS:
            with contextlib.suppress(CorewalkError):
                write(document, other)[0].encode()


@pytest.mark.parametrize("format", [None, *FORMATS])
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
    | st.text(max_size=20)
    | st.binary(max_size=20)
)
def test_any_text_or_bytes(format, data):
    check(data, format)


@pytest.mark.parametrize("seed", range(len(SEEDS)))
@settings(max_examples=50)
@given(st.randoms(use_true_random=True))
def test_a_damaged_case(seed, random):
    data = SEEDS[seed]
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(data) + 1)
        piece = random.choice(
            [b"", random.randbytes(1), random.choice(PIECES).encode(errors="surrogatepass")]
        )
        data = data[:start] + piece + data[start + random.choice([0, 1, 1, 5, 40, 2000]) :]
    check(data)


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: "-".join(record)[:40])
@settings(max_examples=50)
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2))
def test_json_with_any_value_under_any_key(record, changes):
    check(json.dumps(record | changes))


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_parse_json_gives_only_what_json_can_write(text):
    with contextlib.suppress(CorewalkError):
        assert json.dumps(parse_json(text, "file"), allow_nan=False, ensure_ascii=False).encode()
