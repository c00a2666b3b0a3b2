"""Lesson 6: a max over antecedents cuts the weights into regions, and puts a kink on each boundary."""

from functools import cache

import numpy as np

from corewalk.app.lessons.climbing import (
    STORY,
    bare_map,
    climb,
    gold_text,
    path_so_far,
    search_from,
    snapshot_of,
    surface_under,
    told,
)
from corewalk.app.lessons.controls import Slider, Values, stepper
from corewalk.app.lessons.lesson import Lesson, Part, Picture, Verdict
from corewalk.app.lessons.pictures import chart, curve, dot, signed
from corewalk.app.snapshots.regions import RegionsSnapshot
from corewalk.core.arrays import FloatArray
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.display.words import counted
from corewalk.figures import style
from corewalk.regions import example
from corewalk.regions.history import History

NAMES = STORY.mention_texts
HISTORY = History.of(climb("boundary"))
LANDSCAPE: Landscape = HISTORY.landscape
HER = NAMES.index("her")
KIN = [j for j in range(HER) if STORY.label_numbers[j] == STORY.label_numbers[HER]]
FULLNESS = -0.5
NEARNESS = Slider("nearness", -2, -2, 2, f"{example.FEATURES['nearness']} fullness stays at {FULLNESS}.")
JUMPS, BENDS, SMOOTH = "It jumps", "It bends sharply", "It carries on smoothly"

ALPHA = Slider("α / α*", 0, 0, 1.6, "How far to go along the gradient. The first boundary is at 1.")
ABOVE, EQUAL, BELOW = "Above the local one", "Still equal to it", "Below the local one"
CROSSES, SLIDES, STOPS = "It crosses the boundary", "It slides along the boundary", "It has to stop"


def height(nearness: float) -> float:
    return LANDSCAPE.value(np.array([nearness, FULLNESS]))


def scores_of_her(nearness: FloatArray) -> FloatArray:
    """s(her, j) for each earlier member of its cluster, (members, points)."""
    near, full = (matrix[HER, KIN, None] for matrix in (STORY.pair_features or {}).values())
    return near * nearness + full * FULLNESS


@cache
def kinks() -> FloatArray:
    """Each nearness at which some mention's best antecedent changes."""
    found = NEARNESS.low + LANDSCAPE.partition.crossings(
        np.array([NEARNESS.low, FULLNESS]), np.array([1.0, 0])
    )
    return np.unique(found[found < NEARNESS.high].round(9))


def show_kinks(values: Values) -> Picture:
    here = values["nearness"]
    line = np.union1d(np.linspace(NEARNESS.low, NEARNESS.high, 81), kinks())
    passed = np.append(line[line < here], here)
    heights, scores = [height(each) for each in line], scores_of_her(np.array([here]))[:, 0]
    best = KIN[int(scores.argmax())]
    candidates = [
        curve(style.plain(NAMES[j]), line, own, colour, width=2)
        for j, own, colour in zip(KIN, scores_of_her(line), style.SERIES[1:], strict=False)
    ]
    top = curve("", passed, scores_of_her(passed).max(axis=0), style.SELECTED, width=6)
    figure = chart(
        style.axis("nearness", range=[NEARNESS.low, NEARNESS.high], showgrid=False),
        (style.axis("s(her, j)"), [*candidates, top, dot(here, scores.max())]),
        (
            style.axis("L", range=[min(heights) - 0.5, max(heights) + 0.5]),
            [curve("", passed, [height(each) for each in passed], style.SELECTED), dot(here, height(here))],
        ),
        rules=dict.fromkeys(kinks().tolist(), ""),
    )
    return Picture(
        gold_text(selected=HER, marks={best: "selected"}),
        figure,
        f"The best antecedent of “her” is **{NAMES[best]}**, and L = **{signed(height(here))}**. "
        "At each dotted line some mention's best antecedent changes.",
        RegionsSnapshot(search_from([here, FULLNESS], "boundary")),
    )


def check_kinks() -> Verdict:
    small = 1e-6
    sides = np.array([[height(kink + side) for side in (-small, 0, small)] for kink in kinks()])
    slopes = np.diff(sides) / small
    sharpest = int(np.abs(np.diff(slopes)).argmax())
    before, after = slopes[sharpest]
    return Verdict(
        JUMPS if np.abs(np.diff(sides)).max() > 1e-3 else BENDS if abs(after - before) > 1e-3 else SMOOTH,
        "The old and the new antecedent tie there, so L has no gap. But their features differ, so its slope "
        f"changes: at {signed(kinks()[sharpest])}, from {signed(before)} to {signed(after)}. "
        "Between the kinks L is concave.",
        {"nearness": NEARNESS.high},
    )


def along_the_gradient(share: float) -> tuple[float, float]:
    """The true and the local objective at this share of α*, on the run's first step."""
    first = HISTORY.trace[1]
    weights = HISTORY.weights(0) + share * (first.alpha_star or 0) * np.asarray(first.direction)
    scores = LANDSCAPE.partition.rows.times(weights)
    return LANDSCAPE.value(weights), LANDSCAPE.local_value(weights, scores[HISTORY.winners(0)])[0]


