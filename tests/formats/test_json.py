"""The JSON dialects, and what is refused in them."""

import json

import pytest

from corewalk.core.exceptions import CorewalkError
from corewalk.formats import document_to_json
from corewalk.formats.stored.reading import parse_json
from tests.formats.support import FERRY, cluster_texts, read, read_one, refusal

SENTENCES = [["Ada", "Quill", "missed", "the", "ferry", "."], ["She", "saw", "it", "leave", "."]]
WORDS = SENTENCES[0] + SENTENCES[1]
CLUSTERS = [[[0, 1], [6, 6]], [[3, 4], [8, 8]]]
OPEN_ENDED = [[[0, 2], [6, 7]], [[3, 5], [8, 9]]]
RECORD = {"sentences": SENTENCES, "clusters": CLUSTERS}
BUSH = {"mentions": ["President Bush", "he"], "labels": [0, 0], "pair_features": {"f": [[0, 0], [1, 0]]}}


@pytest.mark.parametrize(
    "record",
    [
        {"cased_words": WORDS, "sent_id": [0] * 6 + [1] * 5, "span_clusters": OPEN_ENDED},
        {"cased_words": WORDS, "sent_id": [0] * 6 + [1] * 5, "clusters": OPEN_ENDED},
        {"tokens": WORDS, "clusters": CLUSTERS},
        {"document": WORDS, "clusters": CLUSTERS},
        {"Sentences": SENTENCES, "CLUSTERS": CLUSTERS, "mentions": None},
        {"sentences": SENTENCES, "clusters": {"Ada": [[0.0, 1.0], ["6", "6"]], "ferry": CLUSTERS[1]}},
        {
            "sentences": SENTENCES,
            "mentions": [[8, 8], [0, 1], [6, 6], [3, 4]],
            "labels": ["b", "a", "a", "b"],
        },
        {
            "sentences": [SENTENCES[0], [], SENTENCES[1]],
            "mention_clusters": [[[0, 0, 2], [2, 0, 1]], [[0, 3, 5], [2, 2, 3]]],
        },
        {
            "text": "Ada Quill missed the ferry. She saw it leave.",
            "clusters": [[[0, 10], [27, 31]], [[17, 26], [36, 38]]],
        },
        {
            "sentences": [
                ["<s>", "Ada", "ĠQu", "ill", "Ġthe", "Ġferry", "</s>"],
                ["<s>", "ĠShe", "Ġit", "</s>"],
            ],
            "subtoken_map": [0, 0, 1, 1, 2, 3, 3, 4, 4, 5, 5],
            "clusters": [[[1, 3], [7, 8]], [[4, 5], [9, 9]]],
        },
    ],
)
def test_each_dialect_gives_the_same_clusters(record):
    assert cluster_texts(read_one(json.dumps(record))) == FERRY


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([RECORD, RECORD], indent=2),
        json.dumps({"documents": [RECORD, RECORD]}),
        json.dumps(RECORD, indent=1) * 2,
        f"// two\n{json.dumps(RECORD)},\n\n{json.dumps(RECORD)}",
    ],
    ids=["an array", "a wrapper", "one after another", "comments and commas"],
)
def test_records_are_found_in_any_layout(text):
    assert [cluster_texts(document) for document in read(text).documents] == [FERRY, FERRY]


def test_the_output_of_resolve_reads_back():
    predicted = [[[0, 1], [8, 8]], [[6, 6]], [[9, 9]]]
    extras = {
        "predicted_clusters": predicted,
        "roots": [0, 1, 2, 0],
        "stops": [1, 1, 1, 0],
        "transitions": [[0]],
    }
    document = read_one(json.dumps(document_to_json(read_one(json.dumps(RECORD))) | extras))
    assert cluster_texts(document) == FERRY
    assert document.predicted_labels == ("0", None, "1", "0", "2")
    assert document_to_json(document)["predicted_clusters"] == predicted


def test_pair_features_follow_their_mentions_into_text_order():
    record = {
        "sentences": [["a", "b"]],
        "mentions": [[1, 1], [0, 0]],
        "pair_features": {"f": [[0, 7], [0, 0]]},
    }
    assert read_one(json.dumps(record)).pair_features["f"].tolist() == [[0, 0], [7, 0]]


def test_a_pair_feature_document_reads_back_and_its_diagonal_is_ignored():
    document = read_one(json.dumps(BUSH | {"pair_features": {"f": [[None, 0], [1, float("nan")]]}}))
    assert document.mention_texts == ("President Bush", "he")
    assert document.pair_features["f"].tolist() == [[0, 0], [1, 0]]
    assert read_one(json.dumps(document_to_json(document))) == document


