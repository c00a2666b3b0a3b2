"""One JSON object as a document, in any of the dialects that count tokens, word pieces or characters."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import accumulate, chain, groupby
from typing import Any

from corewalk.core import limits
from corewalk.english.tokenizer import tokenize
from corewalk.formats import pair_features, plain_text, word_pieces
from corewalk.formats.draft import Draft
from corewalk.formats.source import Source, quoted
from corewalk.text.boundaries import splits_a_word
from corewalk.text.document import Document, Span, text_order

TEXT_KEYS = ("sentences", "cased_words", "tokens", "text", "pair_features")
_NAME_KEYS = ("doc_key", "document_id", "doc_id", "id", "name")
_GOLD_KEYS = ("clusters", "mention_clusters", "span_clusters", "gold_clusters", "clusters_token_offsets")
_SPAN_KEYS = (*_GOLD_KEYS, "mentions", "predicted_clusters")
_LOOKS_LIKE_SPANS = re.compile("cluster|coref|mention|chain|entit")
_LOOKS_LIKE_GOLD = re.compile("cluster|coref|chain|^label|^gold")
_LOOKS_PREDICTED = re.compile("(?:pred|sys|response).*(?:cluster|coref|chain)|(?:cluster|coref|chain).*pred")
_STAND_ALONE = ("he", "she", "it", "they", "him", "i")
_NOBODY = ("", "-", "_", "[SPL]")

Record = dict[str, Any]
# Turns the numbers of a span, as found under some key, into tokens.
Locate = Callable[[str, tuple[int, ...]], Span]


def read_record(record: Record, source: Source, line: int | None) -> Document:
    record = {key.strip().lower(): value for key, value in record.items() if value is not None}
    draft = Draft(source, line, _name(record))
    is_marked = any(key in record for key in (*_SPAN_KEYS, "pair_features"))
    if not is_marked and (unread := next(filter(_LOOKS_LIKE_SPANS.search, record), None)):
        raise draft.refusal(f"the key {quoted(unread)} is not known; give the clusters under 'clusters'")
    if "pair_features" in record and not _has_text_with_spans(record):
        locate = _read_named_mentions(record, draft)
    elif any(key in record for key in ("sentences", "cased_words", "tokens")):
        locate = _read_tokens(record, draft)
    elif isinstance(words := record.get("text", record.get("document")), list):
        locate = _read_tokens({**record, "tokens": words}, draft)
    elif not isinstance(record.get("text"), str):
        raise draft.refusal("the document has no words; give 'sentences', 'text' or 'pair_features'")
    elif is_marked:
        locate = _read_characters(record, draft)
    else:
        return plain_text.from_text(record["text"], draft)
    if not is_marked:
        return plain_text.from_sentences(draft.sentences, draft)

    gold_key = next((key for key in _GOLD_KEYS if key in record), "clusters")
    for label, numbers in _clusters(record, gold_key, draft):
        draft.add_mention(locate(gold_key, numbers), label, line)
    listed = [
        locate("mentions", numbers) for numbers in _spans(record.get("mentions", []), "mentions", draft)
    ]
    for span, given in zip(listed, _labels(record, len(listed), draft), strict=True):
        if span not in draft.labels:
            draft.add_mention(span, given, line)
    predicted: dict[Span, str] = {}
    for label, numbers in _clusters(record, "predicted_clusters", draft):
        span = locate("predicted_clusters", numbers)
        if span in predicted:
            draft.warn(line, "a span is predicted twice, and stays in the cluster that has it first")
        predicted.setdefault(span, label)
        if span not in draft.labels:
            draft.add_mention(span, None, line)
    _warn_of_unread_clusters(record, draft)
    if _look_one_too_long(draft):
        draft.warn(line, "no mention is one word, and pronouns take in the next word; check the spans' ends")
    if "sentences" not in record and "sent_id" not in record and "tokens" in record:
        draft.split_if_unbroken()
    header = record.get("conll_header")
    return draft.finish(
        predicted if "predicted_clusters" in record else None,
        proposed=record.get("proposed") is True,
        conll_header=header if isinstance(header, str) and header.replace("\t", " ").isprintable() else "",
        **_by_mention(record, listed, draft),
    )


def _warn_of_unread_clusters(record: Record, draft: Draft) -> None:
    """A response whose predictions are under an unknown key would silently be scored on its gold clusters."""
    has_gold = any(key in record for key in (*_GOLD_KEYS, "labels"))
    for key, value in record.items():
        if key in _SPAN_KEYS or not isinstance(value, list | dict) or len(key) > 50:
            continue
        if _LOOKS_PREDICTED.search(key):
            if "predicted_clusters" not in record:
                draft.warn(draft.line, f"{quoted(key)} is not read; put predictions in 'predicted_clusters'")
        elif not has_gold and _LOOKS_LIKE_GOLD.search(key):
            draft.warn(draft.line, f"{quoted(key)} is not read; put the gold in 'clusters' or 'labels'")


def _look_one_too_long(draft: Draft) -> bool:
    """Whether the spans seem to exclude their last token, although this dialect includes it."""
    if any(first == last for first, last in draft.labels):
        return False
    tokens = list(chain.from_iterable(draft.sentences))
    return any(last == first + 1 and tokens[first].lower() in _STAND_ALONE for first, last in draft.labels)


def _name(record: Record) -> str:
    key = next((key for key in _NAME_KEYS if type(record.get(key)) in (str, int)), None)
    name = "" if key is None else str(record[key])
    part = record.get("part_id")  # wl-coref gives every part of a document the same id.
    return f"{name}_{part}" if name and key == "document_id" and type(part) is int and part else name


def _is_list_of(value: Any, *kinds: type) -> bool:
    return isinstance(value, list) and set(map(type, value)) <= set(kinds)


def _clusters(record: Record, key: str, draft: Draft) -> Iterator[tuple[str, tuple[int, ...]]]:
    clusters = record.get(key, [])
    if isinstance(clusters, dict):
        clusters = list(clusters.values())
    if not _is_list_of(clusters, list):
        raise draft.refusal(f"'{key}' must be a list of clusters, as [[[0, 1], [4, 4]]]; fix it")
    for label, cluster in enumerate(clusters):
        for numbers in _spans(cluster, key, draft):
            yield str(label), numbers


def _spans(spans: Any, key: str, draft: Draft) -> Iterator[tuple[int, ...]]:
    if not isinstance(spans, list):
        raise draft.refusal(f"'{key}' must be a list of spans, as [[0, 1], [4, 4]]; fix it")
    if len(spans) > limits.MENTIONS:
        raise draft.too_many_mentions(draft.line)
    for span in spans:
        numbers = [_whole(number) for number in span] if isinstance(span, list) else []
        if len(numbers) not in (2, 3) or None in numbers:
            raise draft.refusal(f"'{key}' holds {quoted(span)} for a span; write whole numbers, as [0, 1]")
        yield tuple(numbers)  # type: ignore[arg-type]


def _whole(number: Any) -> int | None:
    """Data frames write 3 as 3.0 or "3"."""
    if type(number) is int:
        return number
    if type(number) is float and number.is_integer():
        return int(number)
    return int(number) if type(number) is str and number.isdecimal() and len(number) < 10 else None


def _labels(record: Record, count: int, draft: Draft) -> list[str | None]:
    if "labels" not in record or "mentions" not in record or any(key in record for key in _GOLD_KEYS):
        return [None] * count
    labels = record["labels"]
    if not _is_list_of(labels, str, int, float, type(None)) or len(labels) != count:
        raise draft.refusal(f"'labels' must have a number, a word or null for each of {count} mentions")
    if any(type(label) is float and not math.isfinite(label) for label in labels):
        raise draft.refusal("'labels' holds NaN or Infinity; write null for a mention with no label")
    numbered = [int(label) if type(label) is float and label.is_integer() else label for label in labels]
    return [None if label in (None, "") else str(label) for label in numbered]


def _has_text_with_spans(record: Record) -> bool:
    """Whether the mentions are spans of a text. If they are given by name, any text is ignored."""
    has_words = any(key in record for key in ("cased_words", "tokens", "text"))
    return "sentences" in record or (has_words and not _is_list_of(record.get("mentions"), str, int))


def _read_named_mentions(record: Record, draft: Draft) -> Locate:
    """A pair-feature document: each mention is one token."""
    names: Any = record.get("mentions")
    if not _is_list_of(names, str, int):
        raise draft.refusal("'mentions' must list a name for each row of the pair features; add it")
    record["mentions"] = [[place, place] for place in range(len(names))]
    return _read_tokens({"sentences": [[str(name) for name in names]]}, draft)


def _read_tokens(record: Record, draft: Draft) -> Locate:
    sentences = _sentences(record, draft)
    starts = [0, *accumulate(map(len, sentences))]
    speakers = _speakers(record, sentences, draft)
    word_of: list[int] | None = None
    if "subtoken_map" in record:
        sentences, word_of, speakers = word_pieces.to_words(record, sentences, speakers, draft)
    draft.sentences = [tuple(sentence) for sentence in sentences if sentence]
    draft.speakers = speakers
    if isinstance(record.get("text"), str):
        draft.original_text = record["text"]
    excludes_end = "cased_words" in record and "sentences" not in record

    def locate(key: str, numbers: tuple[int, ...]) -> Span:
        shown = f"the span {quoted(list(numbers))} in '{key}'"
        if len(numbers) == 3 and "mention_clusters" not in record:
            rule = "write [first, last], or give [sentence, begin, end] under 'mention_clusters'"
            raise draft.refusal(f"{shown} has three numbers; {rule}")
        if len(numbers) == 3:
            sentence, begin, end = numbers
            if not (
                0 <= sentence < len(starts) - 1
                and 0 <= begin < end <= starts[sentence + 1] - starts[sentence]
            ):
                rule = "write [sentence, begin, end], counting from 0 and leaving out the end"
                raise draft.refusal(f"{shown} does not lie within a sentence; {rule}")
            first, last = starts[sentence] + begin, starts[sentence] + end - 1
        else:
            open_ended = excludes_end or key == "span_clusters"
            first, last = numbers[0], numbers[1] - 1 if open_ended else numbers[1]
            if not 0 <= first <= last < starts[-1]:
                rule = f"spans count from 0 and {'leave out' if open_ended else 'include'} their end"
                raise draft.refusal(f"{shown} does not lie within the {starts[-1]} tokens; {rule}")
        if word_of is None:
            return first, last
        return word_of[first], word_of[last]

    return locate


def _sentences(record: Record, draft: Draft) -> list[list[str]]:
    key = next(key for key in ("sentences", "cased_words", "tokens") if key in record)
    words = record[key]
    if _is_list_of(words, list) and all(_is_list_of(sentence, str) for sentence in words):
        return list(words)
    is_flat = _is_list_of(words, str) and (key != "sentences" or not any(" " in word for word in words))
    if not is_flat:
        example = '[["Ada", "left", "."], ["She", "ran", "."]]'
        raise draft.refusal(f"'{key}' must be lists of words in quotes, as {example}; fix it")
    numbers = record.get("sent_id", [0] * len(words))
    if not _is_list_of(numbers, int, str) or len(numbers) != len(words):
        raise draft.refusal(f"'sent_id' must give the sentence of each of the {len(words)} words; fix it")
    runs = groupby(zip(numbers, words, strict=True), key=lambda pair: pair[0])
    return [[word for _, word in run] for _, run in runs]


def _speakers(record: Record, sentences: list[list[str]], draft: Draft) -> list[str]:
    """Each token's speaker. The file may list speakers by sentence and token, by token, or by sentence."""
    speakers = record.get("speakers", record.get("speaker"))
    if not speakers:
        return []
    count = sum(map(len, sentences))
    if _is_list_of(speakers, list):
        speakers = list(chain.from_iterable(speakers))
    elif isinstance(speakers, list) and len(speakers) == len(sentences) != count:
        speakers = [who for who, sentence in zip(speakers, sentences, strict=True) for _ in sentence]
    if not _is_list_of(speakers, str, int, type(None)) or len(speakers) != count:
        draft.warn(draft.line, "the speakers are left out, as there is not one for each word")
        return []
    return ["" if who is None or who in _NOBODY else str(who) for who in speakers]


