"""The options that several commands share, and what they stand for."""

from collections.abc import Sequence
from typing import Annotated

import typer

from corewalk.cli import output
from corewalk.core.exceptions import CorewalkError
from corewalk.formats import load
from corewalk.formats.registry import FORMATS, WRITE_FORMATS
from corewalk.models import Model, default_model, load_model
from corewalk.models.options import CHOICES, HELP, choose
from corewalk.models.storage import zeros_on_own
from corewalk.text.document import Document

Paths = Annotated[
    list[str], typer.Argument(metavar="PATH...", help="Files, folders, zips, or - for standard input.")
]
Format = Annotated[
    str | None,
    typer.Option("--format", help=f"Read in this format instead of detecting it: {', '.join(FORMATS)}."),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding", metavar="NAME", help="The files' encoding, such as cp1250. Default: detected."
    ),
]
To = Annotated[str, typer.Option("--to", metavar="FORMAT", help=f"Write as {', '.join(WRITE_FORMATS)}.")]
Out = Annotated[
    str | None,
    typer.Option("--out", metavar="FILE", help="Save the result in this file.", callback=output.checked),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
NoSingletons = Annotated[
    bool, typer.Option("--no-singletons", help="Leave clusters of one mention unscored.")
]
Decode = Annotated[str, typer.Option("--decode", metavar="roots|best-link", help=HELP["decode"])]
ModelFile = Annotated[
    str | None,
    typer.Option(
        "--model-file",
        metavar="FILE|basic|rich|encoder",
        help="A saved or shipped model. Default: rich, or zero weights for a document with no text.",
    ),
]
EncoderName = Annotated[
    str | None,
    typer.Option(
        "--encoder", metavar="NAME", help="Name the model's encoder to agree to load it, or give its folder."
    ),
]
GraphOption = Annotated[
    str | None, typer.Option("--graph", metavar="|".join(CHOICES["graph"]), help=HELP["graph"])
]
ModelKind = Annotated[
    str | None,
    typer.Option("--model", metavar="|".join(CHOICES["model"]), help="Which shipped model to use."),
]
Mentions = Annotated[
    str,
    typer.Option(
        "--mentions",
        metavar="all|literary",
        help="What to find in plain text. all: every referring phrase. "
        "literary: people, places, organisations and vehicles.",
    ),
]
Corrections = Annotated[
    str | None, typer.Option("--corrections", metavar="FILE", help="Corrections that were saved in the app.")
]
Weights = Annotated[
    list[str] | None, typer.Option("--weight", metavar="NAME=VALUE", help="Set a weight, such as stop=1.5.")
]


def read(
    paths: Sequence[str], format: str | None, encoding: str | None, mentions: str, model: Model | None = None
) -> list[Document]:
    with output.progress("Reading") as advance:
        return load(
            paths,
            format=format,
            encoding=encoding,
            mentions=mentions,
            finder=model.finder if model else None,
            progress=advance,
        )


def parse_weights(settings: Sequence[str] | None, flag: str) -> dict[str, float]:
    weights = {}
    for setting in settings or ():
        name, equals, value = setting.rpartition("=")
        try:
            weights[name] = float(value if equals else "")
        except ValueError:
            raise CorewalkError(f"{flag} {setting}: write NAME=VALUE, such as stop=1.5") from None
    return weights


class ModelChoice:
    """What --model-file, --model, --graph, --weight and --encoder ask for. `given` is the named model."""

    def __init__(
        self,
        model_file: str | None,
        kind: str | None,
        graph: str | None,
        weights: Sequence[str] | None,
        encoder: str | None,
    ) -> None:
        self._graph = None if graph is None else choose("graph", graph)
        self._kind = None if kind is None else choose("model", kind)
        self._changes = parse_weights(weights, "--weight")
        self.given = None
        if model_file is not None or encoder is not None:
            self.given = load_model(model_file, graph=self._graph, kind=self._kind, encoder=encoder)

    def for_each(self, documents: Sequence[Document]) -> list[Model]:
        by_features: dict[tuple[bool | str, ...], Model] = {}
        keys = [(document.is_bare, *(document.pair_features or ())) for document in documents]
        for own, document in zip(keys, documents, strict=True):
            if own not in by_features:
                # If no model is named and --weight sets a document's pair feature, other weights start at 0.
                default = zeros_on_own if self._changes.keys() & set(own) else default_model
                model = self.given or default(document, self._graph, self._kind)
                by_features[own] = model.for_documents(documents).for_documents([document])
        # Documents may have different features, so a --weight is valid if any one of the models has it.
        known = {name for model in by_features.values() for name in model.weights}
        for own, model in by_features.items():
            fitting = {
                name: value
                for name, value in self._changes.items()
                if name in model.weights or name not in known
            }
            by_features[own] = model.with_weights(fitting)
        return [by_features[own] for own in keys]
