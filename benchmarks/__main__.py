"""Measure the speed, and print the table of docs/performance.md. Exits with 1 if a target is missed."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from unittest import mock

from threadpoolctl import threadpool_limits

from benchmarks import encoder, growth, novels, speed
from benchmarks.timing import Row, markdown_table
from recipes.corpora import Corpora, parser_with_corpora


def slider(corpora: Corpora) -> Iterable[Row]:
    # Only this part and the next need Playwright.
    from benchmarks.slider import measure

    return measure(corpora)


def classroom(corpora: Corpora) -> Iterable[Row]:
    from benchmarks.classroom import measure

    return measure(corpora)


PARTS: dict[str, Callable[[Corpora], Iterable[Row]]] = {
    "objectives": speed.objectives,
    "commands": speed.commands,
    "long": speed.long_documents,
    "growth": growth.measure,
    "novels": novels.measure,
    "encoder": encoder.measure,
    "slider": slider,
    "classroom": classroom,
}


def main() -> int:
    parser = parser_with_corpora(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="which parts")
    arguments = parser.parse_args()
    rows: list[Row] = []
    for part in arguments.only:
        # An empty home, so that the default model is rich whatever its user has chosen.
        with (
            threadpool_limits(1),
            tempfile.TemporaryDirectory() as home,
            mock.patch.dict(os.environ, COREWALK_HOME=home),
        ):
            for row in PARTS[part](arguments.corpora):
                # Progress, and what a run that is cut short leaves behind.
                print(markdown_table([row]).splitlines()[-1], file=sys.stderr)
                rows.append(row)
    print(markdown_table(rows))
    return int(not all(row.holds for row in rows))


if __name__ == "__main__":
    sys.exit(main())
