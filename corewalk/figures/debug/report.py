"""An explanation as one HTML file, which opens offline and makes no network request."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

import plotly.io
from plotly.offline import get_plotlyjs

from corewalk.debugging import wording
from corewalk.debugging.comparison import Difference
from corewalk.debugging.explanation import Explanation
from corewalk.debugging.fixes import Fix
from corewalk.debugging.ranking import Error
from corewalk.debugging.wording import named, number
from corewalk.figures import style
from corewalk.figures.debug.bars import contributions_spec, sensitivity_spec
from corewalk.figures.debug.walks import endings_spec, leaks_spec, paths_spec
from corewalk.figures.style import Spec

_CONTEXT_TOKENS = 30
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
_STYLE = f"""
body {{ font: 16px/1.55 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem; }}
h1 {{ font-size: 1.5rem; }} h2 {{ font-size: 1.15rem; margin-top: 2.2rem; }}
body {{ overflow-wrap: anywhere; }}
table {{ border-collapse: collapse; width: 100%; }}
th, td {{ border-bottom: 1px solid {style.GRID}; padding: 0.15rem 0.5rem; text-align: right; }}
th:first-child, td:first-child {{ text-align: left; }}
blockquote {{ margin: 0.6rem 0; padding-left: 0.8rem; border-left: 4px solid var(--role); }}
mark {{ background: none; outline: 2px solid var(--role); border-radius: 0.2em; padding: 0 0.15em; }}
"""


def explanation_html(
    why: Explanation,
    model_name: str,
    error: Error | None = None,
    fix: Fix | None = None,
    preview: Difference | None = None,
) -> str:
    """The report. It can include the `error` that led to this mention, a `fix`, and the fix's `preview`."""
    title = escape(f"The root of {named(why.document, why.mention)} in {why.document.name}")
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{title}</title>\n<style>{_STYLE}</style>\n<script>{get_plotlyjs()}</script>",
            f"</head>\n<body>\n<h1>{title}</h1>",
            *_summary(why, model_name, error),
            *_reasons(why),
            *([] if fix is None else _mending(why, fix, preview)),
            "</body>\n</html>\n",
        ]
    )


def _summary(why: Explanation, model_name: str, error: Error | None) -> Iterator[str]:
    model = why.resolution.model
    flattered = " It was trained on this document." if model.was_trained_on(why.document) else ""
    yield _paragraph(f"Model: {model_name} ({model.kind}, {model.graph} graph).{flattered}")
    if error is not None:
        yield _paragraph(
            f"{wording.error_story(error)} Fixing that gains {wording.points(error.cost)} CoNLL F1."
        )
    yield _paragraph(wording.verdict(why))
    roles = {why.runner_up: ("The runner-up", style.RIVAL), why.root: ("The root", style.REWARD)}
    roles[why.mention] = "The mention", style.SELECTED
    tokens = why.document.tokens
    for mention in sorted(mention for mention in roles if mention is not None):
        (first, last), (role, colour) = why.document.mentions[mention], roles[mention]
        before, own, after = (
            escape(" ".join(tokens[max(begin, 0) : end]))
            for begin, end in (
                (first - _CONTEXT_TOKENS, first),
                (first, last + 1),
                (last + 1, last + _CONTEXT_TOKENS),
            )
        )
        yield f'<blockquote style="--role:{colour}"><b>{role}, {mention}:</b>'
        yield f"{before} <mark>{own}</mark> {after}</blockquote>"


def _reasons(why: Explanation) -> Iterator[str]:
    yield "<h2>The likeliest walks</h2>" + _plot(paths_spec(why), 540)
    yield _table(("Walk", "Probability"), wording.path_rows([*why.paths, *why.runner_up_paths], why.document))
    if why.leaks[0]:
        yield "<h2>Where probability leaks</h2>" + _plot(leaks_spec(why), 540)
        yield _table(("Edge", "Walks that first leave by it"), wording.leak_rows(why))
    yield "<h2>Where the walk ends</h2>"
    for gold in (True, False) if why.document.has_gold else (False,):
        yield _plot(endings_spec(why, gold), 250)
    if why.links:
        yield "<h2>What makes the scores</h2>" + _plot(contributions_spec(why, why.telling_links), 400)
        yield from (_paragraph(wording.softmax(why, link)) for link in why.telling_links)
        every_feature = _table(*wording.feature_table(why, why.telling_links))
        yield f"<details><summary>Every feature of these edges</summary>{every_feature}</details>"
    if why.sensitivities:
        yield "<h2>The weights that matter most</h2>" + _plot(sensitivity_spec(why), 420)


def _mending(why: Explanation, fix: Fix, preview: Difference | None) -> Iterator[str]:
    root, old = fix.model.resolve(why.document).roots[why.mention], why.resolution.model.weights
    yield "<h2>A fix</h2>"
    yield _paragraph(
        f"This change, of size {number(fix.size)}, gives it the root {named(why.document, root)}."
    )
    if preview is not None:
        yield from map(_paragraph, [*wording.effects(preview), wording.root_effects(preview)])
    yield _table(("Weight", "From", "To"), ((n, f"{old[n]:.8g}", f"{w:.8g}") for n, w in fix.weights.items()))


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return "<table>" + line("th", header) + "".join(line("td", row) for row in rows) + "</table>"


def _plot(spec: Spec, height: int) -> str:
    config = {"displayModeBar": False, "showSendToCloud": False, "showTips": False}
    spec["layout"] |= {"height": height}
    drawn = plotly.io.to_html(
        spec, config, include_plotlyjs=False, full_html=False, validate=False, default_height=f"{height}px"
    )
    return str(drawn)
