"""A document, a resolution, a model and a fit as HTML, with no script and nothing to fetch.

Styles are inline and text has no colour of its own, so a display suits any theme and any export.
However large the thing, its display stays short and says what it leaves out.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby

from corewalk import metrics
from corewalk.core.trace import Step
from corewalk.debugging.wording import counted
from corewalk.features.candidates import is_pruned
from corewalk.figures import style
from corewalk.models import Fit, Model, Resolution
from corewalk.models.fit import STOP_REASONS
from corewalk.models.model import STOP
from corewalk.text.document import Document
from corewalk.views.text import gold_roots_by_mention

MOST_TOKENS = 400
MOST_CLUSTERS = 10
MOST_WEIGHTS = 25
_FIT_WEIGHTS = 8
_MEMBERS = 6
_TRACE_POINTS = 200
_OPENS = ("(", "“")
_CLOSES = ("”", ".", ",", ";", ":", "!", "?", ")", "'s", "’s", "n't", "n’t")


def document_html(document: Document) -> str:
    """The opening of the text, with its mentions in the colours of their gold clusters."""
    gold = counted(len(document.gold_groups), "gold cluster") if document.has_gold else "no gold labels"
    mentions = counted(len(document.mentions), "proposed mention" if document.proposed else "mention")
    own = [f"Pair features: {_listed(list(document.pair_features), 12)}"] if document.pair_features else []
    return _card(
        f"Document {document.name}",
        f"{counted(len(document.tokens), 'token')}, {mentions}, {gold}",
        _text(document, gold_roots_by_mention(document)),
        *map(_note, [*own, *(f"⚠ {warning}" for warning in document.warnings[:3])]),
    )


def resolution_html(resolution: Resolution) -> str:
    """The text in its predicted clusters, the largest of them, and the score where there is gold."""
    document, texts = resolution.document, resolution.document.mention_texts
    facts = f"{counted(len(resolution.groups), 'cluster')} by {resolution.decode}"
    if document.has_gold:
        facts += f", CoNLL F1 {100 * metrics.score_groups(document, resolution.groups)['conll_f1']:.1f}"
        facts += " (the model was trained on this document)" * resolution.model.was_trained_on(document)
    linked = sorted((group for group in resolution.groups if len(group) > 1), key=len, reverse=True)
    rows = []
    for group in linked[:MOST_CLUSTERS]:
        root = resolution.roots[group[0]]
        name = _mention(escape(style.shorten(texts[root], 40)), document, root, root)
        others = _listed([texts[member] for member in group if member != root], _MEMBERS)
        rows.append([name, f"{len(group):,}", escape(others)])
    notes = [f"The {MOST_CLUSTERS} largest of {len(linked):,} clusters that have several mentions."] * (
        len(linked) > MOST_CLUSTERS
    )
    notes += ["This long document keeps only each mention's likely candidates."] * is_pruned(document)
    return _card(
        f"Resolution of {document.name}",
        facts,
        _text(document, resolution.roots),
        _table(["root", "mentions", "the others"], rows),
        *map(_note, notes),
    )


def model_html(model: Model) -> str:
    """Its largest weights as bars, each with its meaning, and what it was trained on."""
    graph = f"{model.graph} graph, " * (model.kind == "walk")
    seen = model.training.get("documents", ())
    trained = f", trained on {counted(len(seen), 'document')}" if seen else ""
    return _card(
        f"{model.kind.capitalize()} model",
        f"{graph}{counted(len(model.features.names), f'{model.features.name} feature')}{trained}",
        _weights(model, MOST_WEIGHTS),
        *map(_note, model.training.get("credits", ())),
    )


def fit_html(fit: Fit) -> str:
    """How training ended, its objective by step, and its largest weights."""
    method = fit.options.optimizer if fit.model.kind != "walk" else fit.trace[-1].stage
    search = fit.search
    facts = [
        f"Objective {_number(fit.objective, '.6g')} after {counted(fit.search.best.steps, 'step')}: "
        f"{STOP_REASONS[fit.stop_reason]}.",
        f"The best of {len(search.runs)} runs." * (len(search.runs) > 1),
        "" if search.regions is None else f"There are {search.regions:,} regions.",
    ]
    stages = [(stage, list(steps)) for stage, steps in groupby(fit.trace, key=lambda step: step.stage)]
    return _card(
        f"Fit of the {fit.model.kind} model",
        f"{method}, on {counted(len(fit.documents), 'document')}",
        f"<div>{escape(' '.join(facts))}</div>",
        *(_note(f"⚠ {warning}") for warning in fit.warnings),
        f"<div>{''.join(_trajectory(stage or 'objective', steps) for stage, steps in stages)}</div>",
        _weights(fit.model, _FIT_WEIGHTS),
    )


def _number(value: float, form: str) -> str:
    return format(value, f"z{form}").replace("-", "−")


def _listed(texts: Sequence[str], most: int) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(style.shorten(text, 30) for text in texts[:most]) + more


def _card(title: str, facts: str, *parts: str) -> str:
    # The classes keep MathJax from reading a user's dollar signs as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:72em;overflow-wrap:anywhere">'
        f"<div><b>{escape(title)}</b> · {escape(facts)}</div>{''.join(parts)}</div>"
    )


def _note(text: str) -> str:
    return f'<div style="opacity:0.75;font-size:90%">{escape(text)}</div>'


def _table(header: Sequence[str], rows: Sequence[Iterable[str]]) -> str:
    """The cells are HTML already."""

    def line(tag: str, cells: Iterable[str]) -> str:
        opening = f'<{tag} style="text-align:left;padding:0.2em 0.6em;max-width:none;white-space:normal">'
        return f"<tr>{''.join(f'{opening}{cell}</{tag}>' for cell in cells)}</tr>"

    lines = "".join(line("td", row) for row in rows)
    return f'<table style="margin:0.4em 0;table-layout:auto">{line("th", header)}{lines}</table>' * bool(rows)


def _mention(inner: str, document: Document, mention: int, root: int, alone: bool = False) -> str:
    fill = "none" if root < 0 or alone else style.translucent(style.cluster_colour(document, root), 0.42)
    tag = "?" if root < 0 else f"{'★' * (root == mention)}{root}"
    return (
        f'<span title="mention {mention}" style="background:{fill};border:1px solid {style.NEUTRAL};'
        f'border-radius:0.3em;padding:0.05em 0.2em">{inner}<sub>{tag}</sub></span>'
    )


def _text(document: Document, roots: Sequence[int]) -> str:
    tokens, sizes = document.tokens[:MOST_TOKENS], Counter(roots)
    spans = [span for span in document.mentions if span[0] < len(tokens)]
    # Each open mention gathers its own HTML; the first entry is the text around them all.
    open_mentions, pieces, following = [-1], [""], 0
    glued, quoted = True, False
    for place, token in enumerate(tokens):
        quoted ^= token == '"'
        pieces[-1] += "" if glued or token in _CLOSES or (token == '"' and not quoted) else " "
        glued = token in _OPENS or (token == '"' and quoted)
        while following < len(spans) and spans[following][0] == place:
            open_mentions.append(following)
            pieces.append("")
            following += 1
        pieces[-1] += escape(style.shorten(token, 200))
        # A mention that crosses the end of the one around it keeps that one open a little longer.
        while len(pieces) > 1 and (spans[open_mentions[-1]][1] <= place or place == len(tokens) - 1):
            mention, inner = open_mentions.pop(), pieces.pop()
            pieces[-1] += _mention(inner, document, mention, roots[mention], sizes[roots[mention]] == 1)
    rest = len(document.tokens) - len(tokens)
    ending = _note(f"… and {counted(rest, 'more token')}") if rest else ""
    return f'<div dir="auto" style="line-height:2.1;margin:0.4em 0">{pieces[0]}</div>{ending}'


def _weights(model: Model, most: int) -> str:
    names = sorted(model.weights, key=lambda name: (name != STOP, -abs(model.weights[name])))[:most]
    largest = max((abs(model.weights[name]) for name in names), default=0) or 1

    def bar(value: float) -> str:
        width = 4 * abs(value) / largest
        looks = f"margin-left:{4 - width * (value < 0):.2f}em;width:{width:.2f}em;height:0.9em"
        return f'<div style="width:8em"><div style="{looks};background:{style.NEUTRAL}"></div></div>'

    rows = [
        [
            f'<span style="overflow-wrap:normal">{escape(name)}</span>',
            f'<span style="white-space:nowrap">{_number(model.weights[name], ".3g")}</span>',
            bar(model.weights[name]),
            escape(model.features.describe(name)),
        ]
        for name in names
    ]
    rest = len(model.weights) - len(names)
    ending = _note(f"… and {counted(rest, 'smaller weight')}: see .weights") if rest else ""
    return _table(["weight", "value", "", "meaning"], rows) + ending


def _trajectory(title: str, steps: Sequence[Step]) -> str:
    """One stage's objective by step, as a small drawing with its first and last values."""
    kept = [*steps[: -1 : 1 + len(steps) // _TRACE_POINTS], steps[-1]]
    values = [step.objective for step in kept if math.isfinite(step.objective)]
    if not values:
        return ""
    low, span = min(values), max(values) - min(values) or 1
    points = " ".join(
        f"{4 + 272 * place / max(len(values) - 1, 1):.1f},{76 - 72 * (value - low) / span:.1f}"
        for place, value in enumerate(values)
    )
    caption = f"{title}: {_number(values[0], '.5g')} → {_number(values[-1], '.5g')}"
    return (
        '<div style="display:inline-block;margin:0.4em 1.5em 0 0">'
        f'<svg width="280" height="80" role="img" aria-label="The objective by step" style="border:1px solid '
        f'{style.GRID}"><polyline points="{points}" fill="none" stroke="{style.SELECTED}" stroke-width="2.5" '
        f'stroke-linejoin="round"/></svg>{_note(caption)}</div>'
    )
