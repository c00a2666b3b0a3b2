"""Lesson 5: what the walk model's training maximises, and how training can go wrong."""

from functools import cache

import numpy as np

from corewalk.app.lessons.controls import Counter, Pick, Slider, Values
from corewalk.app.lessons.lesson import Lesson, Part, Picture, Verdict
from corewalk.app.lessons.pictures import chart, coloured_text, curve, dot, signed
from corewalk.app.lessons.stories import story, walk_model, weight_slider
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.core import reference
from corewalk.core.arrays import FloatArray
from corewalk.core.walk.objectives import Game, objective_and_gradient
from corewalk.figures import style
from corewalk.models import Fit, Resolution, TrainingOptions
from corewalk.models.game_score import log_rewards, shares_of_roots
from corewalk.models.options import HELP
from corewalk.models.training import fit_quietly

THREE = story(
    "three pronouns",
    "[Ada]1 met [Nora]2, and [she]1 smiled. [Tom]3 rang [Ben]4, and [he]3 shouted. "
    "[The guests]5 thanked [the cooks]6, for [they]6 had cooked well.",
)
PRONOUNS = [2, 5, 8]
SUBJECTS = walk_model(stop=6, gender_agrees=13, pronoun_to_subject=0)
SUBJECT = weight_slider(SUBJECTS, "pronoun_to_subject", -2, 5)
WEIGHTS = np.linspace(SUBJECT.low, SUBJECT.high, 71)
GIVES_UP = {(True, True): "Both", (True, False): "Only reward", (False, True): "Only log-reward"}

PAIR = story("two names", "[Ada]1 bought a ferry. [Ada Quill]1 had always wanted one.")
MUTUAL = walk_model("full", stop=0, constant=0, points_forward=0)
ALONG = Slider("position", -1, -1, 1, "A straight line through the weights and the root logits.")
POSITIONS = np.linspace(ALONG.low, ALONG.high, 81)
HIGHER, LOWER = "At least as high as at the ends", "Lower than at both ends"

QUAY = story(
    "the quay", "[Ada]1 met [Tom]2 on [the quay]3 at [noon]4. [She]1 gave [him]2 [a rope]5 and [a map]6."
)
STAGES = {"one stage": True, "two stages": False}
STEPS = 20
GOLD, ONE, ALONE = "The right clusters", "One big cluster", "Every mention alone"


def with_subject(weight: float) -> tuple[Resolution, FloatArray]:
    """The resolution, and the logarithm of each mention's reward."""
    resolution = SUBJECTS.with_weights(pronoun_to_subject=weight).resolve(THREE)
    return resolution, log_rewards(resolution, shares_of_roots(THREE))


@cache
def objectives() -> dict[str, FloatArray]:
    logs = np.array([with_subject(weight)[1] for weight in WEIGHTS])
    return {"reward": np.exp(logs).sum(axis=1), "log-reward": logs.sum(axis=1)}


def show_objectives(values: Values) -> Picture:
    weight = values[SUBJECT.name]
    resolution, logs = with_subject(weight)
    here = {"reward": np.exp(logs).sum(), "log-reward": logs.sum()}
    # Each curve is drawn only as far as the slider has gone, so that the student has to find its top.
    passed = weight > WEIGHTS
    panels = [
        (
            style.axis(
                name, range=[heights.min() - 0.1 * np.ptp(heights), heights.max() + 0.1 * np.ptp(heights)]
            ),
            [
                curve("", [*WEIGHTS[passed], weight], [*heights[passed], here[name]], style.NEUTRAL),
                dot(weight, here[name]),
            ],
        )
        for name, heights in objectives().items()
    ]
    return Picture(
        coloured_text(resolution, notes={i: style.probability(np.exp(logs[i])) for i in PRONOUNS}),
        chart(style.axis(SUBJECT.name, range=[SUBJECT.low, SUBJECT.high]), *panels),
        f"reward = Σ P[i, root] = **{here['reward']:.2f}**\n\n"
        f"log-reward = Σ log P[i, root] = **{signed(here['log-reward'])}**",
        ExploreSnapshot(THREE, resolution.model, PRONOUNS[-1], picture="Cluster", clusters="gold"),
    )


