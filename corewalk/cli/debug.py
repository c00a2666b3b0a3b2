"""`explain` and `errors`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from threadpoolctl import threadpool_limits

from corewalk.cli import options, output
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.display.words import counted, first_few
from corewalk.formats import load
from corewalk.text.document import Document

# The debugger is imported inside the commands, so that the others start without it.
if TYPE_CHECKING:
    from corewalk.debugging import ErrorReport, Explanation
    from corewalk.debugging.fixes import FixRequest

_ROWS = 5
_ERRORS = 20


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
    mentions: options.Mentions = "all",
) -> None:
    """Explain why a mention has its root."""
    from corewalk.debugging import explain

    choice = options.ModelChoice(model_file, kind, graph, weight, encoder)
    documents = options.read([path], format, encoding, mentions, choice.given)
    chosen = _pick(documents, document, path)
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
        output.write_report("\n".join(_explanation_parts(why)), out)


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
    as_json: options.AsJson = False,
    out: options.Out = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """List a model's errors by cause and by cost, and suggest single weights to change."""
    from corewalk.debugging.ranking import survey
    from corewalk.evaluation import with_gold

    if response is not None and any((model_file, kind, graph, weight, encoder)):
        raise CorewalkError("--response takes the place of a model; give either a response or a model")
    choice = options.ModelChoice(model_file, kind, graph, weight, encoder)
    documents = with_gold(load(paths, format=format, encoding=encoding), "find errors")
    with output.progress("Finding errors") as advance, threadpool_limits(1, "blas"):
        if response is None:
            models = dict(zip(documents, choice.for_each(documents), strict=True))
            report = survey(documents, models.get, advance)
        else:
            report = _of_response(documents, load(response, encoding=encoding), response)
        advance(description="Trying single weights")
        result = report.to_json()
    if as_json:
        output.write_json(result, out)
    else:
        output.write_report("\n".join(_report_parts(report)), out)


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


def _explanation_parts(why: "Explanation") -> Iterator[str]:
    from corewalk.debugging.wording import (
        effects,
        leak_rows,
        named,
        number,
        one_line,
        path_rows,
        percent,
        root_effects,
        softmax,
        verdict,
    )

    document = why.document
    yield verdict(why) + "\n"
    rows = [[named(document, e.target), number(e.score), number(e.probability)] for e in why.links[:_ROWS]]
    if rest := why.links[_ROWS:]:
        rows.append([f"{len(rest)} others", "", number(sum(link.probability for link in rest))])
    stop = ["stop", number(why.resolution.walk.stop), number(why.stop_probability)]
    yield output.table(["Moves", "score", "q"], [*rows, stop])
    for link in why.links[:1]:
        rows = [
            [one_line(name, 70), number(link.values[name]), number(part, "+")]
            for name, part in link.contributions.items()
        ]
        header = [f"Features of the move to {link.target}", "value", "contribution"]
        yield output.table(header, rows) + softmax(why, link) + "\n"
    if why.choices is not None:
        choices, new = why.choices
        rows = [[named(document, c.antecedent), number(c.probability)] for c in choices[:_ROWS]]
        yield output.table(
            ["Join the cluster of", "probability"], [*rows, ["(start a new one)", number(new)]]
        )
    for role, paths in (("root", why.paths), ("runner-up", why.runner_up_paths)):
        if paths:
            walks = path_rows(paths, document)
            yield output.table(
                [f"Walks to the {role} ({percent(why.coverage(paths))} of it)", "probability"], walks
            )
    leaks, total = why.leaks
    if leaks:
        own = "its entity" if document.label_numbers[why.mention] >= 0 else "its cluster"
        yield output.table([f"Leaks out of {own} ({number(total)} in all)", "probability"], leak_rows(why))
    if why.sensitivities:
        rows = [
            [one_line(each.name, 70), number(each.probability, "+")] for each in why.sensitivities[:_ROWS]
        ]
        yield output.table(["Most sensitive to", "dP/dw"], rows)
    if why.request is not None:
        yield _fix_text(why.request)
    if why.side_effects is not None and why.fix is not None and why.fix.weights:
        lines = [*effects(why.side_effects), root_effects(why.side_effects)]
        yield "Its side effects:\n" + "".join(f"  {line}\n" for line in lines)


def _fix_text(request: "FixRequest") -> str:
    from corewalk.debugging.wording import named, number, one_line

    fix, wanted = request.fix, named(request.resolution.document, request.wanted)
    if fix is None:
        return f"No fix: {request.reason}.\n"
    if not fix.weights:
        return f"The root is {wanted} already.\n"
    old, shown = request.resolution.model.weights, list(fix.weights.items())[:_ERRORS]
    text = (
        f"To get the root {wanted}, change {counted(len(fix.weights), 'weight')} (size {number(fix.size)}):\n"
    )
    text += output.table(
        ["", "from", "to"], [[one_line(n, 70), f"{old[n]:.8g}", f"{w:.8g}"] for n, w in shown]
    )
    if len(shown) < len(fix.weights):
        text += f"and {len(fix.weights) - len(shown)} smaller changes, which --json lists.\n"
    return text


def _report_parts(report: "ErrorReport") -> Iterator[str]:
    from corewalk.debugging.mending import KINDS
    from corewalk.debugging.wording import coarse_points, error_story, headline, one_line, points

    yield f"{headline(report)}, with {counted(len(report.errors), 'error')}.\n"
    if not report.errors:
        return
    causes = [[each.sentence, f"{each.count:,}", coarse_points(each.cost)] for each in report.causes]
    yield output.table(["What is wrong", "errors", "cost"], causes)
    if report.cases:
        yield _advice_text(report)
    yield "   cost  kind\n" + "".join(
        f"{points(error.cost):>7}  {error.kind:6}  {one_line(error.document.name, 80)}\n"
        f"{'':17}{error_story(error)}\n"
        for error in report.errors[:_ERRORS]
    )
    more = f"These are the costliest {_ERRORS}; --json lists all.\n" if len(report.errors) > _ERRORS else ""
    kinds = "".join(f"{kind}: {KINDS[kind]}\n" for kind in KINDS if report.select(kinds=[kind]))
    cost = "cost: The points of CoNLL F1 gained by fixing one error alone. A cause's cost is its errors' sum."
    yield f"{more}{cost}\n{kinds}"


def _advice_text(report: "ErrorReport") -> str:
    from corewalk.debugging.wording import gain, gains, number, one_line

    if not report.advice:
        return "No single weight was found that raises F1 and still raises it on the other documents.\n"
    text = "Advice (each line changes one weight alone):\n"
    for each in report.advice:
        check = "There is no other document to check it on."
        if each.checked is not None:
            check = f"Checked on {counted(each.checked.documents, 'other document')}: {gain(each.checked)}."
        move = f"{one_line(each.weight, 70)} from {number(each.now)} to {each.value:g}"
        text += f"  Move {move}: {gains(each.by_side)}.\n    {check}\n"
    return text
