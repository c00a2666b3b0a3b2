"""Where LitBank, GUM and GAP lie within the corpora folder, and whom to credit for them."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from propcache.api import cached_property

import corewalk
from corewalk.text.document import Document, Span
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

    @property
    def dialogism(self) -> list[Path]:
        """Whole novels, each with its labels beside it. They are for measuring, and never for training."""
        return sorted((self.folder / "dialogism").glob("*.txt"))

    def speakers_in(self, document: Document) -> list[str | None]:
        """For each token of a LitBank document, the gold label of whoever says it in a quotation."""
        # A speaker is named as in `kinds`, which numbers the clusters otherwise than the CoNLL file does.
        rows, gold = (
            self._litbank_rows("kinds", document),
            dict(zip(document.mentions, document.labels or (), strict=True)),
        )
        spans = {row[1]: _span(document, row) for row in rows if row[0] == "MENTION"}
        labels = {
            row[2]: gold[span] for row in rows if row[0] == "COREF" and (span := spans.get(row[1])) in gold
        }
        rows = self._litbank_rows("quotations", document)
        speakers = {row[1]: labels.get(row[2]) for row in rows if row[0] == "ATTRIB"}
        found: list[str | None] = [None] * len(document.tokens)
        for row in rows:
            if row[0] == "QUOTE":
                first, last = _span(document, row)
                found[first : last + 1] = [speakers.get(row[1])] * (last + 1 - first)
        return found

    def kinds_in(self, document: Document) -> dict[Span, str]:
        """The kind of each mention of a LitBank document, such as "PER" or "GPE"."""
        rows = self._litbank_rows("kinds", document)
        return {_span(document, row): row[7] for row in rows if row[0] == "MENTION"}

    def _litbank_rows(self, layer: str, document: Document) -> list[list[str]]:
        path = self.folder / "litbank" / layer / f"{document.name}.ann"
        return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]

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


def _span(document: Document, row: list[str]) -> Span:
    """A row of LitBank gives a sentence and a token within it, for the start and for the end."""
    first, last = (sum(map(len, document.sentences[: int(row[k])])) + int(row[k + 1]) for k in (2, 4))
    return first, last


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
