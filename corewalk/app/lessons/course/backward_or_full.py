"""Lesson 4: what forward moves gain and cost, why a root is its own root, and the names-first graph."""

from dataclasses import replace

import numpy as np

from corewalk.app.lessons.controls import Counter, Pick, Values
from corewalk.app.lessons.lesson import Lesson, Part, Picture, Verdict
from corewalk.app.lessons.pictures import coloured_text, table_of_p, whole_graph, whole_scene
from corewalk.app.lessons.stories import story, walk_model, weight_slider
from corewalk.app.lessons.walking import RELEASE, walkers_picture
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.core.walk.roots import visits
from corewalk.models import Resolution
from corewalk.models.options import HELP

STORY = story("the shop", "Before [she]1 left, [Nora Finch]1 locked [the shop]2.")
NAMES = STORY.mention_texts
SHE, NORA = 0, 1
MODEL = walk_model("full", stop=2, gender_agrees=2.5, gender_differs=-1, name_follows=2)
AGREES = weight_slider(MODEL, "gender_agrees", 0, 5)
LOOP = story("the loop", "Before [she]1 left, [Nora Finch]1 locked up.")
WALKERS = replace(RELEASE, moves={"Release 1": 1, "Release 100": 100, "Clear": -RELEASE.high})
ALL, MOST, FEW = "All of them", "Most; some circle for ever", "Hardly any"

LONGER = story("the sister", "Before [she]1 left, [Nora]1 rang [Tom]2. [He]2 thanked [her]1.")
FREE = walk_model("full", stop=1, gender_agrees=3, same_pronoun=2, pronoun_distance=0, points_forward=0)
DRAWS, _SEED = 200, 7
NEVER = "Never"

FARE = story("the fare", "Before [he]1 sailed, [Tom]1 paid [Henry]2.")
HE, TOM, HENRY = 0, 1, 2
# No feature favours a move from one name to another, so only the pronoun can bring the two together.
ORDERED = walk_model(stop=2, gender_agrees=3.5, pronoun_distance=-1)
ONE_PRONOUN, ONE_NAME, TWO_NAMES = (
    "One, rooted at “he”",
    "One, rooted at a name",
    "Two, each rooted at a name",
)


def show_graphs(values: Values) -> Picture:
    resolution = MODEL.with_graph(values["graph"]).resolve(STORY)
    root = resolution.roots[SHE]
    return Picture(
        coloured_text(resolution, SHE),
        whole_graph(resolution, whole_scene(resolution, SHE)),
        f"In the {values['graph']} graph the entity is rooted at **{NAMES[root]}**.\n\n"
        f"A walk from “she” ends at the name with probability {resolution.root_distribution(SHE)[NORA]:.2f}.",
        ExploreSnapshot(STORY, resolution.model, SHE, picture="Document"),
    )


def check_graphs() -> Verdict:
    resolution = MODEL.resolve(STORY)
    return Verdict(
        f"“{NAMES[resolution.roots[SHE]]}”",
        f"Now “she” can move forward, and ends at the name with probability "
        f"{resolution.root_distribution(SHE)[NORA]:.2f}. In the backward graph no weights can do that: "
        "a first mention can only stop.",
        {"graph": "full"},
    )


def expected_moves(resolution: Resolution) -> float:
    """Every visit but the first follows a move."""
    return float(visits(resolution.walk, SHE).sum() - 1)


def show_loops(values: Values) -> Picture:
    resolution = MODEL.with_weights(gender_agrees=values["gender_agrees"]).resolve(LOOP)
    reading = (
        f"A walk from “she” makes **{expected_moves(resolution):.1f} moves** on average.\n\n"
        r"$P = (I + Q + Q^2 + \dots)\,\mathrm{diag}(q_0) = (I - Q)^{-1}\,\mathrm{diag}(q_0)$"
    )
    return walkers_picture(resolution, SHE, values["walkers"], reading, gold=False)


def check_loops() -> Verdict:
    resolution = MODEL.with_weights(gender_agrees=AGREES.high).resolve(LOOP)
    stopped = resolution.root_distribution(SHE).sum()
    return Verdict(
        ALL if abs(stopped - 1) < 1e-12 else MOST if stopped > 0.5 else FEW,
        f"Every lap offers a chance to stop. A walk takes {expected_moves(resolution):.0f} moves on average, "
        f"and its row of P sums to {stopped:.6f}. But rows now depend on each other: P needs (I − Q)⁻¹.",
        {"gender_agrees": AGREES.high, "walkers": 10},
    )


