"""How long reading takes, and that the time grows in proportion to size.

    python -m benchmarks.reading [CORPORA]

Times are CPU times, the least of three. Growth is the time for four times the input over the time for
the input, so 4 is linear and 16 quadratic; the inputs include those that trip a careless parser.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from corewalk.formats import WRITE_FORMATS, load, read_upload
from corewalk.formats.writing import write
from recipes.corpora import parser_with_corpora

SIZE = 200_000
# Each is a beginning, a piece that is repeated to the size, and an end.
AWKWARD = {
    "prose": ("", "Slowly, and very quietly, then. ", ""),
    "one long word": ("", "a", ""),
    "one long sentence": ("", "very old, ", ""),
    "initials": ("", "a.", ""),
    "apostrophes": ("", "a'", ""),
    "white space": ("a", " \n", "b"),
    "labels that never close": ("[", "]_{a", ""),
    "escaped brackets": ("[a]1", "\\[", ""),
    "many bracket documents": ("", "# document: a\n[a]1\n", ""),
    "a JSON string that never ends": ('{"text": "', '\\"', ""),
    "many JSON documents of one name": ("", '{"doc_key": "a", "tokens": ["a"], "mentions": [[0, 0]]}\n', ""),
    "one span again and again": ("#begin document\nd 0 0 a ", "(1)", ""),
    "blank CoNLL lines": ("#begin document\nd 0 0 a (1)", "\n", ""),
    "a CoNLL cell with no bracket": ("#begin document\nd 0 0 a ", "1", ""),
    "a long CoNLL header": ("#begin document ", "(part 0 ", ""),
    "a long CoNLL-U cell": ("1\ta\t_\t_\t_\t_\t_\t_\t_\t=", "| ", ""),
    "quotes in a table": ("mention,cluster\n", '" ', ""),
    "a long table": ("document,mention\n", "a,b\n", ""),
}


def seconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def count_cells(files: list[Path]) -> int:
    """The least that any reader of these files must do."""
    return sum(len(line.split("\t")) for path in files for line in path.read_text("utf-8").split("\n"))


def growth(small: str, large: str) -> str:
    before, after = (seconds(partial(read_upload, "file", text.encode())) for text in (small, large))
    return f"{after / before:4.1f}  ({len(large) / 1e6 / after:.1f} MB/s)"


def main() -> None:
    corpora = parser_with_corpora(__doc__).parse_args().corpora
    files = sorted(corpora.litbank_folder.iterdir())
    splitting = seconds(partial(count_cells, files))
    reading = seconds(partial(load, files))
    print(f"LitBank, {len(files)} files: {reading:.2f} s, {reading / splitting:.1f} times a bare split")
    print("Growth:")
    documents = corpora.gum_dev
    for format in WRITE_FORMATS:
        small, large = (write(documents * copies, format)[0] for copies in (2, 8))
        print(f"  GUM dev as {format:24}{growth(small, large)}")
    for name, (start, piece, end) in AWKWARD.items():
        small, large = (start + piece * (size // len(piece)) + end for size in (SIZE, 4 * SIZE))
        print(f"  {name:35}{growth(small, large)}")


if __name__ == "__main__":
    main()
