"""Lesson 2: features make scores, and a softmax makes them probabilities."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from corewalk.app.lessons.controls import Pick, Values
from corewalk.app.lessons.lesson import Lesson, Part, Picture, Verdict
from corewalk.app.lessons.pictures import coloured_text, signed, whole_graph, whole_scene
from corewalk.app.lessons.stories import story, walk_model, weight_slider
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.debugging.explanation import links_from
from corewalk.figures import style
from corewalk.figures.walk import ladder
from corewalk.models import Resolution

STORY = story("the ferry", "[Ada Quill]1 bought [a ferry]2. [She]1 painted [the ferry]2.")
MODEL = walk_model(stop=1, same_head=4, gender_agrees=3, gender_differs=-1, sentence_distance=-0.5)
STOP = weight_slider(MODEL, "stop", -6, 6)
NAMES = STORY.mention_texts
# Values of j that are not mentions: they stand for stopping, and for ending at the root.
STOPS, ENDS = -1, -2
LABELS = {
    (i, j): name + {STOPS: " stops", ENDS: " ends at its root"}.get(j, f" → {NAMES[j]}")
    for i, name in enumerate(NAMES)
    for j in (*range(i), STOPS, ENDS)
}
CHOSEN = {label: pair for pair, label in LABELS.items()}
COUNTS = {1: "One cluster", 2: "Still two clusters", 4: "Four singletons"}


def equation(resolution: Resolution, i: int, j: int) -> str:
    """Two lines of Markdown that work out one probability of the picture."""
    links = sorted(links_from(resolution, i), key=lambda link: link.target)
    stop, root = resolution.model.stop, resolution.roots[i]
    if j == ENDS:
        chances = resolution.root_probabilities[:, root]
        if i == root:
            how, terms = "stop at once, as it is its own root", [f"{resolution.stops[i]:.3f}"]
        else:
            how = "move once, then end there from the new mention"
            terms = [rf"{link.probability:.3f} \cdot {chances[link.target]:.3f}" for link in links]
        return f"To end at “{NAMES[root]}”, {how} (eq. 9).\n\n$P_{{{i}{root}}} = {_sum(terms, chances[i])}$"
    total = " + ".join(f"e^{{{score:z.2f}}}" for score in (stop, *(link.score for link in links)))
    if j == STOPS:
        score, chance, words = stop, resolution.stops[i], f"The score of stopping is `stop` = {signed(stop)}"
    else:
        score, chance = links[j].score, links[j].probability
        parts = [
            f"{signed(MODEL.weights[name], 1)} × {f:.2g} ({name})" for name, f in links[j].values.items()
        ]
        words = f"s = w·f = {' + '.join(parts).replace('+ −', '− ')} = {signed(score)}"
    name = rf"q(\text{{{NAMES[i]}}} \to \text{{{'stop' if j == STOPS else NAMES[j]}}})"
    return f"{words}\n\n${name} = e^{{{score:z.2f}}} \\,/\\, ({total}) = \\mathbf{{{chance:.3f}}}$"


def _sum(terms: list[str], total: float) -> str:
    worked, result = " + ".join(terms), rf"\mathbf{{{total:.3f}}}"
    return result if worked == f"{total:.3f}" else f"{worked} = {result}"


def show(values: Values) -> Picture:
    resolution = MODEL.with_weights(stop=values["stop"]).resolve(STORY)
    i, j = CHOSEN[values["probability"]]
    figure = whole_graph(resolution, whole_scene(resolution, i), {(i, j): style.SELECTED})
    # The graph's own stop labels take no clicks.
    rows = list(range(len(NAMES)))
    stops = [[row, STOPS] for row in rows]
    x, y = [(ladder.BOX_RIGHT + ladder.ZERO_LEFT) / 2 - 0.01] * len(rows), [row - 0.1 for row in rows]
    figure["data"].append(style.click_trace(x, y, 50, [LABELS[row, STOPS] for row in rows], stops))
    opens = ExploreSnapshot(STORY, resolution.model, i, picture="Document")
    return Picture(coloured_text(resolution, i), figure, equation(resolution, i, j), opens)


def click(event: Mapping[str, Any], values: Values) -> Values:
    """A click on a label gives [i, j]. A click on a box, or on a mention in the text, gives one number."""
    held = event.get("mention", event.get("customdata"))
    pair = tuple(held) if isinstance(held, list) else (held, ENDS)
    return {"probability": LABELS[pair]} if pair in LABELS else {}


def check() -> Verdict:
    stops = np.linspace(STOP.low, STOP.high, 121)
    counts = np.array([len(MODEL.with_weights(stop=stop).resolve(STORY).groups) for stop in stops])
    return Verdict(
        COUNTS[counts[0]],
        "Walkers hardly stop before the first mention, which has nowhere else to go. There is one cluster "
        f"up to `stop` = {signed(stops[counts == 1].max(), 1)}. At "
        f"{signed(stops[counts == len(NAMES)].min(), 1)} and above, every mention is alone.",
        {"stop": STOP.low},
    )


LESSON = Lesson(
    2,
    "probabilities",
    "Features to probabilities",
    "August note, eqs. 5 to 7",
    [
        Part(
            "Equations",
            [STOP, Pick("probability", LABELS[2, 0], list(CHOSEN), "The probability to work out.")],
            show,
            idea="Each arrow has a score: its features times their weights. The score of stopping is `stop`. "
            "A walker takes each choice with a chance proportional to exp(score). "
            "**Click any probability** to see it worked out.",
            question=f"What clusters remain if you drag `stop` down to {signed(STOP.low, 0)}?",
            options=list(COUNTS.values()),
            check=check,
            click=click,
        )
    ],
)