def drawn(number: int) -> Resolution:
    """The longer story under random weights, which are drawn around the weights of `FREE`."""
    weights = np.random.default_rng([_SEED, number]).normal(list(FREE.weights.values()), 1.2).round(1)
    return FREE.with_weights(dict(zip(FREE.weights, weights.tolist(), strict=True))).resolve(LONGER)


def show_roots(values: Values) -> Picture:
    resolution = drawn(values["draw"])
    return Picture(
        coloured_text(resolution),
        table_of_p(resolution, len(LONGER.mentions)),
        f"Draw {values['draw']}. Pick any ★, and look at the diagonal in its column.\n\n"
        "If a walk from $i$ reaches $j$ with chance $h$: "
        r"$\;P_{ij} = h\,P_{jj}\;$ and $\;P_{ik} \ge h\,P_{jk}$",
        ExploreSnapshot(LONGER, resolution.model, 0, picture="P"),
    )


def check_roots() -> Verdict:
    # Use the plain argmax. The decoder follows roots to a fixed point, which would hide any exception.
    roots = [drawn(number).root_probabilities.argmax(axis=1) for number in range(DRAWS)]
    exceptions = sum(int((own[own] != own).sum()) for own in roots)
    return Verdict(
        "In the full graph only" if exceptions else NEVER,
        f"{DRAWS} random models give {exceptions} exceptions. To stop at j, a walk must first reach j, and "
        "from then on it is a walk from j. So if j preferred some root k, every mention would prefer k to j.",
        {"draw": 1},
    )


def show_orders(values: Values) -> Picture:
    resolution, texts = ORDERED.with_graph(values["graph"]).resolve(FARE), FARE.mention_texts
    order = ", ".join(texts[mention] for mention in resolution.pairs.in_order)
    roots = " and ".join(f"**{texts[root]}**" for root in sorted(set(resolution.roots)))
    return Picture(
        coloured_text(resolution, HENRY),
        whole_graph(resolution, whole_scene(resolution, HENRY)),
        f"The order is: {order}.\n\nWalks end at {roots}.",
        ExploreSnapshot(FARE, resolution.model, HENRY, picture="Document"),
    )


def check_orders() -> Verdict:
    backward, names_first = ORDERED.resolve(FARE), ORDERED.with_graph("names-first").resolve(FARE)
    roots = set(names_first.roots)
    return Verdict(
        ONE_PRONOUN if HE in roots else TWO_NAMES if len(roots) == 2 else ONE_NAME,
        f"Backward, “Henry” ends at “he” with probability {backward.root_distribution(HENRY)[HE]:.2f}. "
        f"Now no name can move to a pronoun, and “he” ends at “Tom” with probability "
        f"{names_first.root_distribution(HE)[TOM]:.2f}. There is still no loop.",
        {"graph": "names-first"},
    )


LESSON = Lesson(
    4,
    "backward-or-full",
    "Backward or full",
    "August note, §3 and §7",
    [
        Part(
            "Pronoun first",
            [Pick("graph", "backward", ["backward", "full"], HELP["graph"])],
            show_graphs,
            idea="In the **backward** graph a walker moves to earlier mentions only. That suits most text, "
            "but here the pronoun comes before its name. The **full** graph allows every move.",
            question="Keep the weights, and switch to the full graph. What is the root of “she”?",
            options=[f"“{name}”" for name in NAMES],
            check=check_graphs,
        ),
        Part(
            "Loops",
            [AGREES, WALKERS],
            show_loops,
            idea="Forward moves make **loops**: “she” points at “Nora Finch”, who points back. "
            "A walker can go round any number of times, and P must count every such walk.",
            question=f"Raise `gender_agrees` to {AGREES.high:g}, so that the loop is nearly closed. "
            "How many walkers ever stop?",
            options=[FEW, MOST, ALL],
            check=check_loops,
        ),
        Part(
            "Its own root",
            [
                Counter(
                    "draw", DRAWS - 1, {"◀ Back": -1, "Draw new weights": 1}, "Random weights, full graph."
                )
            ],
            show_roots,
            idea="Each mention picks its root ★ from its own row of P alone. Clusters would make little "
            "sense if a root belonged to some other cluster. The note rules that out for the backward graph.",
            question="Can j be the root of i, while j itself has another root?",
            options=["In either graph", "In the full graph only", NEVER],
            check=check_roots,
        ),
        Part(
            "Names first",
            [Pick("graph", "backward", ["backward", "names-first"], HELP["graph"])],
            show_orders,
            idea="In the text's order both names can move to “he”, which merges two men. But any fixed order "
            "prevents loops. The **names-first** graph puts all names before all other mentions.",
            question="Keep the weights, and switch to names-first. How many entities are there?",
            options=[ONE_PRONOUN, ONE_NAME, TWO_NAMES],
            check=check_orders,
        ),
    ],
)
