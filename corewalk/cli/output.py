"""Results go to standard output or a file; progress and warnings go to standard error."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from corewalk.core.exceptions import CorewalkError
from corewalk.formats.files import check_writable, write_atomically
from corewalk.formats.writing import file_content
from corewalk.metrics import TITLES, Scores

# All control characters but the line break, and those that reverse the rest of a line.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Replace the control characters in a user's text, which a terminal would otherwise obey."""
    return _UNPRINTABLE.sub("\ufffd", text)


def tell(message: str) -> None:
    """Print to standard error. If that fails, carry on, so that the result is not lost."""
    try:
        print(printable(message), file=sys.stderr, flush=True)
    except OSError:
        abandon(sys.stderr)


def warn(message: str) -> None:
    tell(f"warning: {message}")


def abandon(stream: TextIO | None) -> None:
    """Point a broken stream at the null device, or Python would retry it on exit and print an error."""
    if stream is not None:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def checked(out: str | None) -> str | None:
    """Check that the output can be written before long work starts."""
    if out is not None:
        check_writable(out)
    elif sys.stdout is None:
        raise CorewalkError("standard output is closed; give --out FILE")
    return out


def _write(text: str, out: str | None = None) -> None:
    if out is not None:
        write_atomically(out, text)
        return
    checked(None)
    # As UTF-8 whatever the locale, since other programs read it.
    rest = memoryview(text.encode())
    try:
        sys.stdout.flush()
        # When a disk fills up, one write is partial and only the next write fails.
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        abandon(sys.stdout)
        if isinstance(error, BrokenPipeError):
            # The reader, such as `head`, has seen enough.
            sys.exit(1)
        raise CorewalkError(
            f"standard output: cannot be written ({error.strerror}), so the result is incomplete; make room, "
            "or write elsewhere"
        ) from error


def write_report(text: str, out: str | None = None) -> None:
    """Write text that is meant for people, with control characters replaced."""
    _write(printable(text), out)


def write_data(text: str, format: str, out: str | None = None) -> None:
    """A CSV file gets a byte order mark. A pipe does not, as the next program would take it for text."""
    if out is None and sys.stdout is not None and sys.stdout.isatty():
        text = "\t".join(map(printable, text.split("\t")))
    _write(text if out is None else file_content(text, format), out)


def write_json(result: Mapping[str, Any], out: str | None = None) -> None:
    write_data(json.dumps(result, ensure_ascii=False, allow_nan=False) + "\n", "json", out)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Plain columns: the first to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() + "\n"
        for row in [header, *rows]
    )


def score_table(scores: Scores) -> str:
    rows = [
        [name, *(f"{100 * scores[key][part]:.2f}" for part in ("recall", "precision", "f1"))]
        for key, name in TITLES.items()
    ]
    return table(
        ["", "recall", "precision", "F1"], [*rows, ["CoNLL", "", "", f"{100 * scores['conll_f1']:.2f}"]]
    )


@contextmanager
def progress(title: str) -> Iterator[Callable[..., None]]:
    """A bar on a terminal. It gives a `Listener`, which also takes a new `description=`."""
    if not sys.stderr.isatty():
        yield lambda *_, **__: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)

        def advance(fraction: float | None = None, description: str | None = None) -> None:
            bar.update(
                task, completed=fraction, total=None if fraction is None else 1, description=description
            )

        yield advance
