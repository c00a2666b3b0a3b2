"""GAP's passages: each has one pronoun and two names, and says which name, if either, the pronoun means."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from corewalk.models import Model
from corewalk.text.document import Document, Span
from recipes.running_text import found_in


@dataclass(frozen=True)
class Passage:
    """The pronoun and the names are given as [start, end) in the text. `answers` has one for each name."""

    name: str
    text: str
    pronoun: Span
    names: tuple[Span, ...]
    answers: tuple[bool, ...]


def read_passages(path: Path) -> list[Passage]:
    def place(row: dict[str, str], column: str) -> Span:
        start = int(row[f"{column}-offset"])
        return start, start + len(row[column])

    with path.open(encoding="utf-8", newline="") as file:
        return [
            Passage(
                row["ID"],
                row["Text"],
                place(row, "Pronoun"),
                (place(row, "A"), place(row, "B")),
                (row["A-coref"] == "TRUE", row["B-coref"] == "TRUE"),
            )
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]


def mentions_of(passage: Passage, found: Document) -> list[int | None]:
    """The mentions that best cover the pronoun and the two names, or None for one that was not found."""

    def best(start: int, end: int) -> int | None:
        shares = [
            (min(end, b) - max(start, a)) / (max(end, b) - min(start, a)) for a, b in found.mention_offsets
        ]
        return shares.index(max(shares)) if max(shares, default=0) > 0 else None

    return [best(*place) for place in (passage.pronoun, *passage.names)]


def documents_of(passages: Sequence[Passage]) -> Iterator[Document]:
    """Each passage with the small finder's mentions, of which only the pronoun and the two names have labels.

    A passage is left out if the pronoun means neither name, because its antecedent then has no label.
    """
    for passage in passages:
        found = found_in(passage.text, "all")
        mentions = mentions_of(passage, found)
        if any(passage.answers) and len(set(mentions) - {None}) == 3:
            own = ("meant" if is_meant else "other" for is_meant in (True, *passage.answers))
            labels = map(dict(zip(mentions, own, strict=True)).get, range(len(found.mentions)))
            yield replace(found, name=f"gap-{passage.name}", labels=tuple(labels), proposed=False)


def completed(document: Document, teacher: Model) -> Document:
    """The passage with every mention model-labelled, if the teacher agrees with GAP's own three labels.

    Both of GAP's names are of the pronoun's sex, so its labels alone would teach that sex does not matter.
    """
    roots = teacher.resolve(document).roots
    pairs = {(label, root) for label, root in zip(document.labels, roots, strict=True) if label}
    agrees = len(pairs) == len({root for _, root in pairs}) == 2
    return replace(document, labels=tuple(map(str, roots))) if agrees else document
