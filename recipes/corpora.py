"""Where LitBank, GUM and GAP lie within the corpora folder, and whom to credit for them."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from propcache.api import cached_property

import corewalk
from corewalk.text.document import Document
from recipes.gap import Passage, documents_of, read_passages
from recipes.running_text import retokenized

ROOT = Path(__file__).parent.parent
CREDITS = (
    "LitBank (folds 2 to 9), labelled by David Bamman, Olivia Lewke and Anya Mansoor (An Annotated Dataset "
    "of Coreference in English Literature, LREC 2020). CC BY 4.0. "
    "github.com/dbamman/litbank, commit 3e50db0.",
    "GUM (the academic, court, interview and news documents of its train split), labelled by Amir Zeldes and "
    "the Georgetown University annotators whom its LICENSE.txt names. Annotations CC BY 4.0, texts CC BY 4.0 "
    "or 2.5. github.com/amir-zeldes/gum, commit 72ce5ac.",
)
WIKIPEDIA_CREDITS = (
    "GUM's biographies and travel guides, of the same split and commit. Their texts are CC BY-SA 3.0.",
    "GAP (its development set), by Kellie Webster, Marta Recasens, Vera Axelrod and Jason Baldridge (Mind "
    "the GAP, TACL 2018). Apache 2.0. github.com/google-research-datasets/gap-coreference, commit 83135f2.",
)


@dataclass(frozen=True)
class Corpora:
    """A folder with litbank/documents/, litbank/folds.tsv, gum/ and gap/: see docs/accuracy.md."""

    folder: Path

    @property
    def litbank_folder(self) -> Path:
        return self.folder / "litbank" / "documents"

    @cached_property
    def litbank(self) -> list[Document]:
        return corewalk.load(self.litbank_folder)

    @cached_property
    def folds(self) -> dict[str, int]:
        """Each LitBank document's fold among the ten of Bamman et al."""
        rows = (self.folder / "litbank" / "folds.tsv").read_text(encoding="utf-8").splitlines()[1:]
        return {name: int(fold) for name, fold in map(str.split, rows)}

    def litbank_folds(self, *folds: int) -> list[Document]:
        return [document for document in self.litbank if self.folds[document.name] in folds]

    @cached_property
    def gum_train(self) -> list[Document]:
        return corewalk.load(self.folder / "gum" / "train")

    @cached_property
    def gum_more_train(self) -> list[Document]:
        return list(map(retokenized, corewalk.load(self.folder / "gum" / "more-train")))

    def gap(self, split: str) -> list[Passage]:
        """`development` is for training, and `validation` for measuring."""
        return read_passages(self.folder / "gap" / f"gap-{split}.tsv")

    @cached_property
    def gap_train(self) -> list[Document]:
        return list(documents_of(self.gap("development")))

    @cached_property
    def gum_dev(self) -> list[Document]:
        return corewalk.load(self.folder / "gum" / "dev")


def parser_with_corpora(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    default = str(ROOT.parent / "shared" / "data")
    parser.add_argument("corpora", nargs="?", type=_corpora, default=default, help=Corpora.__doc__)
    return parser


def _corpora(folder: str) -> Corpora:
    corpora = Corpora(Path(folder).resolve())
    if not corpora.litbank_folder.is_dir():
        raise argparse.ArgumentTypeError(f"{corpora.litbank_folder} is missing; see docs/accuracy.md")
    return corpora
