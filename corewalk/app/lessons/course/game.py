"""Lesson 1: a root is where a random walk stops."""

from corewalk.app.lessons.controls import Values
from corewalk.app.lessons.lesson import Lesson, Part, Picture, Verdict
from corewalk.app.lessons.stories import walk_model
from corewalk.app.lessons.walking import RELEASE, walkers_picture
from corewalk.app.workspace.samples import samples
from corewalk.core.walk.walkers import release

BUSH, CROWD, HE = range(3)
RESOLUTION = walk_model(stop=1, from_pronoun=1.5, pronoun_to_name=0.9).resolve(samples()["bush"].document)
Q, P = RESOLUTION.transitions, RESOLUTION.root_probabilities
FEWER, SAME, MORE = (
    f"{words} {round(1000 * Q[HE, BUSH], -1):.0f}" for words in ("Fewer than", "About", "More than")
)


def show(values: Values) -> Picture:
    reading = (
        "A walker earns 1 if it stops at the root ★. So the expected reward of “he” is the chance of "
        "stopping there, which many walkers let us estimate."
    )
    return walkers_picture(RESOLUTION, HE, values["walkers"], reading, gold=True)


def check() -> Verdict:
    gain = P[HE, BUSH] - Q[HE, BUSH]
    arrived = (release(RESOLUTION.walk, HE, 1000).ends == BUSH).sum()
    return Verdict(
        SAME if abs(gain) < 0.02 else MORE if gain > 0 else FEWER,
        f"Some go by way of “the crowd”: {Q[HE, BUSH]:.3f} + {Q[HE, CROWD]:.3f} × {Q[CROWD, BUSH]:.3f} = "
        f"**{P[HE, BUSH]:.3f}**. Of the first 1,000 walkers, {arrived} stop there.",
        {"walkers": 1000},
    )


LESSON = Lesson(
    1,
    "game",
    "The game",
    "August note, §3 and §5",
    [
        Part(
            "Walkers",
            [RELEASE],
            show,
            idea="A **mention** is a phrase that refers to someone. To learn who “he” is, put a walker on "
            "it. At each mention the walker chooses at random: it "
            "follows an arrow to an earlier mention, or it stops. The likeliest place to stop is the "
            "**root** of “he”. Mentions with the same root are one entity.",
            question=f"The arrow from “he” to “President Bush” says {Q[HE, BUSH]:.2f}. "
            "Of 1,000 walkers, how many will stop there?",
            options=[FEWER, SAME, MORE],
            check=check,
        )
    ],
)
