"""The file being read, as a format's tests and its reader see it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Listener, Progress
from corewalk.display.words import shorten
from corewalk.text.document import Span

# Yields mentions in text order, given sentences, a mention style, speakers' names and a progress callback.
Finder = Callable[[Sequence[Sequence[str]], str, Sequence[Span], Listener], Iterator[Span]]
# Takes a number of words and of mentions, and refuses if they are too many.
RoomCheck = Callable[[int, int], None]

CUT_OFF = "the file seems to be cut off; get the whole file"
# From this many words on a text counts as a book, whose reader wants the cast and not every thing.
BOOK_WORDS = 5_000


class UnknownFormat(CorewalkError):
    """The file is not damaged, but holds no documents. In a folder or a zip, the file is skipped."""


class FileText(NamedTuple):
    """`head` is the start of `text`, which is enough for most tests. `ending` is in lower case."""

    text: str
    head: str
    ending: str


@dataclass
class Source:
    """A file's name for messages, the options for reading it, and the warnings that reading it gives."""

    name: str
    warnings: list[str] = field(default_factory=list)
    named_encoding: str | None = None
    is_cut_off: bool = False
    mention_style: str = "auto"
    finder: Finder | None = None
    room: RoomCheck | None = None
    progress: Progress = field(default_factory=Progress)

    def style_for(self, words: int) -> str:
        """The style of mentions to find in a document of so many words."""
        if self.mention_style != "auto":
            return self.mention_style
        return "literary" if words >= BOOK_WORDS else "all"

    def message(self, line: int | None, text: str) -> str:
        return f"{self.name}: {text}" if line is None else f"{self.name}: line {line}: {text}"

    def refusal(
        self, line: int | None, text: str, kind: type[CorewalkError] = CorewalkError
    ) -> CorewalkError:
        cause = f"{text.partition('; ')[0]}: {CUT_OFF}" if self.is_cut_off else text
        return kind(self.message(line, cause))

    def warn(self, line: int | None, text: str) -> None:
        self.warnings.append(self.message(line, text))


def quoted(value: object) -> str:
    """A piece of the user's file, short enough for a one-line message."""
    return repr(shorten(value, 60)) if isinstance(value, str) else shorten(repr(value), 60)


def line_at(text: str, place: int) -> int:
    return text.count("\n", 0, place) + 1
