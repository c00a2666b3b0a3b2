"""Lesson 7: three ways to look for the highest of several maxima, and what each promises."""

import math
from dataclasses import replace

import numpy as np

from corewalk.app.lessons.climbing import (
    bare_map,
    climb,
    climb_from,
    gold_text,
    path_so_far,
    snapshot_of,
    surface_under,
    told,
)
from corewalk.app.lessons.controls import Counter, Values, stepper
from corewalk.app.lessons.lesson import Lesson, Part, Picture, Verdict
from corewalk.app.lessons.pictures import curve, markers, signed
from corewalk.display.words import counted
from corewalk.figures import style
from corewalk.figures.regions.map import path_traces
from corewalk.regions.history import History
from corewalk.regions.surface import path_of

STEPS, RUNS = 8, 8
OVERSHOOT = History.of(climb_from([3, 1], "overshoot", max_steps=STEPS))
RESTARTS = climb("region-maxima", restarts=RUNS, seed=2)
ENUMERATION = History.of(climb("enumerate"))
REGIONS = ENUMERATION.fit.search.regions or 0
COMBINATIONS = math.prod(ENUMERATION.landscape.partition.counts.tolist())

RISES, FALLS = "Yes, at every step", "No, it also falls"
SAME, OTHER = "Where the earlier run ended", "Anywhere: it came in at another point"
FEW, HUNDREDS, EVERY = "A dozen or so", "Some hundreds", "Nearly all of them"


def show_overshoot(values: Values) -> Picture:
    step = values["step"]
    heights = [each.objective for each in OVERSHOOT.trace[: step + 1]]
    falls = 1 + np.flatnonzero(np.diff(heights) < 0)
    path = path_of(OVERSHOOT)
    fallen = markers(path[falls], symbol="triangle-down", size=22, color=style.BAD)
    surface = replace(surface_under(OVERSHOOT.fit), maxima=[])
    figure = bare_map(surface, [*path_so_far(OVERSHOOT, step), fallen])
    # The hops are small beside the whole map.
    for axis, low, high in zip(("xaxis", "yaxis"), path.min(axis=0), path.max(axis=0), strict=True):
        figure["layout"][axis]["range"] = [float(low) - 0.1, float(high) + 0.1]
    figure["layout"]["uirevision"] = "overshoot"
    latest = [f"**▼ {signed(heights[k])}**" if k in falls else signed(heights[k]) for k in range(step + 1)]
    return Picture(
        told(OVERSHOOT, step)[0],
        figure,
        f"Step {step}. L so far: {'… ' if step > 6 else ''}{' → '.join(latest[-7:])}",
        snapshot_of(OVERSHOOT.fit, step),
    )


def check_overshoot() -> Verdict:
    changes = np.diff([step.objective for step in OVERSHOOT.trace])
    return Verdict(
        FALLS if changes.min() < 0 else RISES,
        f"L falls on {(changes < 0).sum()} of {len(changes)} steps, by up to {-changes.min():.2f}. Past a "
        "ridge L drops, so the run hops from side to side. An ascent that slides along ridges never falls.",
        {"step": len(changes)},
    )


def show_restarts(values: Values) -> Picture:
    number = values["run"]
    history, run = History(RESTARTS, number), RESTARTS.search.runs[number]
    steps = len(run.trace) - 1
    end = (
        f"reaches a maximum of **{signed(run.objective)}** in {counted(steps, 'step')}"
        if run.joined is None
        else f"**ends early**, in a region that run {run.joined} has been through"
    )
    surface, earlier = surface_under(RESTARTS), []
    for other in range(number):
        earlier += path_traces(surface, History(RESTARTS, other), style.RIVAL, f"run {other}", detailed=False)
    for trace in earlier:
        trace.get("line", {}).update(width=4)
    best = max(each.objective for each in RESTARTS.search.runs[: number + 1])
    return Picture(
        gold_text(),
        bare_map(surface, [*earlier, *path_so_far(history, steps)]),
        f"Run {number}, in blue, {end}. The best so far is {signed(best)}.",
        snapshot_of(RESTARTS, steps, number),
    )


def final_objective(number: int) -> float:
    """The objective at the end of this run or, if it ended early, at the end of the run that it joined."""
    run = RESTARTS.search.runs[number]
    return run.objective if run.joined is None else final_objective(run.joined)