@pytest.mark.parametrize(
    ("record", "warning"),
    [
        ({"sentences": SENTENCES, "clusters": OPEN_ENDED}, "check the spans' ends"),
        ({"text": "Ada saw Bo", "clusters": [[[0, 2], [8, 10]]]}, "inside a word"),
        (RECORD | {"speakers": [["Ada"]]}, "speakers are left out"),
        ({"sentences": SENTENCES, "clusters": [[[0, 1], [6, 6]], [[6, 6]]]}, "marked twice"),
        ({"sentences": SENTENCES, "clusters": []}, "no mentions"),
        ({"sentences": SENTENCES}, "proposals"),
        ({"text": "Ada missed the ferry."}, "proposals"),
    ],
)
def test_what_is_amiss_gets_a_warning(record, warning):
    assert read_one(json.dumps(record), warns=warning).tokens[0] in ("Ada", "Ad")


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (RECORD | {"clusters": [[[1, 0]]]}, "does not lie within the 11 tokens"),
        (RECORD | {"clusters": [[[-1, 0]]]}, "does not lie within the 11 tokens"),
        (RECORD | {"clusters": [[[0, 1.5]]]}, "whole numbers"),
        (RECORD | {"clusters": [[[0, True]]]}, "whole numbers"),
        (RECORD | {"clusters": [[[0, 1, 2]]]}, "three numbers"),
        (RECORD | {"clusters": [[0, 1]]}, "for a span"),
        (RECORD | {"sentences": ["Ada left.", "She ran."]}, "lists of words"),
        (RECORD | {"sentences": [["Ada", 4]]}, "lists of words"),
        (RECORD | {"subtoken_map": [0]}, "subtoken_map"),
        ({"sentences": SENTENCES, "mention_clusters": [[[0, 5, 7]]]}, "within a sentence"),
        ({"sentences": SENTENCES, "coref_chains": CLUSTERS}, "'coref_chains' is not known"),
        ({"text": "Ada", "clusters": [[[0, 4]]]}, "within the 3 characters"),
        ({"text": "a  b", "clusters": [[[1, 2]]]}, "only white space"),
        ({"clusters": CLUSTERS}, "no words"),
        (BUSH | {"labels": [0]}, "each of 2 mentions"),
        (BUSH | {"labels": [0, float("nan")]}, "NaN"),
        (BUSH | {"pair_features": {"f": [[0, 0]]}}, "2 rows"),
        (BUSH | {"pair_features": {"f": [[0, 0], [1]]}}, "2 numbers in row 1"),
        (BUSH | {"pair_features": {"f": [[0, 0], [float("nan"), 0]]}}, "NaN in row 1, column 0"),
        (BUSH | {"pair_features": {"f": [[0, 1e300], [0, 0]]}}, "within the limit"),
        (BUSH | {"pair_features": {"f": [[0, 10**400], [0, 0]]}}, "within the limit"),
        (BUSH | {"pair_features": {"f": [[0, "1"], [0, 0]]}}, "'1' in row 0, column 1"),
        (BUSH | {"pair_features": {"stop": [[0, 0], [0, 0]]}}, "stop weight"),
        ({"sentences": [["\ud800"]], "clusters": []}, "half of a character"),
        ([[1]], "a JSON object"),
    ],
)
def test_a_bad_record_is_refused_at_its_line(record, cause):
    message = refusal(f"{json.dumps(RECORD)}\n{json.dumps(record)}\n")
    assert message.startswith("file: line 2: ")
    assert cause in message


def test_a_record_cut_anywhere_is_refused_at_its_line_and_never_read_as_prose():
    whole = json.dumps(RECORD)
    for length in range(1, len(whole)):
        assert refusal(whole[:length]).startswith("file: line 1: ")
        assert refusal(f"{whole}\n{whole[:length]}\n").startswith("file: line 2: ")
        assert refusal(f"{whole[length:]}\n{whole}\n").startswith("file: line 1: ")


@pytest.mark.parametrize("text", ["[" * 100_000, '{"a":' * 100_000])
def test_deep_nesting_is_refused_by_name(text):
    assert "nested too deeply" in refusal(text)


def test_a_python_literal_and_a_model_are_not_prose():
    assert "not valid JSON" in refusal(repr(RECORD))
    assert "its own model files" in refusal('{"format": "corewalk-model", "version": 1}')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": "NaN",\n"b": NaN}', "line 2: .*invalid character"),
        ('{"a": [1,\n2', "line 2: the JSON is cut off"),
        ('{"a": [1,\n2,]}', "line 2: .*comma"),
        ("[" * 100_000, "nested too deeply"),
        ("1" * 5000, "out of range"),
        ("", "empty"),
    ],
)
def test_parse_json_names_the_line(text, message):
    with pytest.raises(CorewalkError, match=message):
        parse_json(text, "model.json")


def test_parse_json_counts_no_bracket_in_a_string_and_keeps_whole_characters():
    value = ["[" * 200, "🙂", "\\ud800", '"[']
    assert parse_json(json.dumps(value), "a") == value
