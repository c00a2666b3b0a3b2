"""A released feature keeps its values, because saved models hold weights for them.

If this fails, give the changed feature a new name and keep the old one. After adding a feature,
or editing a sample, `python -m tests.text.test_released_values` records the values.
"""

import hashlib
import json
from pathlib import Path

import numpy as np

import corewalk
from corewalk.core.pairs import all_candidates
from corewalk.features.encoding import CROSSED_VALUE
from corewalk.features.feature_set import feature_set
from corewalk.features.sides import Side, Text
from tests.support import SAMPLES

RECORD = Path(__file__).with_name("released_values.json")
TABLES = {"pronoun": {"islanders": "he"}, "repeats": {"boat": "often"}, "refers": {"council": "seldom"}}


def digests():
    sides = []
    for document in sorted(corewalk.load(SAMPLES), key=lambda document: document.name):
        text = Text(document, TABLES)
        starts, targets = all_candidates(text.size, "full")
        sides.append((Side(text, np.repeat(text.index, np.diff(starts))), Side(text, targets)))
    found = {"crossed value": CROSSED_VALUE}
    for feature in {each for name in ("basic", "rich") for term in feature_set(name).terms for each in term}:
        values = np.concatenate([feature(i, j) for i, j in sides]).astype(float).round(9).tolist()
        found[feature.name] = hashlib.sha256(json.dumps([feature.levels, values]).encode()).hexdigest()[:12]
    return found


def test_every_feature_gives_its_released_values_on_the_samples():
    assert digests() == json.loads(RECORD.read_text())


if __name__ == "__main__":
    RECORD.write_text(json.dumps(digests(), indent=1, sort_keys=True) + "\n")
