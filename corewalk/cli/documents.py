"""`convert`, `resolve` and `score`."""

from dataclasses import replace
from typing import Annotated

import typer
from threadpoolctl import threadpool_limits

from corewalk import metrics
from corewalk.cli import options, output
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.core.walk.roots import require_dense
from corewalk.features import pair_cache
from corewalk.features.candidates import is_pruned
from corewalk.formats import WRITE_FORMATS, dump, json_line, load
from corewalk.models.options import choose


def convert_command(
    paths: options.Paths, to: options.To = "jsonl", out: options.Out = None, format: options.Format = None
) -> None:
    """Write documents in another format."""
    output.write(dump(load(paths, format=format), format=to), out)


def resolve_command(
    paths: options.Paths,
    model_file: options.ModelFile = None,
    graph: options.GraphOption = None,
    weight: options.Weights = None,
    decode: options.Decode = "roots",
    probabilities: Annotated[bool, typer.Option("--probabilities", help="Add P, Q and the stops.")] = False,
    to: options.To = "jsonl",
    out: options.Out = None,
    format: options.Format = None,
) -> None:
    """Cluster the documents' mentions."""
    if to not in WRITE_FORMATS:
        raise unknown_name("format", to, WRITE_FORMATS)
    if probabilities and to != "jsonl":
        raise CorewalkError(f"{to} cannot hold --probabilities; use --to jsonl")
    output.check_out(out)
    documents = load(paths, format=format)
    for document in documents:
        if probabilities:
            require_dense(len(document.mentions), f"{document.name}: the probabilities")
        if is_pruned(document) and graph != "full":
            output.warn(f"{document.name}: a long document, so each mention keeps its likely candidates only")
    lines, predicted = [], []
    models = options.models_for(documents, model_file, graph, weight)
    with output.progress("Resolving") as advance, threadpool_limits(1):
        for number, (document, model) in enumerate(zip(documents, models, strict=True)):
            resolution = model.resolve(document, choose("decode", decode))
            if to == "jsonl":
                lines.append(json_line(resolution.to_json(probabilities)))
            else:
                labels = tuple(map(str, resolution.roots))
                predicted.append(replace(document, labels=labels, predicted_labels=None))
            # No document comes twice, and reusing its memory is quicker than asking for more.
            pair_cache.clear()
            advance(completed=number + 1, total=len(documents))
    output.write("".join(lines) if to == "jsonl" else dump(predicted, format=to), out)


def score_command(
    key: Annotated[str, typer.Argument(help="The gold documents.")],
    response: Annotated[str, typer.Argument(help="A system's clusters for them.")],
    no_singletons: options.NoSingletons = False,
    as_json: options.AsJson = False,
    out: options.Out = None,
    format: options.Format = None,
) -> None:
    """Score a response against a key."""
    scores = metrics.score(
        load(key, format=format), load(response, format=format), singletons=not no_singletons
    )
    if as_json:
        output.write_json(scores, out)
    else:
        output.write(output.score_table(scores), out)
