"""The options that several commands share, and what they stand for."""

from collections.abc import Sequence
from typing import Annotated

import typer

from corewalk.cli import defaults, output
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Progress
from corewalk.formats.registry import FORMATS, WRITE_FORMATS
from corewalk.models import Model, default, load_model
from corewalk.models.finding import found_again, load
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
        help="A saved or shipped model. Default: encoder after `corewalk fetch encoder`, and otherwise "
        "rich. A document with no text has weights of zero.",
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
        metavar="auto|all|literary",
        help="What to find in plain text. all: every referring phrase. "
        "literary: people, places, organisations and vehicles. auto: literary for a long text, or else all.",
    ),
]
Corrections = Annotated[
    str | None, typer.Option("--corrections", metavar="FILE", help="Corrections that were saved in the app.")
]
Weights = Annotated[
    list[str] | None, typer.Option("--weight", metavar="NAME=VALUE", help="Set a weight, such as stop=1.5.")
]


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
    """What --model-file, --model, --graph, --weight and --encoder ask for. Each is optional."""

    def __init__(
        self,
        model_file: str | None = None,
        kind: str | None = None,
        graph: str | None = None,
        weights: Sequence[str] | None = None,
        encoder: str | None = None,
    ) -> None:
        self._graph = None if graph is None else choose("graph", graph)
        self._kind = None if kind is None else choose("model", kind)
        self._changes = parse_weights(weights, "--weight")
        self._given: Model | None = None
        self._used_default = False
        if model_file is not None or encoder is not None:
            self._given = load_model(model_file, graph=self._graph, kind=self._kind, encoder=encoder)

    def read(
        self, paths: Sequence[str], format: str | None, encoding: str | None, mentions: str = "auto"
    ) -> list[Document]:
        """The documents, with the mentions of the model's finder."""
        with output.progress("Reading") as advance:
            documents = load(
                paths,
                format=format,
                encoding=encoding,
                mentions=mentions,
                finder=self._given.finder if self._given else "default",
                progress=advance,
            )
        self._used_default = self._given is None and any(each.mention_style for each in documents)
        return documents

    def offer_encoder(self, documents: Sequence[Document]) -> list[Document]:
        """The documents as they are, or with the encoder's mentions if the person accepts it now."""
        if self._given or default.chosen() or all(each.is_bare for each in documents):
            return list(documents)
        defaults.ask_once()
        model, count = self._default(), len(documents)
        with output.progress("Reading") as advance:
            return [
                found_again(each, model, Progress(advance).part(place, place + 1, count).report)
                for place, each in enumerate(documents)
            ]

    def say_which_answered(self) -> None:
        """Call it after the result is written, so that a refusal stays the only message."""
        if self._used_default and default.is_missing():
            output.warn(default.NOT_HERE)
        elif self._used_default and default.chosen() is None:
            output.tell(defaults.HINT)

    def _default(self) -> Model:
        return load_model(default.usable(), graph=self._graph, kind=self._kind)

    def for_each(self, documents: Sequence[Document]) -> list[Model]:
        by_features: dict[tuple[bool | str, ...], Model] = {}
        keys = [(document.is_bare, *(document.pair_features or ())) for document in documents]
        for own, document in zip(keys, documents, strict=True):
            if own not in by_features:
                # If no model is named and --weight sets a document's pair feature, other weights start at 0.
                if self._given is None and (document.is_bare or self._changes.keys() & set(own)):
                    model = zeros_on_own(document, self._graph, self._kind)
                else:
                    model = self._given or self._default()
                    self._used_default = self._given is None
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