def check_restarts() -> Verdict:
    joined = [number for number, run in enumerate(RESTARTS.search.runs) if run.joined is not None]
    alone = [climb_from(History(RESTARTS, number).weights(0).tolist(), "region-maxima") for number in joined]
    agree = sum(abs(fit.objective - final_objective(n)) < 1e-6 for n, fit in zip(joined, alone, strict=True))
    return Verdict(
        SAME if agree == len(joined) else OTHER,
        f"A region has one maximum, wherever you enter. Here {len(joined)} of {RUNS} runs end early. If they "
        f"go on, {agree} of them end where the earlier run did. Stopping them saves "
        f"{RESTARTS.search.steps_saved} steps.",
        {"run": RUNS - 1},
    )


def show_enumeration(values: Values) -> Picture:
    count = values["region"]
    peaks = ENUMERATION.trace[1 : count + 1]
    surface, visited = surface_under(ENUMERATION.fit), [peak.region for peak in peaks]
    found = [patch for patch in surface.patches if patch.region in visited]
    latest = [
        curve("", patch.corners[:, 0], patch.corners[:, 1], style.CLEAR)
        | {"fill": "toself", "fillcolor": style.translucent(style.SELECTED, 0.25)}
        for patch in found
        if patch.region == visited[-1] and count < REGIONS
    ]
    points = np.array([peak.weights for peak in peaks]).reshape(-1, 2)
    shown = replace(surface, patches=found, maxima=surface.maxima[: count == REGIONS])
    figure = bare_map(shown, [*latest, markers(points, size=13, color=style.SELECTED)])
    reading = "Within a region L is concave, so its maximum there is easy to find. Visit them one by one."
    if peaks:
        best = signed(max(peak.objective for peak in peaks))
        reading = f"R{peaks[-1].region} peaks at {signed(peaks[-1].objective)}. " + (
            f"That was the last, so **{best}** is the global maximum."
            if count == REGIONS
            else f"The best so far is **{best}**, with {REGIONS - count} still to visit."
        )
    return Picture(gold_text(), figure, reading, snapshot_of(ENUMERATION.fit, count))


def check_enumeration() -> Verdict:
    return Verdict(
        FEW if REGIONS < 30 else HUNDREDS if REGIONS < COMBINATIONS / 2 else EVERY,
        f"There are {REGIONS}: all the choices depend on the same two weights. The best of their maxima, "
        f"{signed(ENUMERATION.fit.objective)}, is the global maximum; a single ascent stopped at "
        f"{signed(climb('boundary').objective)}. With many weights there are far too many to list.",
        {"region": REGIONS},
    )


LESSON = Lesson(
    7,
    "finding-the-top",
    "Finding the top",
    "December note, the footnote and the last paragraphs",
    [
        Part(
            "Overshoot",
            [stepper("step", len(OVERSHOOT.trace) - 1, "Follow the run, whose steps go twice as far as α*.")],
            show_overshoot,
            idea="Sliding along a ridge takes care. The note's footnote offers a shortcut: step **twice** as "
            "far as the boundary, so that you never land on one.",
            question="Each step starts uphill, along the gradient. Does L always rise?",
            options=[RISES, FALLS],
            check=check_overshoot,
            page="regions",
        ),
        Part(
            "Restarts",
            [stepper("run", RUNS - 1, "Add one more run, from a seeded random start.")],
            show_restarts,
            idea="L has several maxima ★, so start again from random weights. Each run here jumps to the "
            "**maximum of its region**, and then moves into a higher neighbour.",
            question="A run enters a region that an earlier run crossed. If it goes on, where will it end?",
            options=[OTHER, SAME],
            check=check_restarts,
            page="regions",
        ),
        Part(
            "Enumeration",
            [
                Counter(
                    "region",
                    REGIONS,
                    {"◀ Back": -1, "Next region ▶": 1, "All": REGIONS},
                    "Maximise within one more region.",
                )
            ],
            show_enumeration,
            idea="Restarts can miss the top. To be sure of it, **list every region**, find the maximum of "
            "each, and take the best. That works only if regions are few.",
            question=f"The story's best antecedents can be chosen in {COMBINATIONS:,} ways. "
            "How many of those are regions?",
            options=[FEW, HUNDREDS, EVERY],
            check=check_enumeration,
            page="regions",
        ),
    ],
)
