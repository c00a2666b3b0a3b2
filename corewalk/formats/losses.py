"""What a format cannot hold. Writing is refused if a span would be wrong; any other loss gets a warning."""

import re
from collections.abc import Sequence

from corewalk.core.exceptions import CorewalkError
from corewalk.formats.source import quoted
from corewalk.text.document import Document

# The fields of `Document` that a format may be unable to hold.
OPTIONAL_FIELDS = {
    "speakers": "speakers, which are left out",
    "attributes": "mention attributes, which are left out",
    "pair_features": "pair features, which are left out",
    "predicted_labels": "predicted clusters beside the gold ones, which are left out",
}
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\ufeff]+")


class Losses:
    """Collects, while documents are written in one format, what each of them loses."""

    def __init__(self, format: str) -> None:
        self._format = format
        self._names: dict[str, dict[str, None]] = {}

    def note(self, document: Document, what: str) -> None:
        self.say(document, f"{self._format} cannot hold {what}; jsonl keeps everything")

    def say(self, document: Document, message: str) -> None:
        self._names.setdefault(message, {})[document.name] = None

    def messages(self) -> list[str]:
        return [
            f"{next(iter(names))}{f' and {len(names) - 1} more' if len(names) > 1 else ''}: {message}"
            for message, names in self._names.items()
        ]

    def one_line(self, text: str, document: Document, space: str = " ") -> str:
        """The text with each run of white space or control characters replaced by `space`."""
        if text.isalnum():
            return text
        written = _SPACE_OR_CONTROL.sub(space, text).strip() or "_"
        if written != text:
            self.note(document, "some white space in a word or name, which is changed")
        return written

    def cluster_numbers(self, document: Document) -> list[int]:
        """A cluster for every mention, for the formats in which a mention must have one."""
        numbers: list[int] = document.label_numbers.tolist()
        unlabelled = [mention for mention, number in enumerate(numbers) if number < 0]
        if unlabelled:
            self.note(document, "mentions with no label, so each becomes a singleton")
        for number, mention in enumerate(unlabelled, len(document.gold_groups)):
            numbers[mention] = number
        return numbers

    def refuse_crossing(self, document: Document, clusters: Sequence[int] | None = None) -> None:
        """Refuse mentions that overlap without nesting; given `clusters`, only if they share a cluster."""
        stacks: dict[int, list[int]] = {}
        for mention, (first, last) in enumerate(document.mentions):
            around = stacks.setdefault(0 if clusters is None else clusters[mention], [])
            while around and document.mentions[around[-1]][1] < first:
                around.pop()
            if around and document.mentions[around[-1]][1] < last:
                one, other = (quoted(document.mention_texts[which]) for which in (around[-1], mention))
                kind = "crossing mentions" + ("" if clusters is None else " of one cluster")
                raise CorewalkError(
                    f"{document.name}: {self._format} cannot hold {kind}, as {one} and {other} are; "
                    "write jsonl, or remove one of them"
                )
            around.append(mention)