def check_objectives() -> Verdict:
    best = [WEIGHTS[heights.argmax()] for heights in objectives().values()]
    left = [float(np.exp(with_subject(weight)[1][PRONOUNS[-1]])) for weight in best]
    return Verdict(
        GIVES_UP.get((left[0] < 0.05, left[1] < 0.05), "Neither"),
        f"Losing “they” lowers reward by at most 1, so reward peaks at {best[0]:.1f}, where “they” earns "
        f"{left[0]:.2f}. Log-reward would fall without limit, so it peaks at {best[1]:.1f}, where "
        f"“they” earns {left[1]:.2f}.",
        {SUBJECT.name: SUBJECT.high},
    )


def on_the_line(position: float) -> tuple[Resolution, FloatArray, float]:
    """The resolution, ρ and the log-reward. The root is the first name at −1, and the second at 1."""
    lean = 4 * position
    resolution = MUTUAL.with_weights(constant=-lean, points_forward=2 * lean).resolve(PAIR)
    logits = np.array([0, lean])
    outcome = objective_and_gradient(
        resolution.walk, Game(resolution.pairs, PAIR.label_numbers), logits, "log-reward"
    )
    return resolution, np.exp(logits) / np.exp(logits).sum(), outcome.value


@cache
def along_the_line() -> FloatArray:
    return np.array([on_the_line(position)[2] for position in POSITIONS])


def show_slice(values: Values) -> Picture:
    position = values[ALONG.name]
    resolution, shares, value = on_the_line(position)
    passed, heights = position > POSITIONS, along_the_line()
    ends = heights[[0, -1]]
    traces = [
        curve("log-reward", [*POSITIONS[passed], position], [*heights[passed], value], style.SELECTED),
        curve("a concave function stays on or above this chord", [-1, 1], ends, style.RIVAL, dash="dash"),
        dot(position, value),
    ]
    names = [f"root: {name}" for name in PAIR.mention_texts]
    across = style.axis(range=[-1.2, 1.2], tickvals=[-1, 0, 1], ticktext=[names[0], "halfway", names[1]])
    return Picture(
        coloured_text(resolution, notes={i: f"ρ {share:.2f}" for i, share in enumerate(shares)}),
        chart(across, (style.axis("log-reward", range=[-1.6, 0.3]), traces)),
        f"log-reward = **{signed(value)}**. The weights and the root logits move together.",
        ExploreSnapshot(
            PAIR, resolution.model, 0, picture="Cluster", clusters="gold", root_shares=tuple(shares.tolist())
        ),
    )


def check_slice() -> Verdict:
    first, middle, last = (on_the_line(position)[2] for position in (-1, 0, 1))
    return Verdict(
        LOWER if middle < min(first, last) else HIGHER,
        f"It is {signed(middle)} halfway, against {signed(first)} and {signed(last)}: the walkers cannot "
        "agree where to go. So the objective is **not concave**, and where training starts decides where "
        "it ends.",
        {ALONG.name: 1},
    )


@cache
def trained(training: str) -> Fit:
    return fit_quietly(QUAY, TrainingOptions(l2=0.2, one_stage=STAGES[training]))


def last_stage(fit: Fit) -> list[int]:
    """The steps that learn the roots. The earlier steps maximise a different objective."""
    return [number for number, step in enumerate(fit.trace) if step.stage == fit.trace[-1].stage]


