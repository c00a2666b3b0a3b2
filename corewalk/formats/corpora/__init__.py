"""Downloading LitBank and GUM from GitHub, at fixed commits and with each file's checksum.

NAME.sha256 lists a corpus's files as `sha256sum` does, by their paths within the corpus's folder.
"""

import hashlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Listener, ignore
from corewalk.formats.files import read_bytes, write_atomically

GITHUB = "https://raw.githubusercontent.com"
_AT_ONCE = 6
_PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Corpus:
    """Attributes:
    source: the repository and its commit.
    folders: for each of our folders, the repository's folder that has its files.
    labelled: our folder of the documents to train on.
    folds: the documents of each fold, by the numbers with which their names begin.
    """

    name: str
    source: str
    folders: Mapping[str, str]
    labelled: str
    credit: str
    folds: Mapping[int, str] = field(default_factory=dict)

    def checksums(self) -> dict[str, str]:
        lines = Path(__file__).with_name(f"{self.name}.sha256").read_text("utf-8").splitlines()
        return {path: checksum for checksum, path in map(str.split, lines)}

    def address_of(self, path: str) -> str:
        file = PurePosixPath(path)
        return f"{GITHUB}/{PurePosixPath(self.source, self.folders[str(file.parent)], file.name)}"

    def folds_table(self) -> str:
        """The text of a file for `evaluate --folds`."""
        files = map(PurePosixPath, self.checksums())
        names = {
            file.stem.partition("_")[0]: file.stem for file in files if file.parent.name == self.labelled
        }
        rows = [
            f"{names[number]}\t{fold}\n" for fold, numbers in self.folds.items() for number in numbers.split()
        ]
        return "".join(["document\tfold\n", *rows])


CORPORA = {
    "litbank": Corpus(
        "litbank",
        "dbamman/litbank/3e50db0",
        {"documents": "coref/conll", "kinds": "coref/tsv", "quotations": "quotations/tsv"},
        "documents",
        "LitBank was labelled by David Bamman, Olivia Lewke and Anya Mansoor, and its quotations by Matthew "
        "Sims and David Bamman. It is under CC BY 4.0.",
        # From github.com/dbamman/lrec2020-coref. Folds 0 and 1 are kept for a final test.
        {
            2: "11 1260 145 18581 2641 3268 36 514 541 62",
            3: "110 11231 113 217 41 472 5230 73 766 8867",
            4: "1064 120 160 2084 2891 3457 4051 434 521 543",
            5: "1342 155 174 2005 2775 550 599 78 876 969",
            6: "105 1400 32 345 432 45 74 84 95 974",
            7: "1206 171 215 2852 41286 4217 4300 502 77 932",
            8: "12677 1327 1695 2166 219 24 27 367 5348 9830",
            9: "15265 158 208 2814 351 44 6053 60 768 940",
        },
    ),
    "gum": Corpus(
        "gum",
        "amir-zeldes/gum/72ce5ac",
        {".": ".", **dict.fromkeys(["train", "dev", "more-train", "other-genres"], "dep")},
        "train",
        "GUM was labelled by Amir Zeldes and the annotators whom its LICENSE.txt names. That file also gives "
        "the licences.",
    ),
}


def fetch(corpus: Corpus, folder: Path, progress: Listener = ignore) -> None:
    """Download the files that `folder` lacks. A file that is there already is never replaced."""
    checksums = corpus.checksums()
    for path, checksum in checksums.items():
        if (folder / path).exists() and _checksum(read_bytes(folder / path)) != checksum:
            raise CorewalkError(
                f"{folder / path}: this is not the corpus's file of that name, and it would be lost; move it "
                "away, or choose another folder with --out"
            )
    try:
        for name in corpus.folders:
            (folder / name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CorewalkError(
            f"{folder}: cannot be written ({error.strerror}); choose another folder"
        ) from error
    if corpus.folds and not (folder / "folds.tsv").exists():
        write_atomically(folder / "folds.tsv", corpus.folds_table())
    lacking = {path: checksum for path, checksum in checksums.items() if not (folder / path).exists()}
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        # Leaving this loop early cancels the downloads that have not begun.
        for done, _ in enumerate(pool.map(partial(_download, corpus, folder), lacking, lacking.values()), 1):
            progress(done / len(lacking))


def _download(corpus: Corpus, folder: Path, path: str, checksum: str) -> None:
    # Imported here, as it would slow the start of every command.
    import requests

    address, again = corpus.address_of(path), "The files so far are kept, so run the command again"
    try:
        response = requests.get(address, timeout=_PATIENCE_SECONDS)
    except requests.RequestException as error:
        raise CorewalkError(
            f"{address}: cannot be reached ({type(error).__name__}), so you may be offline. {again} once you "
            "are connected"
        ) from error
    if not response.ok:
        raise CorewalkError(f"{address}: the server answered {response.status_code}. {again} later")
    if _checksum(response.content) != checksum:
        raise CorewalkError(
            f"{address}: what arrived does not have the expected checksum, and was not saved. A proxy or a "
            f"login page may have answered. {again} on another network"
        )
    write_atomically(folder / path, response.content.decode())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
