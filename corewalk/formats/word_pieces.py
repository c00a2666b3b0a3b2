"""SpanBERT's JSON: segments of word pieces, which `subtoken_map` maps to words."""

from itertools import chain, groupby, pairwise
from typing import Any

from corewalk.formats.draft import Draft

_SPECIAL = frozenset({"[CLS]", "[SEP]", "[PAD]", "<s>", "</s>", "<pad>"})


def to_words(
    record: dict[str, Any], segments: list[list[str]], speakers: list[str], draft: Draft
) -> tuple[list[list[str]], list[int], list[str]]:
    """The sentences of words, the word that each piece belongs to, and each word's speaker."""
    pieces = list(chain.from_iterable(segments))
    owners = _rising_numbers(record["subtoken_map"], "subtoken_map", len(pieces), draft)
    by_segment = [number for number, segment in enumerate(segments) for _ in segment]
    sentence_of = _rising_numbers(record.get("sentence_map", by_segment), "sentence_map", len(pieces), draft)

    first_pieces: list[int] = []
    parts: list[list[str]] = []
    word_of: list[int] = []
    for place, piece in enumerate(pieces):
        if piece not in _SPECIAL:
            if not parts or owners[place] != owners[first_pieces[-1]]:
                first_pieces.append(place)
                parts.append([piece.lstrip("▁Ġ")])
            else:
                parts[-1].append(piece.removeprefix("##"))
        word_of.append(max(len(parts) - 1, 0))
    if pieces and not parts:
        raise draft.refusal("the word pieces hold no word; fix 'sentences'")
    # "[CLS]" belongs to the word that follows it, where the map says so.
    for place in range(len(pieces) - 2, -1, -1):
        if pieces[place] in _SPECIAL and owners[place] == owners[place + 1]:
            word_of[place] = word_of[place + 1]

    words = ["".join(word) or "_" for word in parts]
    whole = record.get("tokens")  # Some files keep the words too, with no "[UNK]" and in their original case.
    if isinstance(whole, list) and len(whole) == len(words) and all(type(word) is str for word in whole):
        words = whole
    runs = groupby(zip(first_pieces, words, strict=True), key=lambda pair: sentence_of[pair[0]])
    sentences = [[word for _, word in run] for _, run in runs]
    return sentences, word_of, [speakers[place] for place in first_pieces] if speakers else []


def _rising_numbers(numbers: Any, key: str, count: int, draft: Draft) -> list[int]:
    if isinstance(numbers, list) and numbers and all(isinstance(row, list) for row in numbers):
        numbers = list(chain.from_iterable(numbers))
    fits = isinstance(numbers, list) and len(numbers) == count and all(type(n) is int for n in numbers)
    if not fits or (key == "subtoken_map" and any(after < before for before, after in pairwise(numbers))):
        raise draft.refusal(f"'{key}' must have a rising number for each of the {count} word pieces; fix it")
    return list(numbers)