def show_training(values: Values) -> Picture:
    traces = []
    for training in STAGES:
        fit = trained(training)
        heights = [fit.trace[step].objective for step in last_stage(fit)[: values["step"] + 1]]
        if training == values["training"]:
            traces += [curve(training, range(len(heights)), heights, style.SELECTED)]
            traces += [dot(len(heights) - 1, heights[-1])]
        else:
            traces.insert(0, curve(training, range(len(heights)), heights, style.RIVAL, dash="dash"))
    fit = trained(values["training"])
    step = last_stage(fit)[: values["step"] + 1][-1]
    weights = dict(zip(fit.names, np.asarray(fit.trace[step].weights).tolist(), strict=True))
    resolution, shares = fit.model.with_weights(weights).resolve(QUAY), fit.root_shares(0, step)
    shared = [i for members in QUAY.gold_groups if len(members) > 1 for i in members]
    penalty = reference.penalty(resolution.model.vector, fit.options.l2)
    lowest = min(trained(training).trace[0].objective for training in STAGES)
    return Picture(
        coloured_text(resolution, notes={i: f"ρ {shares[i]:.2f}" for i in shared}),
        chart(
            style.axis("step of learning the roots", range=[0, STEPS]),
            (style.axis("log-reward − penalty", range=[lowest - 0.5, 0]), traces),
        ),
        f"log-reward {signed(log_rewards(resolution, shares).sum())} − penalty {signed(penalty)} = "
        f"**{signed(fit.trace[step].objective)}**, with `stop` = {signed(weights['stop'], 1)}.\n\n"
        f"Clusters: **{len(resolution.groups)}**, where the gold has {len(QUAY.gold_groups)}.",
        ExploreSnapshot(
            QUAY, resolution.model, shared[1], picture="Document", root_shares=tuple(shares.tolist())
        ),
    )


def check_training() -> Verdict:
    hasty, staged = map(trained, STAGES)
    groups = hasty.model.resolve(QUAY).groups
    outcomes = {len(QUAY.mentions): ALONE, 1: ONE}
    return Verdict(
        outcomes.get(len(groups), GOLD),
        "With equal shares ρ, stopping at once earns as much as any walk, with no penalty. One stage ends at "
        f"{signed(hasty.objective)}. Two stages first fit first-mention roots, then learn ρ, and reach "
        f"{signed(staged.objective)} with {len(staged.model.resolve(QUAY).groups)} clusters.",
        {"training": "one stage", "step": STEPS},
    )


LESSON = Lesson(
    5,
    "learning-the-roots",
    "Learning the roots",
    "August note, §6, §8 and §9",
    [
        Part(
            "Two objectives",
            [SUBJECT],
            show_objectives,
            idea="A mention's reward is its chance of ending at the right root. Their sum, **reward**, is "
            "like a classifier's accuracy. The sum of their logs, **log-reward**, bounds the errors as "
            "logistic loss does (§9). Here “she” and “he” mean the subject, and “they” does not.",
            question="One weight serves all three pronouns. Which objective gives up on “they” altogether?",
            options=[*GIVES_UP.values(), "Neither"],
            check=check_objectives,
        ),
        Part(
            "Not concave",
            [ALONG],
            show_slice,
            idea="Gold labels give clusters, not roots. So training also learns each member's share **ρ** "
            "of the root. In the full graph either name can be the root here, and both solutions score well.",
            question="Go in a straight line from one solution to the other. How high is log-reward halfway?",
            options=[HIGHER, LOWER],
            check=check_slice,
        ),
        Part(
            "Collapse",
            [
                Pick("training", "one stage", list(STAGES), f"One stage: {HELP['one_stage']}"),
                Counter(
                    "step",
                    STEPS,
                    {"◀ Back": -1, "Next step ▶": 1, "Train to the end": STEPS},
                    "Follow the training step by step.",
                ),
            ],
            show_training,
            idea="The plain way to train is in **one stage**: start with zero weights and equal shares ρ in "
            "each cluster, and climb. The features here are enough to get every cluster right.",
            question="Which clusters does one stage end with?",
            options=[GOLD, ONE, ALONE],
            check=check_training,
        ),
    ],
)
