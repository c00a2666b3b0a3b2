"""What gold clusters tell about head words, and the features that read it."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from corewalk.english.analysis import analyse
from corewalk.english.phrases import MentionType
from corewalk.features.feature import choice
from corewalk.features.sides import Array, Side, Text, WordTables, per_mention
from corewalk.text.document import Document

# An entry for a word in fewer documents would give away their answers, and training would trust it too much.
FEWEST_DOCUMENTS = 4
_RATES = ("seldom", "sometimes", "often")


def learn(documents: Iterable[Document]) -> WordTables:
    """Three tables from a head word to a class. Each text has one vote on each word, however repeated.

    `pronoun` is the pronoun that stands for the word. `repeats` is how often a mention corefers
    with the last one of the same head, and `refers` how often a head's first use refers back.
    """
    pronouns: dict[str, Counter[str]] = defaultdict(Counter)
    shares: dict[str, dict[str, list[float]]] = {"repeats": defaultdict(list), "refers": defaultdict(list)}
    for document in {document.gold_digest: document for document in documents}.values():
        phrases, labels = analyse(document).phrases, document.label_numbers.tolist()
        by_head: dict[str, list[int]] = defaultdict(list)
        for mention, phrase in enumerate(phrases):
            if labels[mention] >= 0 and phrase.type != MentionType.PRONOUN:
                by_head[phrase.head].append(mention)
        used = [{phrases[m].head for m in members} & {"he", "she", "it"} for members in document.gold_groups]
        for head, mentions in by_head.items():
            own = [labels[mention] for mention in mentions]
            pronouns[head].update(sorted(set().union(*(used[label] for label in own))))
            shares["refers"][head].append(document.gold_groups[own[0]][0] < mentions[0])
            if len(own) > 1:
                shares["repeats"][head].append(float(np.mean(np.diff(own) == 0)))
    tables = {
        "pronoun": {head: _pronoun(votes) for head, votes in sorted(pronouns.items()) if votes.total() >= 2}
    }
    for name, edges in (("repeats", (0.3, 0.65)), ("refers", (0.12, 0.4))):
        tables[name] = {
            head: _RATES[int(np.searchsorted(edges, np.mean(votes)))]
            for head, votes in sorted(shares[name].items())
            if len(votes) >= FEWEST_DOCUMENTS
        }
    return tables


def _pronoun(votes: Counter[str]) -> str:
    commonest, count = votes.most_common(1)[0]
    return commonest if commonest == "it" or count == votes.total() >= FEWEST_DOCUMENTS else "he or she"


def _rates(text: Text, name: str) -> Array:
    table, levels = text.tables.get(name, {}), {rate: level for level, rate in enumerate(_RATES, 1)}
    return np.array([levels.get(table.get(phrase.head, ""), 0) for phrase in text.phrases], dtype=np.int8)


@per_mention
def _repeats(text: Text) -> Array:
    return _rates(text, "repeats")


@per_mention
def _refers(text: Text) -> Array:
    return _rates(text, "refers")


@choice(None, *(f"head_{rate}_repeats" for rate in _RATES))
def head_repeats(i: Side) -> Array:
    """How often, in training, two mentions with i's head were one entity: "world" often, "man" seldom."""
    return _repeats(i)


@choice(None, *(f"head_{rate}_refers" for rate in _RATES))
def head_refers(i: Side) -> Array:
    """How often, in training, the first mention with i's head referred to something already named."""
    return _refers(i)
