"""Signed bars beside the names of weights: contributions, sensitivities, and changes."""

import math
import textwrap
from collections.abc import Sequence

from corewalk.debugging.comparison import WeightChange
from corewalk.debugging.explanation import Explanation, Link, telling_features
from corewalk.debugging.wording import number
from corewalk.figures import style
from corewalk.figures.style import Spec, plain

_MOST_BARS = 9
_FEWEST_ROWS = 5


def contributions_spec(why: Explanation, links: Sequence[Link]) -> Spec:
    """Each feature's w·f on one or two edges. The features that differ most between the two come first."""
    texts, weights = why.document.mention_texts, why.resolution.model.weights
    names = telling_features(links)
    shown = names if len(names) <= _MOST_BARS else names[: _MOST_BARS - 1]
    rest = names[len(shown) :]
    panels = []
    for link in links:
        values = [link.contributions.get(name) for name in shown]
        hovers = [
            f"{plain(name)}<br>w = {weights[name]:.6g} × f = {link.values.get(name, 0):.6g}" for name in shown
        ]
        if rest:
            values.append(sum(link.contributions.get(name, 0) for name in rest))
            hovers.append(f"the sum of {len(rest)} other features")
        heading = f"→ {link.target} {plain(texts[link.target], 16)}<br><b>score {number(link.score)}</b>"
        panels.append((heading, values, hovers))
    return _panels([*shown, f"{len(rest)} others"] if rest else shown, panels, same_scale=True)


def sensitivity_spec(why: Explanation) -> Spec:
    """The weights with the greatest derivative of the root's probability."""
    shown = why.sensitivities[: _MOST_BARS + 1]
    features = why.resolution.model.features
    hovers = [f"{plain(each.name)}<br>{_wrapped(features.describe(each.name), 50, 6)}" for each in shown]
    panels: list[_Panel] = [
        (
            f"<b>the root's probability</b><br>∂P[{why.mention},{why.root}] / ∂w",
            [s.probability for s in shown],
            hovers,
        ),
        ("<b>its lead on the runner-up</b><br>∂ log ratio / ∂w", [s.lead for s in shown], hovers),
    ]
    return _panels([each.name for each in shown], panels, same_scale=False)


def weight_changes_spec(changes: Sequence[WeightChange], heading: str, most: int = 14) -> Spec:
    """The largest changes. Each bar is labelled with the old and the new weight."""
    shown = changes[:most]

    def label(each: WeightChange) -> str:
        """With two decimals, or as many as it takes to show the change."""
        decimals = max(2, -math.floor(math.log10(abs(each.change) or 1)))
        return " → ".join(
            "none" if w is None else number(round(w, decimals)) for w in (each.before, each.after)
        )

    hovers = [f"{plain(each.name)}<br>{each.before} → {each.after}" for each in shown]
    if len(changes) > most:
        heading += f": the largest {most} of {len(changes):,}"
    spec = _panels(
        [each.name for each in shown], [(heading, [c.change for c in shown], hovers)], True, room=1.1
    )
    spec["layout"]["yaxis"]["showgrid"] = False
    spec["layout"]["margin"]["t"] = 28
    spec["data"][0] |= {
        "text": list(map(label, shown)),
        "marker": {"color": style.SELECTED},
    }
    return spec


# A heading that is already escaped, then a value (or None) and a hover text for each name.
_Panel = tuple[str, Sequence[float | None], Sequence[str]]


def _panels(names: Sequence[str], panels: Sequence[_Panel], same_scale: bool, room: float = 0.55) -> Spec:
    data, axes = [], {}
    for place, (heading, values, hovers) in enumerate(panels):
        scaled = [v for panel in panels for v in panel[1]] if same_scale else values
        low, high = (end(0, 0, *(value for value in scaled if value)) for end in (min, max))
        # Room for the numbers at the bars' ends.
        margin = room * (high - low or 1)
        suffix = str(place + 1) if place else ""
        axes[f"xaxis{suffix}"] = style.axis(
            heading,
            domain=[place / len(panels) + 0.01, (place + 1) / len(panels) - 0.01],
            range=[low - (margin if low else 0.05 * margin), high + margin],
            side="top",
            anchor="y",
            showticklabels=False,
            showgrid=False,
            zerolinecolor=style.NEUTRAL,
            fixedrange=True,
        )
        data.append(_bars(values, hovers) | {"xaxis": f"x{suffix}"})
    labels = [_wrapped(name, 32, 2) for name in names]
    size = style.FONT_SIZE - 2 if any("<br>" in label for label in labels) else style.FONT_SIZE
    yaxis = style.row_axis(labels, _FEWEST_ROWS, tickfont={"size": size})
    return {
        "data": data,
        "layout": style.layout("", yaxis=yaxis, margin={"l": 8, "r": 8, "t": 52, "b": 4}, **axes),
    }


def _bars(values: Sequence[float | None], hovers: Sequence[str]) -> Spec:
    labels = [" " if value is None else f"{value:+.3g}".replace("-", "−") for value in values]
    colours = [style.GOOD if (value or 0) >= 0 else style.BAD for value in values]
    bars = style.bar_trace(values, labels, colours, width=0.62, constraintext="none")
    return bars | {"hovertext": list(hovers), "hoverinfo": "text"}


def _wrapped(text: str, width: int, lines: int) -> str:
    return "<br>".join(map(plain, textwrap.wrap(text, width, max_lines=lines, placeholder="…")))