def _read_characters(record: Record, draft: Draft) -> Locate:
    text = draft.original_text = record["text"]
    found = dict.fromkeys(_spans(record.get("mentions", []), "mentions", draft))
    for key in (*_GOLD_KEYS, "predicted_clusters"):
        found.update(dict.fromkeys(numbers for _, numbers in _clusters(record, key, draft)))
    if len(found) > limits.MENTIONS:
        raise draft.too_many_mentions(draft.line)
    rule = "spans count code points from 0 and leave out their end"
    for numbers in found:
        if len(numbers) != 2 or not 0 <= numbers[0] < numbers[1] <= len(text):
            shown = quoted(list(numbers))
            raise draft.refusal(f"the span {shown} does not lie within the {len(text)} characters; {rule}")
        if splits_a_word(text, numbers[0]) or splits_a_word(text, numbers[1]):
            draft.warn(draft.line, f"a span begins or ends inside a word; check that {rule}")
    draft.sentences, spans = tokenize(text, [(numbers[0], numbers[1]) for numbers in found])
    span_of = dict(zip(found, spans, strict=True))

    def locate(key: str, numbers: tuple[int, ...]) -> Span:
        if (span := span_of[numbers]) is None:
            raise draft.refusal(f"the span {list(numbers)} in '{key}' holds only white space; {rule}")
        return span

    return locate


def _by_mention(record: Record, listed: list[Span], draft: Draft) -> dict[str, Any]:
    """The attributes and pair features, reordered from the order of 'mentions' into text order."""
    attributes = record.get("attributes")
    has_attributes = isinstance(attributes, dict) and any(isinstance(v, list) for v in attributes.values())
    if not has_attributes and "pair_features" not in record:
        return {}
    if len(listed) != len(draft.labels) or len(set(listed)) != len(listed):
        raise draft.refusal("with attributes or pair features, 'mentions' must list each mention once")
    order = sorted(range(len(listed)), key=lambda place: text_order(listed[place]))
    fields: dict[str, Any] = {}
    if has_attributes:
        for name, cells in record["attributes"].items():
            if not _is_list_of(cells, str) or len(cells) != len(listed):
                raise draft.refusal(f"the attribute {quoted(name)} must have a string for each mention")
            fields.setdefault("attributes", {})[name] = tuple(cells[place] for place in order)
    if "pair_features" in record:
        fields["pair_features"] = pair_features.read_matrices(record["pair_features"], order, draft)
    return fields