def show_alpha(values: Values) -> Picture:
    here = values[ALPHA.name]
    line = np.union1d(np.linspace(0, ALPHA.high, 49), [1, here])
    true, local = np.array([along_the_gradient(share) for share in line]).T
    passed, reached = line <= here, along_the_gradient(here)
    reach = 1.2 * np.abs(true - local).max()
    figure = chart(
        style.axis("α / α*", range=[0, ALPHA.high], showgrid=False),
        (
            style.axis("objective"),
            [
                curve("true L", line[passed], true[passed], style.SELECTED, width=6),
                curve("local: antecedents frozen", line, local, style.RIVAL, dash="dash"),
                dot(here, reached[0]),
            ],
        ),
        (
            style.axis("true − local", range=[-reach, reach]),
            [
                curve("", line[passed], (true - local)[passed], style.SELECTED),
                dot(here, reached[0] - reached[1]),
            ],
        ),
        rules={1: "α* "},
    )
    switch = HISTORY.switches(1, 1)[0][0]
    marks = (
        {switch.old: "selected", switch.new: "rival"}
        if here <= 1
        else {switch.old: "rival", switch.new: "selected"}
    )
    return Picture(
        gold_text(selected=switch.mention, marks=marks),
        figure,
        r"$\alpha^* = \min\; -(w \cdot \Delta f) \,/\, (d \cdot \Delta f)$, over the candidates that gain "
        f"along $d$, is **{HISTORY.trace[1].alpha_star:.3f}**. There “{NAMES[switch.new]}” overtakes "
        f"“{NAMES[switch.old]}” as the antecedent of “{NAMES[switch.mention]}”.",
        snapshot_of(HISTORY.fit, 1),
    )


def check_alpha() -> Verdict:
    true, local = along_the_gradient(1.05)
    return Verdict(
        EQUAL if abs(true - local) < 1e-12 else ABOVE if true > local else BELOW,
        "Up to α* the two are equal. Then the mention takes a better antecedent in its own cluster, which "
        f"the local objective ignores: at 1.05 α* L is {true - local:.3f} higher. "
        "Such a kink is a **valley**.",
        {ALPHA.name: ALPHA.high},
    )


def show_ascent(values: Values) -> Picture:
    step = values["step"]
    text, sentence = told(HISTORY, step)
    return Picture(
        text,
        bare_map(surface_under(HISTORY.fit), path_so_far(HISTORY, step), numbered=True),
        f"Step {step}, L = **{signed(HISTORY.trace[step].objective)}**. {sentence}",
        snapshot_of(HISTORY.fit, step),
    )


def check_ascent() -> Verdict:
    trace = HISTORY.trace
    steps = range(1, len(trace))
    met = next(step for step in steps if not trace[step].switches and HISTORY.ridges(step, 1))
    valleys = sum(any(map(HISTORY.fit.is_own, trace[step].switches)) for step in steps)
    after = trace[met + 1].event if met + 1 < len(trace) else None
    return Verdict(
        SLIDES if after == "slide" else CROSSES if after else STOPS,
        f"It crosses {counted(valleys, 'valley')} with ease. On the ridge α* is 0, so it keeps "
        f"the two rivals tied, and L rises from {signed(trace[met].objective)} to "
        f"{signed(trace[-1].objective)}. That maximum lies on a boundary.",
        {"step": len(trace) - 1},
    )


LESSON = Lesson(
    6,
    "regions",
    "Max-antecedent regions",
    "December note, eqs. 2 to 14",
    [
        Part(
            "Kinks",
            [NEARNESS],
            show_kinks,
            idea="The second model scores an earlier cluster by its **best member** alone: whichever "
            "line is on top. A softmax over those scores, and 0 for a new cluster, gives the log-likelihood "
            "**L** of the gold labels. Two weights favour nearer and fuller antecedents.",
            question="Raise `nearness`. What does L do where a best antecedent changes?",
            options=[JUMPS, BENDS, SMOOTH],
            check=check_kinks,
            page="regions",
        ),
        Part(
            "α*",
            [ALPHA],
            show_alpha,
            idea="A **region** is all the weights that give the same best antecedents. Freezing these "
            "gives a smooth, concave **local** objective. Along the gradient it equals L up to α*, where "
            "the region ends.",
            question="Just past α*, a mention finds a better antecedent in its own cluster. Where is L then?",
            options=[ABOVE, EQUAL, BELOW],
            check=check_alpha,
            page="regions",
        ),
        Part(
            "Valley and ridge",
            [stepper("step", len(HISTORY.trace) - 1, "Follow the ascent, whose steps end at boundaries.")],
            show_ascent,
            idea="Regions are cones, with their tips at zero; brighter is higher. A tie in a mention's "
            "**own** cluster makes a valley. A tie in a **rival** cluster makes a ridge, since the winner "
            "counts against L.",
            question="The ascent meets a ridge, and the gradient past it points back. What does it do?",
            options=[CROSSES, SLIDES, STOPS],
            check=check_ascent,
            page="regions",
        ),
    ],
)
