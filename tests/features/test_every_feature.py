"""Every built-in feature, on every graph.

Saved models hold weights for these features, so a value must not change by accident. After you add a feature,
improve the reading of English or edit a sample, record the new values with

    python -m tests.features.test_every_feature

and check that tests/models/test_stored_models.py still passes.
"""

import hashlib
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import corewalk
from corewalk.core.pairs import GRAPHS
from corewalk.encoder.terms import Terms
from corewalk.features.built_in import BUILT_IN
from corewalk.features.encoding import CROSSED_VALUE
from corewalk.features.feature_set import FeatureSet
from tests.support import SAMPLES

PINNED = Path(__file__).with_name("pinned_values.json")
# The second acts only in a long document, and tests/models/test_books.py has one.
ALIKE_HERE = ("constant", "one_character")
TABLES = {"pronoun": {"islanders": "he"}, "repeats": {"boat": "often"}, "refers": {"council": "seldom"}}
# The samples have no name that is only called, no first "the bird", and no listed speakers.
STORY = (
    '"[Pip], come here," said [Joe].\n\n"[I]1 am coming, as [Joe] knows," [I]1 said.\n\n'
    "[I]1 saw [an owl]. [The bird] flew to [[my]1 other roof]. [Marta], could [you] help?"
)
UNLISTED_NAMES = "[Kenji]1 met [Ingrid]2 and [Yuki]3. [She]2 knew [him]1."
CHAT = replace(
    corewalk.Document.from_tokens(
        [["Bo", ":", "are", "you", "there"], ["Cy", ":", "I", "am", "with", "Luke"]],
        [(0, 0), (3, 3), (5, 5), (7, 7), (10, 10)],
    ),
    speakers=("Bo",) * 5 + ("Cy",) * 6,
)


class StandInEncoder:
    """Gives each mention a few whole numbers, so that the encoder's features run without torch."""

    digest = "stand-in"

    def terms(self, document, progress):
        numbers = (np.arange(len(document.mentions) * 8, dtype=np.float32) * 5 % 7).reshape(-1, 8)
        return Terms(
            as_later=numbers[:, :2],
            as_earlier=numbers[:, 2:4],
            attention=numbers[:, 4:6],
            refers_back=numbers[:, 6],
            prominence=numbers[:, 7],
        )


@cache
def documents():
    samples = sorted(corewalk.load(SAMPLES), key=lambda document: document.name)
    return [*samples, *corewalk.loads(STORY), CHAT, *corewalk.loads(UNLISTED_NAMES)]


def values(name, graph):
    """The feature's row of X for each pair, by (document, i, j)."""
    alone = FeatureSet(name, ((BUILT_IN[name],),), tables=TABLES, encoder=StandInEncoder())
    found = {}
    for number, document in enumerate(documents()):
        pairs = alone.compute(document, graph)
        rows = map(tuple, pairs.rows().toarray().round(6).tolist())
        for i, j, row in zip(pairs.sources.tolist(), pairs.targets.tolist(), rows, strict=True):
            found[number, i, j] = row
    return found


def digest(name, rows):
    return hashlib.sha256(json.dumps([BUILT_IN[name].levels, sorted(rows.items())]).encode()).hexdigest()[:12]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_feature_gives_its_pinned_values_and_the_same_ones_on_every_graph(name):
    by_graph = {graph: values(name, graph) for graph in GRAPHS}
    for rows in by_graph.values():
        assert rows.items() <= by_graph["full"].items()
    assert len(set(by_graph["full"].values())) > 1 or name in ALIKE_HERE, "no text above exercises it"
    assert BUILT_IN[name].help.endswith((".", '..."'))
    pinned = json.loads(PINNED.read_text("utf-8")).get(name)
    assert {graph: digest(name, rows) for graph, rows in by_graph.items()} == pinned, __doc__


def test_no_pinned_feature_is_gone_and_a_crossed_term_keeps_its_value():
    assert json.loads(PINNED.read_text("utf-8")).keys() == BUILT_IN.keys()
    assert CROSSED_VALUE == 0.5


if __name__ == "__main__":
    record = {name: {graph: digest(name, values(name, graph)) for graph in GRAPHS} for name in BUILT_IN}
    PINNED.write_text(json.dumps(record, indent=1, sort_keys=True) + "\n", "utf-8")
