"""Learn who speaks and to whom, and write corewalk/trained/speakers.json.

LitBank says who speaks each quotation, and its "you" says who hears it. But it has lost its paragraphs. Two
other sources have them: short model-written dialogues, and unlabelled fiction in which some of the tags and
calls are hidden and must be predicted.
"""

import json
import random
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

import corewalk
from corewalk.core.arrays import BoolArray, FloatArray
from corewalk.english.analysis import analyse
from corewalk.english.grammar import Form
from corewalk.english.sorts import Sort
from corewalk.english.speeches import Hint
from corewalk.english.stage import CONDITIONS, EMPTY, FACTS, PLACES, Stage, stage_for
from corewalk.english.turn_taking import (
    HANDOVERS,
    HEARER,
    SPEAKER,
    WEIGHTS_FILE,
    Weights,
    handovers,
    own_factors,
)
from corewalk.models.storage import TRAINED
from corewalk.text.document import Document
from recipes import everyday
from recipes.corpora import Corpora, parser_with_corpora

# Folds 2 and 3 are left out, because docs/accuracy.md measures on them.
FOLDS = (4, 5, 6, 7, 8, 9)
_CREDIT = (
    "LitBank (folds 4 to 9) and its quotations, labelled by David Bamman, Olivia Lewke, Anya Mansoor and "
    "Matthew Sims (LREC 2020; arXiv 2004.13980). CC BY 4.0. Also unlabelled passages of the same "
    "public-domain books, and the model-written, model-labelled dialogues in corewalk's recipes/everyday/."
)
_TELLING = (Form.NAME, Form.I, Form.HE, Form.SHE)
_HIDDEN_SHARE = 0.3
_PASSAGE_WEIGHT = 0.15
_PENALTY = 1
_STEPS = 35


@dataclass(frozen=True)
class Example:
    """`allowed` is (speeches, states), and says which states agree with the labels."""

    stage: Stage
    allowed: BoolArray
    weight: float = 1


def _example(stage: Stage, speakers: BoolArray, hearers: BoolArray, weight: float = 1) -> Example:
    present = stage.people != EMPTY
    allowed = (speakers & present)[:, SPEAKER] & (hearers & present)[:, HEARER]
    allowed[~allowed.any(axis=1)] = True
    return Example(stage, allowed, weight)


def from_dialogue(document: Document) -> Example:
    """A speech's speaker is whoever its "I" means."""
    analysis, spoken = analyse(document), list[str | None]([None] * len(document.tokens))
    for mention in np.flatnonzero((analysis.forms == Form.I) & (analysis.quotation >= 0)).tolist():
        spoken[analysis.start[mention]] = document.labels and document.labels[mention]
    return from_labels(document, spoken)


def from_labels(document: Document, speaker_of_token: list[str | None]) -> Example:
    analysis, labels = analyse(document), np.array([*(document.labels or ()), None])
    stage = analysis.stage
    speakers, hearers = np.ones((2, *stage.people.shape), bool)
    for number, speech in enumerate(analysis.speeches):
        spoken = speaker_of_token[speech.first : speech.last + 1]
        is_you = np.isin(analysis.quotation, speech.quotations) & (analysis.forms == Form.YOU)
        for places, said in ((speakers, spoken), (hearers, labels[:-1][is_you])):
            for label, _ in Counter(filter(None, said)).most_common(1):
                places[number] = labels[stage.mentions[number]] == label
                places[number, 0] = not places[number].any()
    return _example(stage, speakers, hearers)


def from_passage(document: Document, chance: random.Random) -> Example:
    """The tags and calls are the labels, hidden or not. A "he" or a "she" gives only the sex."""
    analysis = analyse(document)
    forms, labels, hidden, speeches = analysis.forms, dict[int, tuple[int, bool]](), set[int](), []
    for number, speech in enumerate(analysis.speeches):
        tags = [m for m, hint in speech.hints if hint == Hint.TAG and forms[m] in _TELLING]
        calls = [m for m, hint in speech.hints if hint == Hint.CALLED and forms[m] == Form.NAME]
        labels |= dict.fromkeys(tags, (number, False)) | dict.fromkeys(calls[:1], (number, True))
        hidden.update(*(each for each in (tags, calls) if each and chance.random() < _HIDDEN_SHARE))
        speeches.append(replace(speech, hints=[(m, hint) for m, hint in speech.hints if m not in hidden]))
    stage = stage_for(analysis, speeches, frozenset(hidden))
    allowed, sorts = np.ones((2, *stage.people.shape), bool), analysis.sorts[stage.mentions]
    for mention, (number, is_call) in labels.items():
        if forms[mention] in (Form.HE, Form.SHE):
            other_sex = Sort.WOMAN if forms[mention] == Form.HE else Sort.MAN
            fits = (sorts[number] != other_sex) & ~analysis.is_narrator[stage.mentions[number]]
            fits[0] = False
        else:
            fits = stage.people[number] == stage.entities[mention]
            fits[0] = not fits.any()
        allowed[int(is_call), number] = fits
    return _example(stage, *allowed, _PASSAGE_WEIGHT)


