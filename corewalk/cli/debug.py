"""`explain` and `errors`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from threadpoolctl import threadpool_limits

from corewalk.cli import options, output
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.display.words import first_few
from corewalk.formats import load
from corewalk.text.document import Document

# The debugger is imported inside the commands, so that the others start without it.
if TYPE_CHECKING:
    from corewalk.debugging import ErrorReport


def explain_command(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A file, a folder, or - for standard input.")],
    mention: Annotated[int, typer.Option("--mention", metavar="I", help="Its number, from 0 in text order.")],
    document: Annotated[
        str | None, typer.Option("--document", metavar="NAME", help="The document, if PATH has several.")
    ] = None,
    model_file: options.ModelFile = None,
    kind: options.ModelKind = None,
    graph: options.GraphOption = None,
    weight: options.Weights = None,
    encoder: options.EncoderName = None,
    want_root: Annotated[
        int | None,
        typer.Option("--want-root", metavar="J", help="Find a small change of weights that gives this root."),
    ] = None,
    as_json: options.AsJson = False,
    out: options.Out = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    mentions: options.Mentions = "auto",
) -> None:
    """Explain why a mention has its root."""
    from corewalk.cli import reports
    from corewalk.debugging import explain

    choice = options.ModelChoice(model_file, kind, graph, weight, encoder)
    documents = choice.read([path], format, encoding, mentions)
    (chosen,) = choice.offer_encoder([_pick(documents, document, path)])
    others = [
        each
        for each in documents
        if each.has_gold and (each.pair_features or {}).keys() == (chosen.pair_features or {}).keys()
    ]
    (model,) = choice.for_each([chosen])
    with output.progress("Explaining"), threadpool_limits(1, "blas"):
        why = explain(chosen, mention, model, want_root=want_root, others=others)
        result = why.to_json()
    if as_json:
        output.write_json(result, out)
    else:
        output.write_report("\n".join(reports.explanation_parts(why)), out)
    choice.say_which_answered()


def errors_command(
    paths: options.Paths,
    model_file: options.ModelFile = None,
    kind: options.ModelKind = None,
    graph: options.GraphOption = None,
    weight: options.Weights = None,
    encoder: options.EncoderName = None,
    response: Annotated[
        str | None,
        typer.Option("--response", metavar="FILE", help="List the errors of this system's output."),
    ] = None,
    no_advice: Annotated[
        bool,
        typer.Option(
            "--no-advice", help="Skip the search for weights to change, which takes most of the time."
        ),
    ] = False,
    as_json: options.AsJson = False,
    out: options.Out = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """List a model's errors by cause and by cost, and suggest single weights to change."""
    from corewalk.cli import reports
    from corewalk.debugging.ranking import survey
    from corewalk.evaluation import with_gold

    if response is not None and any((model_file, kind, graph, weight, encoder)):
        raise CorewalkError("--response takes the place of a model; give either a response or a model")
    choice = options.ModelChoice(model_file, kind, graph, weight, encoder)
    documents = with_gold(load(paths, format=format, encoding=encoding), "find errors")
    if response is None:
        documents = choice.offer_encoder(documents)
    with output.progress("Finding errors") as advance, threadpool_limits(1, "blas"):
        if response is None:
            models = dict(zip(documents, choice.for_each(documents), strict=True))
            report = survey(documents, models.get, advance)
        else:
            report = _of_response(documents, load(response, encoding=encoding), response)
        advance(description="Trying single weights")
        result = report.to_json(advice=not no_advice)
    if as_json:
        output.write_json(result, out)
    else:
        output.write_report("\n".join(reports.error_parts(report, not no_advice)), out)
    choice.say_which_answered()


def _of_response(documents: Sequence[Document], response: Sequence[Document], path: str) -> "ErrorReport":
    from corewalk.debugging.responses import match_response, response_errors

    try:
        claims, notes = match_response(documents, response)
    except CorewalkError as error:
        raise CorewalkError(f"{path}: {error}") from error
    if lacking := [document.name for document in documents if document.name not in claims]:
        notes.append(f"{first_few(lacking, 3)}: not in the response, so left out")
    for note in notes:
        output.warn(note)
    return response_errors(documents, claims)


def _pick(documents: Sequence[Document], name: str | None, path: str) -> Document:
    names = [document.name for document in documents]
    if name is None and len(names) > 1:
        raise CorewalkError(
            f"{path}: there are {len(names)} documents; pick one, as in --document {names[0]}"
        )
    if name is not None and name not in names:
        raise unknown_name("document", name, names)
    return documents[0 if name is None else names.index(name)]
