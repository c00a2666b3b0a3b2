"""`resolve` and `entities`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated

import typer
from threadpoolctl import threadpool_limits

from corewalk.cli import options, output
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.core.progress import Progress
from corewalk.core.walk.roots import require_dense
from corewalk.display.words import counted, first_few, shorten
from corewalk.features import pair_cache
from corewalk.features.candidates import is_pruned
from corewalk.formats import WRITE_FORMATS, dump
from corewalk.formats.files import read_bytes
from corewalk.formats.json_lines import json_line
from corewalk.models import Model, Resolution
from corewalk.models.correction_files import parse_corrections
from corewalk.models.entities import Entity, matching, timeline
from corewalk.models.network import LEAST_PROBABILITY, Tie
from corewalk.models.options import choose
from corewalk.models.tables import Listed, entities_csv, mentions_csv, quotations_csv
from corewalk.text.document import Document

_RESOLVE_FORMATS = (*WRITE_FORMATS, "substituted")
_ENTITY_FORMATS = ("csv", "mentions", "quotations", "graphml")
_BARS = " ▁▂▃▄▅▆▇█"
_TIMELINE_PARTS = 24


def resolve_command(
    paths: options.Paths,
    model_file: options.ModelFile = None,
    model: options.ModelKind = None,
    graph: options.GraphOption = None,
    weight: options.Weights = None,
    encoder: options.EncoderName = None,
    decode: options.Decode = "roots",
    corrections: options.Corrections = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add root, move and stop probabilities.")
    ] = False,
    to: Annotated[
        str,
        typer.Option(
            "--to",
            metavar="FORMAT",
            help=f"Write as {', '.join(WRITE_FORMATS)}, or substituted: the text with names for pronouns.",
        ),
    ] = "jsonl",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON lines (the default).")] = False,
    out: options.Out = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    mentions: options.Mentions = "auto",
) -> None:
    """Cluster the documents' mentions."""
    if to not in _RESOLVE_FORMATS:
        raise unknown_name("format", to, _RESOLVE_FORMATS)
    if as_json and to != "jsonl":
        raise CorewalkError(f"--json and --to {to} ask for two outputs; give one of them")
    if probabilities and to != "jsonl":
        raise CorewalkError(f"{to} cannot hold --probabilities; use --to jsonl")
    choice = options.ModelChoice(model_file, model, graph, weight, encoder)
    documents = choice.offer_encoder(choice.read(paths, format, encoding, mentions))
    models = choice.for_each(documents)
    for document, own in zip(documents, models, strict=True):
        if probabilities:
            require_dense(len(document.mentions), f"{document.name}: the probabilities")
        if is_pruned(document) and own.graph == "backward":
            output.warn(
                f"{document.name}: the document is long, so each mention keeps its likely candidates only. "
                "In the backward graph one name can drift into another; --graph names-first keeps names apart"
            )
    resolutions = _resolved(documents, models, decode, corrections)
    if to == "jsonl":
        named = {} if model_file is None else {"model": model_file}
        text = "".join(json_line(each.to_json(probabilities) | named) for each in resolutions)
    elif to == "substituted":
        text = "\n".join(each.substituted().rstrip("\n") + "\n" for each in resolutions)
    else:
        predicted = [
            replace(each.document, labels=each.labels, predicted_labels=None) for each in resolutions
        ]
        text = dump(predicted, format=to)
    output.write_data(text, to, out)
    choice.say_which_answered()