def _unpacked(vector: FloatArray) -> Weights:
    speaker, hearer, handover = np.split(vector, [len(FACTS), 2 * len(FACTS)])
    return Weights(speaker, hearer, handover.reshape(len(CONDITIONS), len(HANDOVERS)))


def log_likelihood(example: Example, vector: FloatArray, steps: list[np.ndarray]) -> tuple[float, FloatArray]:
    """The log probability that every state is allowed, and its gradient. `steps` are the `handovers`.

    Row 0 of the sums is over the allowed sequences, and row 1 over all.
    """
    stage, weights, signs = example.stage, _unpacked(vector), np.array([1.0, -1.0])
    own = own_factors(stage, weights)
    own = np.stack([own * example.allowed, own], axis=1)
    factors = np.exp(stage.conditions @ weights.handover)
    moves = [each.take(step) for each, step in zip(factors[1:], steps, strict=True)]
    forward, totals = own.copy(), np.ones((len(own), 2, 1))
    for speech in range(len(own)):
        if speech:
            forward[speech] *= forward[speech - 1] @ moves[speech - 1]
        totals[speech] = forward[speech].sum(axis=1, keepdims=True)
        forward[speech] /= totals[speech]
    backward, by_handover = np.ones_like(own), np.zeros_like(factors)
    for speech in range(len(own) - 1, 0, -1):
        onward, move = own[speech] * backward[speech] / totals[speech], moves[speech - 1]
        backward[speech - 1] = onward @ move.T
        difference = (forward[speech - 1].T * signs) @ onward * move
        by_handover[speech] = np.bincount(steps[speech - 1].ravel(), difference.ravel(), len(HANDOVERS))
    by_state = signs @ (forward * backward)
    by_fact = [np.tensordot(by_state @ np.eye(PLACES)[part], stage.facts) for part in (SPEAKER, HEARER)]
    gradient = np.concatenate([*by_fact, (stage.conditions.T @ by_handover).ravel()])
    return float(np.log(totals[..., 0]).sum(axis=0) @ signs), gradient


def learn(examples: list[Example]) -> Weights:
    examples = [each for each in examples if not each.allowed.all()]
    steps = [[handovers(each.stage, s) for s in range(1, len(each.allowed))] for each in examples]

    def loss(vector: FloatArray) -> tuple[float, FloatArray]:
        value, gradient = _PENALTY * vector @ vector / 2, _PENALTY * vector
        for example, own_steps in zip(examples, steps, strict=True):
            own, slope = log_likelihood(example, vector, own_steps)
            value, gradient = value - example.weight * own, gradient - example.weight * slope
        return value, gradient

    start = np.zeros(2 * len(FACTS) + len(CONDITIONS) * len(HANDOVERS))
    return _unpacked(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x)


def passages(corpora: Corpora) -> Iterator[Document]:
    with warnings.catch_warnings(action="ignore", category=corewalk.CorewalkWarning):
        for line in (corpora.folder / "fiction-passages.jsonl").read_text(encoding="utf-8").splitlines():
            yield from corewalk.loads(
                json.loads(line)["text"], format="text", mentions="literary", finder=None
            )


def save(weights: Weights) -> None:
    speaker, hearer, handover = (each.round(3).tolist() for each in weights)
    named = {
        "credit": _CREDIT,
        "speaker": dict(zip(FACTS, speaker, strict=True)),
        "hearer": dict(zip(FACTS, hearer, strict=True)),
        "handover": {
            condition: dict(zip(HANDOVERS, row, strict=True))
            for condition, row in zip(CONDITIONS, handover, strict=True)
        },
    }
    (TRAINED / WEIGHTS_FILE).write_text(json.dumps(named, indent=1) + "\n", encoding="utf-8")


def main() -> None:
    corpora, chance = parser_with_corpora(__doc__).parse_args().corpora, random.Random(0)
    examples = [from_labels(each, corpora.speakers_in(each)) for each in corpora.litbank_folds(*FOLDS)]
    examples += map(from_dialogue, everyday.read("dialogues"))
    save(learn(examples + [from_passage(each, chance) for each in passages(corpora)]))


if __name__ == "__main__":
    main()
