"""Whole novels from their raw text, against the labels of the Project Dialogism Novel Corpus."""

import json
import re
import warnings
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import corewalk
from corewalk.english.analysis import analyse
from corewalk.english.grammar import Form
from corewalk.features import pair_cache
from corewalk.models import Resolution, corrections
from corewalk.models.corrections import Correction
from corewalk.models.suggestions import LikelyMerge, Nameless, Suggestion, UnsureLink, suggestions
from recipes.corpora import Corpora
from tests import score_novel

ANSWERED = 50
_MEASURES = ("pronouns", "I", "you", "he or she", "speakers", "names", "names by spelling")
_CORRECTED = ("pronouns", "speakers", "names")
_HEADER = [
    *("Novel", "Pronouns", '"I"', '"you"', '"he", "she"', "Speakers", "Names", "Names by spelling"),
    *(f"{measure.capitalize()}, corrected" for measure in _CORRECTED),
]


def table(corpora: Corpora, features: str) -> Iterator[list[str]]:
    """A table of docs/entities.md. The last columns are after answering the top suggestions."""
    yield _HEADER
    model, totals = corewalk.load_model(features), np.zeros((len(_HEADER) - 1, 2))
    for path in corpora.dialogism:
        with warnings.catch_warnings(action="ignore", category=corewalk.CorewalkWarning):
            resolution = model.resolve(corewalk.load(path, finder=model.finder)[0])
        counts = np.array(list(_counts(path, resolution)))
        totals += counts
        pair_cache.clear()
        yield _row(re.sub(r"(?<=.)(?=[A-Z])", " ", path.stem), counts)
    yield _row("All", totals)


def _row(title: str, counts: Iterable[tuple[float, float]]) -> list[str]:
    return [title, *(f"{100 * right / asked:.1f}" for right, asked in counts)]


def _counts(path: Path, resolution: Resolution) -> Iterator[list[float]]:
    labels = json.loads(path.with_suffix(".labels.json").read_text(encoding="utf-8"))
    yield from map(scores(resolution, labels).__getitem__, _MEASURES)
    yield from map(scores(answered(resolution, labels), labels).__getitem__, _CORRECTED)


def scores(resolution: Resolution, labels: dict[str, Any]) -> dict[str, list[float]]:
    answer = {
        "entities": [entity["offsets"] for entity in resolution.entities],
        "quotations": [[each["start"], each["end"], each["speaker"]] for each in resolution.quotations],
    }
    return score_novel.counts(resolution.document.text, labels, answer)


def answered(resolution: Resolution, labels: dict[str, Any]) -> Resolution:
    """The list is made once. A suggestion that the labels cannot answer still uses up its place."""
    made = filter(None, map(_Reader(resolution, labels).answer, suggestions(resolution, ANSWERED)))
    return resolution.model.resolve(resolution.document, corrections=corrections.in_place(made))


class _Reader:
    """Somebody who knows what the labels say: the names, the speakers, and the mentions in quotations."""

    def __init__(self, resolution: Resolution, labels: dict[str, Any]) -> None:
        self.resolution, document, analysis = resolution, resolution.document, analyse(resolution.document)
        starts = [start for start, _ in document.token_offsets]
        self.speakers = {
            int(analysis.quotation_of_token[bisect_right(starts, sum(span) // 2) - 1]): each["speaker"]
            for each in labels["quotations"]
            for span in each["spans"]
        }
        self.speakers.pop(-1, None)
        owners = defaultdict(list)
        for character, about in labels["characters"].items():
            for alias in about["aliases"]:
                owners[alias].append(character)
        labelled = {(start, end): character for start, end, character in labels["mentions"]}
        self.meant: dict[int, str | None] = {}
        names: Counter[tuple[str, int]] = Counter()
        for mention, span in enumerate(document.mention_offsets):
            if len(own := owners.get(" ".join(document.text[slice(*span)].split()), [])) == 1:
                self.meant[mention] = own[0]
                names[own[0], resolution.roots[mention]] += 1
            elif analysis.forms[mention] == Form.I:
                self.meant[mention] = self.speakers.get(int(analysis.quotation[mention]))
            else:
                self.meant[mention] = labelled.get(span)
        self.homes: dict[str | None, int] = dict(key for key, _ in reversed(names.most_common()))

    def _home_of(self, mentions: Iterable[int]) -> int | None:
        """The root of the entity with most names of the character whom these mentions mostly mean."""
        votes = Counter(filter(None, map(self.meant.get, mentions)))
        return self.homes.get(max(votes, key=votes.__getitem__, default=None))

    def answer(self, asked: Suggestion) -> Correction | None:
        resolution = self.resolution
        if isinstance(asked, LikelyMerge):
            home, other = (self._home_of(each["mentions"]) for each in (asked.one, asked.other))
            is_right = home is not None and home == other
            return corrections.merge(resolution, asked.one["root"], asked.other["root"]) if is_right else None
        if isinstance(asked, Nameless):
            home = self._home_of(asked.entity["mentions"])
            return None if home is None else corrections.merge(resolution, asked.entity["root"], home)
        if isinstance(asked, UnsureLink):
            home = self._home_of([asked.mention])
            return None if home is None else corrections.link(resolution, asked.mention, home)
        home = self.homes.get(self.speakers.get(asked.quotation))
        return None if home is None else corrections.speaker(resolution, asked.quotation, home)