def entities_command(
    paths: options.Paths,
    model_file: options.ModelFile = None,
    model: options.ModelKind = None,
    graph: options.GraphOption = None,
    weight: options.Weights = None,
    encoder: options.EncoderName = None,
    decode: options.Decode = "roots",
    corrections: options.Corrections = None,
    search: Annotated[str, typer.Option("--search", help="List only entities with this in a name.")] = "",
    no_singletons: Annotated[
        bool, typer.Option("--no-singletons", help="Leave out entities of one mention.")
    ] = False,
    as_json: options.AsJson = False,
    to: Annotated[
        str | None,
        typer.Option(
            "--to",
            metavar="FORMAT",
            help="csv, mentions or quotations: a CSV table with a row for each entity, mention or quotation. "
            "graphml: the network of the people.",
        ),
    ] = None,
    network: Annotated[
        Tie,
        typer.Option(
            "--network", help="For graphml: tie people who appear together, or speak to each other."
        ),
    ] = "together",
    least_probability: Annotated[
        float,
        typer.Option("--least-probability", min=0, max=1, help="For graphml: count only what is this sure."),
    ] = LEAST_PROBABILITY,
    out: options.Out = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    mentions: options.Mentions = "auto",
) -> None:
    """List the entities and their aliases, largest first, or who says each quotation."""
    if to not in (None, *_ENTITY_FORMATS):
        raise unknown_name("format", to, _ENTITY_FORMATS)
    if to and as_json:
        raise CorewalkError(f"--json and --to {to} ask for two outputs; give one of them")
    choice = options.ModelChoice(model_file, model, graph, weight, encoder)
    documents = choice.offer_encoder(choice.read(paths, format, encoding, mentions))
    models = choice.for_each(documents)
    resolutions = _resolved(documents, models, decode, corrections)
    found = ((each, matching(each.entities, search, not no_singletons)) for each in resolutions)
    if as_json:
        listed = [_record(*each, model_file or each[0].model.features.name) for each in found]
        names = dict.fromkeys(model_file or own.features.name for own in models)
        output.write_json({"model": ", ".join(names), "documents": listed}, out)
    elif to == "graphml":
        output.write_data(_graphml(found, network, least_probability), to, out)
    elif to == "quotations":
        output.write_data(quotations_csv(found, every=not search.strip()), "csv", out)
    elif to:
        output.write_data((entities_csv if to == "csv" else mentions_csv)(found), "csv", out)
    else:
        output.write_report("\n".join(_cast(each.document, entities) for each, entities in found), out)
    choice.say_which_answered()


def _record(resolution: Resolution, entities: Sequence[Entity], model: str) -> dict[str, object]:
    return {
        "doc_key": resolution.document.name,
        "model": model,
        "entities": entities,
        "quotations": resolution.quotation_walks.listed([entity["root"] for entity in entities]),
        "chapters": resolution.chapters,
    }


def _graphml(found: Listed, by: Tie, least_probability: float) -> str:
    """With several documents, each has its own part of the graph, and a node's id begins with its name."""
    # Imported here, as NetworkX is slow to import.
    import networkx as nx

    from corewalk.formats.graphml import graphml_text

    graphs = [
        resolution.entity_network(by, least_probability).subgraph(entity["root"] for entity in entities)
        for resolution, entities in found
    ]
    if len(graphs) == 1:
        return graphml_text(graphs[0])
    whole = nx.union_all(graphs, rename=[f"{each.graph['document']}:" for each in graphs])
    whole.graph.clear()
    return graphml_text(whole)


def _resolved(
    documents: Sequence[Document], models: Sequence[Model], decode: str, corrections: str | None
) -> Iterator[Resolution]:
    decoder = choose("decode", decode)
    corrected = (
        {} if corrections is None else parse_corrections(read_bytes(corrections), corrections, documents)
    )
    with output.progress("Resolving") as advance, threadpool_limits(1, "blas"):
        for number, (as_read, model) in enumerate(zip(documents, models, strict=True)):
            document, made = corrected.get(as_read.name, (as_read, ()))
            part = Progress(advance).part(number, number + 1, len(documents))
            model.features.compute(document, model.graph, part.report)
            yield model.resolve(document, decoder, made)
            # No document comes twice, and reusing its memory is quicker than asking for more.
            pair_cache.clear()


def _cast(document: Document, entities: Sequence[Entity]) -> str:
    names = [shorten(entity["name"], 32) for entity in entities]
    width = max(map(len, ["name", *names]))
    lines = [
        f"{document.name}: {len(entities):,} {'entity' if len(entities) == 1 else 'entities'} "
        f"of {counted(sum(entity['size'] for entity in entities), 'mention')}",
        f"{'size':>6}  {'name':<{width}}  {'start' + 'end'.rjust(_TIMELINE_PARTS - 3)}  aliases",
    ]
    for name, entity in zip(names, entities, strict=True):
        counts = timeline(document, entity, _TIMELINE_PARTS)[0]
        bars = "".join(_BARS[-(-count * (len(_BARS) - 1) // max(counts))] for count in counts)
        aliases = first_few([f"{alias} {count:,}" for alias, count in entity["aliases"].items()], 5)
        lines.append(f"{entity['size']:>6,}  {name:<{width}}  |{bars}|  {aliases}".rstrip())
    return "\n".join(lines) + "\n"
