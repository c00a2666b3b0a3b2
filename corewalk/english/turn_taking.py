"""Who speaks each speech and to whom, by a learned model of how people take turns.

The state of a speech is a pair (speaker, hearer) of the people at hand. A sequence of states scores

    Σ_t  w_speaker·facts(t, speaker_t) + w_hearer·facts(t, hearer_t) + w_handover(t−1 → t)·conditions(t),

and its probability is proportional to exp(score): a conditional random field (Lafferty et al. 2001). The
forward–backward sums give each state's exact probability, so a tag or a name that is called counts for the
speeches before it as well as after it. `recipes.speakers` learns the weights.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corewalk.core.arrays import FloatArray
from corewalk.english.stage import CONDITIONS, EMPTY, FACTS, PLACES, Stage

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

WEIGHTS_FILE = "speakers.json"
# What the new speaker and the new hearer were in the speech before.
_PARTS = ("another", "the speaker", "the hearer")
HANDOVERS = tuple(f"{speaker} speaks to {hearer}" for speaker in _PARTS for hearer in _PARTS)
# Each state's speaker and hearer, as places. Only in place 0, for people who are not at hand, are they equal.
SPEAKER, HEARER = np.array([(s, h) for s in range(PLACES) for h in range(PLACES) if s != h or not s]).T


class Weights(NamedTuple):
    """Of shape (FACTS,), (FACTS,) and (CONDITIONS, HANDOVERS)."""

    speaker: FloatArray
    hearer: FloatArray
    handover: FloatArray

    @classmethod
    def from_json(cls, named: dict[str, Any]) -> "Weights":
        speaker, hearer = (np.array([named[part][fact] for fact in FACTS]) for part in ("speaker", "hearer"))
        handover = [[named["handover"][condition][each] for each in HANDOVERS] for condition in CONDITIONS]
        return cls(speaker, hearer, np.array(handover))


@cache
def shipped_weights() -> Weights:
    return Weights.from_json(json.loads((files("corewalk") / "trained" / WEIGHTS_FILE).read_bytes()))


@dataclass(frozen=True, eq=False)
class Turns:
    """(speeches, PLACES): the chance that each of `Stage.people` speaks, and that each is spoken to."""

    speaker: FloatArray
    hearer: FloatArray


def weigh_turns(analysis: "Analysis") -> Turns:
    states = state_chances(analysis.stage, shipped_weights())
    return Turns(states @ np.eye(PLACES)[SPEAKER], states @ np.eye(PLACES)[HEARER])


def state_chances(stage: Stage, weights: Weights) -> FloatArray:
    """(speeches, states): each state's probability, given all of the speeches."""
    own, factors = own_factors(stage, weights), np.exp(stage.conditions @ weights.handover)
    forward, backward = own.copy(), np.ones_like(own)
    for speech in range(1, len(own)):
        forward[speech] *= forward[speech - 1] @ factors[speech].take(handovers(stage, speech))
        forward[speech] /= forward[speech].sum()
    for speech in range(len(own) - 1, 0, -1):
        backward[speech - 1] = factors[speech].take(handovers(stage, speech)) @ (
            own[speech] * backward[speech]
        )
        backward[speech - 1] /= backward[speech - 1].sum()
    return forward * backward / (forward * backward).sum(axis=1, keepdims=True)


def own_factors(stage: Stage, weights: Weights) -> FloatArray:
    """(speeches, states): exp of the part of the score that depends on one speech alone."""
    speaker, hearer = (np.exp(stage.facts @ each) * (stage.people != EMPTY) for each in weights[:2])
    return speaker[:, SPEAKER] * hearer[:, HEARER]


def handovers(stage: Stage, speech: int) -> NDArray[np.intp]:
    """(states, states): the place in `HANDOVERS` of each step from the speech before to this one."""
    same = stage.people[speech - 1, :, None] == stage.people[speech]
    was = np.where(same[SPEAKER], 1, 2 * same[HEARER])
    return len(_PARTS) * was.take(SPEAKER, axis=1) + was.take(HEARER, axis=1)
