"""Results go to standard output or a file; progress and warnings go to standard error."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from corewalk.core.exceptions import CorewalkError
from corewalk.formats.files import write_atomically
from corewalk.metrics import TITLES, Scores


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def check_out(out: str | None) -> None:
    """Refuse before long work, not after it."""
    if out is not None and (Path(out).is_dir() or not Path(out).parent.is_dir()):
        raise CorewalkError(f"{out}: cannot be written; name a file in a folder that exists")


def write(text: str, out: str | None = None) -> None:
    if out is not None:
        write_atomically(out, text)
        return
    # As UTF-8 whatever the locale, since other programs read it.
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def write_json(result: Mapping[str, Any], out: str | None = None) -> None:
    write(json.dumps(result, ensure_ascii=False, allow_nan=False) + "\n", out)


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
    """A bar where a person is watching. Call it with `completed=`, `total=` or `description=`."""
    if not sys.stderr.isatty():
        yield lambda **_: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda **news: bar.update(task, **news)
