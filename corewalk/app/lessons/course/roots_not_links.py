"""Lesson 3: a root gathers all the walks that end there, so the best link need not lead to it."""

import numpy as np

from corewalk.app.lessons.controls import Values, stepper
from corewalk.app.lessons.lesson import Lesson, Part, Picture, Verdict
from corewalk.app.lessons.pictures import coloured_text, table_of_p, whole_graph, whole_scene
from corewalk.app.lessons.stories import story, walk_model, weight_slider
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.core import reference
from corewalk.figures import style

STORY = story("the doctor", "[Ada Quill]1 rang. [Ada]1 needed [the doctor]2, for [she]1 was ill.")
NAMES = STORY.mention_texts
ADA_QUILL, ADA, DOCTOR, SHE = range(4)
MODEL = walk_model(stop=3, name_alias=0, from_pronoun=6, pronoun_distance=-0.4)
ALIAS = weight_slider(MODEL, "name_alias", 0, 7)
JOINED = MODEL.with_weights(name_alias=ALIAS.high).resolve(STORY)
ABOVE, EVERY = "Only the rows above it", "All the other rows"


def show_vote(values: Values) -> Picture:
    resolution = MODEL.with_weights(values).resolve(STORY)
    best, root = int(resolution.transitions[SHE].argmax()), resolution.roots[SHE]
    chances = resolution.root_distribution(SHE)
    ends = " · ".join(
        f"**{NAMES[j]} {chances[j]:.2f}**" if j == root else f"{NAMES[j]} {chances[j]:.2f}" for j in range(4)
    )
    colours = {(SHE, j): style.RIVAL if j == best else style.SELECTED for j in range(SHE)}
    return Picture(
        coloured_text(resolution, SHE),
        whole_graph(resolution, whole_scene(resolution, SHE), colours),
        f"Best link of “she”: **{NAMES[best]}**. Its root: **{NAMES[root]}**.\n\nIts walks end at: {ends}",
        ExploreSnapshot(STORY, resolution.model, SHE, picture="Document"),
    )


def check_vote() -> Verdict:
    moves, chances = JOINED.transitions[SHE], JOINED.root_distribution(SHE)
    return Verdict(
        f"“{NAMES[JOINED.roots[SHE]]}”",
        f"The links of {moves[ADA_QUILL]:.2f} and {moves[ADA]:.2f} now lead to one root, and outvote the "
        f"best link's {moves[DOCTOR]:.2f}. It wins by {chances[ADA_QUILL]:.2f} to {chances[DOCTOR]:.2f}.",
        {"name_alias": ALIAS.high},
    )


def show_rows(values: Values) -> Picture:
    row = values["row"]
    earlier = "".join(rf" + {JOINED.transitions[row, k]:.2f} \cdot \text{{row {k}}}" for k in range(row))
    words = (
        "can only stop"
        if row == 0
        else "stops, or moves to an earlier mention and then follows that mention's row"
    )
    return Picture(
        coloured_text(JOINED, row),
        table_of_p(JOINED, row + 1, row),
        f"A walker at “{NAMES[row]}” {words}.\n\n"
        rf"$\text{{row {row}}} = {JOINED.stops[row]:.2f} \text{{ in column {row}}}{earlier}$",
        ExploreSnapshot(STORY, JOINED.model, row, picture="P"),
    )


def check_rows() -> Verdict:
    moves, stops = JOINED.transitions, JOINED.stops
    solved = reference.root_probabilities(moves, stops)
    agree = np.isclose(reference.root_probabilities_backward(moves, stops), solved, rtol=0, atol=1e-12)
    return Verdict(
        ABOVE if agree.all() else EVERY,
        "A walker never moves forward, so one pass from the top fills P with no matrix to invert. "
        f"The result matches (I − Q)⁻¹ diag(q₀) in {agree.sum()} of {agree.size} entries, to 12 decimals.",
        {"row": SHE},
    )


LESSON = Lesson(
    3,
    "roots-not-links",
    "Roots, not links",
    "August note, §5 and eq. 9",
    [
        Part(
            "Outvoted",
            [ALIAS],
            show_vote,
            idea="Many systems join a mention to its best link. The walk asks where **all** its links lead "
            "in the end. For now “Ada” and “Ada Quill” are not linked, so they split the vote of “she”.",
            question="Raise `name_alias`, so that “Ada” leads to “Ada Quill”. No arrow out of “she” changes. "
            "What is the root of “she” then?",
            options=[f"“{NAMES[j]}”" for j in (DOCTOR, ADA, ADA_QUILL)],
            check=check_vote,
        ),
        Part(
            "Row by row",
            [stepper("row", SHE, "Fill in P one row at a time.")],
            show_rows,
            idea="Row i of the table **P** says where walks from mention i stop. A walk stops at once, "
            "or moves once and goes on as a walk from that mention. So each row mixes other rows.",
            question="To fill in the row of “the doctor”, which rows must be known?",
            options=[ABOVE, "Only the rows below it", EVERY],
            check=check_rows,
        ),
    ],
)
