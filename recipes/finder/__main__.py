"""Train the mention finder that ships, in an hour or two on one core. It needs torch and transformers."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from corewalk.english.finder.network import Network
from corewalk.english.finder.spans import find_mentions
from recipes.corpora import CREDITS, ROOT, parser_with_corpora
from recipes.finder.examples import HELD_OUT_FOLDS, TRAINING_FOLDS, Example, f1, labelled, unlabelled
from recipes.finder.lexicon import Lexicon
from recipes.finder.refine import refine
from recipes.finder.student import Student, train_student
from recipes.finder.teacher import ENCODER, Encoder, teach

EPOCHS = 14
# The novels would otherwise drown the only modern text there is.
_GUM_REPEATS = 4
_RARE_NAME_REPEATS = 4
_CREDITS = (
    *(credit.replace("folds 2 to 9", "folds 4 to 9") for credit in CREDITS),
    "Five novels in the public domain, from LitBank's original/ folder, with model-labelled mentions.",
    f"The word vectors and the labelling model derive from {ENCODER} (MIT licence).",
)


def distil(
    encoder: Encoder,
    taught: Sequence[list[Example]],
    held_out: dict[str, list[Example]],
    epochs: int,
    path: Path,
) -> None:
    """`taught` begins with GUM's sentences."""

    def report(epoch: int, student: Student) -> None:
        network = Network(student.arrays())
        scores = (f"{style} {_f1(network, examples, style):.1f}" for style, examples in held_out.items())
        print(f"Student, pass {epoch} of {epochs}: held-out F1", *scores, flush=True)

    examples = list(chain.from_iterable(taught))
    lexicon = Lexicon(examples, encoder)
    rare = list(filter(lexicon.shows_a_rare_use_of_a_name, examples))
    examples += taught[0] * (_GUM_REPEATS - 1) + rare * (_RARE_NAME_REPEATS - 1)
    student = train_student(lexicon, examples, epochs, report)
    credits = np.frombuffer("\n".join(_CREDITS).encode(), dtype=np.uint8)
    np.savez_compressed(path, allow_pickle=False, credits=credits, **student.arrays())


def _f1(network: Network, examples: Sequence[Example], style: str) -> float:
    spans = np.array(find_mentions([example.words for example in examples], style, network)).reshape(-1, 2)
    starts = np.cumsum([0, *(len(example.words) for example in examples)])[:-1]
    parts = np.split(spans, np.searchsorted(spans[:, 0], starts[1:]))
    found = [np.c_[part - start, np.ones(len(part))] for part, start in zip(parts, starts, strict=True)]
    return f1(found, examples, style)


def main() -> None:
    parser = parser_with_corpora(__doc__)
    parser.add_argument("--epochs", type=int, default=EPOCHS, help="the student's passes over the sentences")
    parser.add_argument("--output", type=Path, default=ROOT / "corewalk" / "trained" / "mention-finder.npz")
    arguments = parser.parse_args()
    corpora = arguments.corpora
    torch.manual_seed(0)
    gold = {
        "all": labelled(corpora.gum_train, "all"),
        "literary": labelled(corpora.litbank_folds(*TRAINING_FOLDS), "literary"),
    }
    held_out = {
        "all": labelled(corpora.gum_dev, "all"),
        "literary": labelled(corpora.litbank_folds(*HELD_OUT_FOLDS), "literary"),
    }
    encoder = Encoder()
    taught = list(teach(encoder, gold, held_out, unlabelled(corpora)))
    distil(encoder, taught, held_out, arguments.epochs, arguments.output)
    refine(corpora, arguments.output)


if __name__ == "__main__":
    main()
