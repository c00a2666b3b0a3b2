"""The text that `explain` and `errors` print."""

from collections.abc import Iterator

from corewalk.cli import output
from corewalk.debugging import ErrorReport, Explanation, wording
from corewalk.debugging.fixes import FixRequest
from corewalk.debugging.mending import KINDS
from corewalk.debugging.wording import coarse_points, gain, gains, named, number, one_line, points
from corewalk.display.words import counted

_ROWS = 5
_ERRORS = 20


def explanation_parts(why: Explanation) -> Iterator[str]:
    document = why.document
    yield wording.verdict(why) + "\n"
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
        yield output.table(header, rows) + wording.softmax(why, link) + "\n"
    if why.choices is not None:
        choices, new = why.choices
        rows = [[named(document, c.antecedent), number(c.probability)] for c in choices[:_ROWS]]
        yield output.table(
            ["Join the cluster of", "probability"], [*rows, ["(start a new one)", number(new)]]
        )
    for role, paths in (("root", why.paths), ("runner-up", why.runner_up_paths)):
        if paths:
            walks = wording.path_rows(paths, document)
            yield output.table(
                [f"Walks to the {role} ({wording.percent(why.coverage(paths))} of it)", "probability"], walks
            )
    leaks, total = why.leaks
    if leaks:
        own = "its entity" if document.label_numbers[why.mention] >= 0 else "its cluster"
        yield output.table(
            [f"Leaks out of {own} ({number(total)} in all)", "probability"], wording.leak_rows(why)
        )
    if why.sensitivities:
        rows = [
            [one_line(each.name, 70), number(each.probability, "+")] for each in why.sensitivities[:_ROWS]
        ]
        yield output.table(["Most sensitive to", "dP/dw"], rows)
    if why.request is not None:
        yield _fix_text(why.request)
    if why.side_effects is not None and why.fix is not None and why.fix.weights:
        lines = [*wording.effects(why.side_effects), wording.root_effects(why.side_effects)]
        yield "Its side effects:\n" + "".join(f"  {line}\n" for line in lines)


def _fix_text(request: FixRequest) -> str:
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


def error_parts(report: ErrorReport, with_advice: bool) -> Iterator[str]:
    yield f"{wording.headline(report)}, with {counted(len(report.errors), 'error')}.\n"
    if not report.errors:
        return
    causes = [[each.sentence, f"{each.count:,}", coarse_points(each.cost)] for each in report.causes]
    yield output.table(["What is wrong", "errors", "cost"], causes)
    if report.cases and with_advice:
        yield _advice_text(report)
    yield "   cost  kind\n" + "".join(
        f"{points(error.cost):>7}  {error.kind:6}  {one_line(error.document.name, 80)}\n"
        f"{'':17}{wording.error_story(error)}\n"
        for error in report.errors[:_ERRORS]
    )
    more = f"These are the costliest {_ERRORS}; --json lists all.\n" if len(report.errors) > _ERRORS else ""
    kinds = "".join(f"{kind}: {KINDS[kind]}\n" for kind in KINDS if report.select(kinds=[kind]))
    cost = "cost: The points of CoNLL F1 gained by fixing one error alone. A cause's cost is its errors' sum."
    yield f"{more}{cost}\n{kinds}"


def _advice_text(report: ErrorReport) -> str:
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
