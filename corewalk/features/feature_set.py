"""A named list of features, with the word tables that they read: documents in, `PairFeatures` out."""

import functools
import hashlib
import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import msgspec
import numpy as np
from propcache.api import cached_property
from scipy import sparse

from corewalk.core import limits
from corewalk.core.arrays import IntArray
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.core.pairs import GRAPHS, Graph, PairFeatures
from corewalk.core.progress import Listener, Progress
from corewalk.core.read_only import read_only
from corewalk.encoder import source
from corewalk.encoder.parts import EncoderParts
from corewalk.features import pair_cache
from corewalk.features.built_in import BUILT_IN, FOR_NAMES_FIRST, SETS
from corewalk.features.candidates import candidates, gold_in_order, graph_order, is_pruned
from corewalk.features.encoder import FEATURES as ENCODER_FEATURES
from corewalk.features.encoding import (
    AND,
    Column,
    Term,
    columns_of,
    count_combinations,
    encode,
)
from corewalk.features.extras import (
    Attribute,
    Conjunction,
    Extra,
    as_feature,
    extra_to_json,
    look_up,
    restored_extra,
)
from corewalk.features.feature import Feature, feature
from corewalk.features.sides import Array, Side, Text, WordTables
from corewalk.formats.stored.schemas import StoredEncoder, StoredFeatures
from corewalk.text.document import Document

__all__ = ["FeatureSet", "feature", "feature_set"]

_MOST_WEIGHTS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class FeatureSet:
    """The features f(i,j) of a model. Get one from `feature_set`, or as `model.features`.

    Attributes:
        terms: the built-in features, alone or crossed.
        given_names: the features that a document brings itself, alone or beside the built-in ones.
        extras: what was added since, in order: a user's features, attributes and conjunctions.
        tables: what `fit` learned about words.
        encoder: for the set `encoder`, the encoder's name and the heads that `fit` trained.
    """

    name: str
    terms: tuple[Term, ...] = ()
    given_names: tuple[str, ...] = ()
    extras: tuple[Extra, ...] = ()
    tables: WordTables = field(default_factory=dict)
    encoder: EncoderParts | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "tables", read_only(self.tables))

    @classmethod
    def given(cls, names: Iterable[str]) -> "FeatureSet":
        """The set of a pair-feature document with these features."""
        return cls("given", given_names=tuple(names))._checked()

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each weight, in the order of the columns of X."""
        return tuple(self._columns)

    @property
    def is_given_alone(self) -> bool:
        return bool(self.given_names) and not self.terms

    @property
    def given_weights(self) -> tuple[str, ...]:
        """The weights of `given_names`. One that is named like a built-in feature beside it gets a prefix."""
        return tuple(f"own_{name}" if self.terms and name in BUILT_IN else name for name in self.given_names)

    def joined_by(self, names: Iterable[str]) -> "FeatureSet":
        """The same set, with these of a document's pair features added."""
        joined = tuple(dict.fromkeys([*self.given_names, *names]))
        return self if joined == self.given_names else replace(self, given_names=joined)._checked()

    def describe(self, name: str) -> str:
        """One line of help for the weight with this name."""
        if name == "stop":
            return "The score of stopping: the higher it is, the more mentions are their own root."
        return " And: ".join(
            each.help if level is None else f"{each.levels[level]}: {each.help}"  # type: ignore[index]
            for each, level in self._column(name)
        )

    def fit(
        self, documents: Iterable[Document], seed: int = 0, progress: Listener | None = None
    ) -> "FeatureSet":
        """The set with word tables learned from these documents' gold labels. No other step sees labels.

        If the set has an encoder with no heads yet, the heads are trained too.
        """
        labelled, tables = list(documents), dict(self.tables)
        for group in SETS.get(self.name, ()):
            tables |= group.fit(labelled)
        if self.encoder is None or self.encoder.heads is not None:
            return replace(self, tables=tables)
        pairs_of = functools.partial(
            replace(feature_set("rich"), tables=tables).compute_for_training, graph="backward"
        )
        return replace(self, tables=tables, encoder=self.encoder.trained(labelled, pairs_of, seed, progress))

    def only(self, names: Sequence[str]) -> "FeatureSet":
        """A smaller set, with only these uncrossed features, in this order."""
        if self.is_given_alone:
            return replace(self, given_names=tuple(name for name in names if name in self.given_names))
        plain = {term[0].name: term for term in self.terms if len(term) == 1}
        return replace(self, terms=tuple(plain[name] for name in names if name in plain), extras=())

    def without_attributes(self) -> "FeatureSet":
        """The set without its `same_COLUMN` features, except for any that a conjunction uses."""
        read = {part for extra in self.extras if isinstance(extra, Conjunction) for part in extra.parts}
        kept = (extra for extra in self.extras if not isinstance(extra, Attribute) or extra.name in read)
        return replace(self, extras=tuple(kept))

    def for_documents(self, documents: Iterable[Document]) -> "FeatureSet":
        """The set with the pair features that all of the texts bring, and a `same_COLUMN` for each column."""
        if self.is_given_alone:
            return self
        documents = list(documents)
        own = [() if each.is_bare else tuple(each.pair_features or ()) for each in documents] or [()]
        grown = self.joined_by(name for name in own[0] if all(name in names for names in own))
        present = {extra.column for extra in self.extras if isinstance(extra, Attribute)}
        for column in dict.fromkeys(column for document in documents for column in document.attributes):
            if column not in present:
                name = "same_" + "".join(letter if letter.isalnum() else "_" for letter in column)
                while name in grown.names:
                    name += "_column"
                grown = grown._with(Attribute(column, name))
        return grown

    def for_graph(self, graph: Graph) -> "FeatureSet":
        """For the names-first graph, a built-in set gains whichever of that graph's terms it lacks."""
        wanted = FOR_NAMES_FIRST.get(self.name, ()) if graph == "names-first" else ()
        lacking = tuple(term for term in wanted if term not in self.terms)
        return replace(self, terms=self.terms + lacking)._checked() if lacking else self

    def adding(self, *features: Feature) -> "FeatureSet":
        """The set with your own `@feature` functions added."""
        _check_are_features(features)
        return self._with(*features)

    def with_conjunction(self, *names: str) -> "FeatureSet":
        """The set with one more feature, named "a & b", which is the product of the features named."""
        if len(set(names)) < 2:
            raise CorewalkError("a conjunction needs two or more different features")
        return self._with(Conjunction(names))

    def compute(self, document: Document, graph: Graph, progress: Listener | None = None) -> PairFeatures:
        """The document's candidate pairs and their features, computed once and without its labels."""
        return self._compute(document, graph, False, progress)

    def prepare(self, document: Document, graph: Graph, run: Callable[..., PairFeatures]) -> None:
        """Fill the cache for `compute`. If it is empty, `run` is given the work, say for another process."""
        work = functools.partial(self.compute, document, graph)
        pair_cache.remembered(self._cache_key(document, graph, False), lambda: run(work))

    def _cache_key(self, document: Document, graph: Graph, training: bool) -> tuple[Hashable, ...]:
        gold = training and is_pruned(document) and document.gold_digest
        return *document.features_key, self._key, graph, training, gold

    def compute_for_training(self, document: Document, graph: Graph) -> PairFeatures:
        """As `compute`, but with the pairs that every gold cluster needs: see `candidates`."""
        return self._compute(document, graph, training=is_pruned(document) or graph == "names-first")

    def to_json(self) -> dict[str, Any]:
        stored = self._without_encoder_json()
        if (parts := self.encoder) is not None:
            stored["encoder"] = msgspec.to_builtins(StoredEncoder(parts.name, parts.heads, parts.texts))
        return stored

    def _without_encoder_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "terms": [AND.join(each.name for each in term) for term in self.terms],
            "given": list(self.given_names),
            "extras": [extra_to_json(extra) for extra in self.extras],
            "tables": {name: dict(table) for name, table in self.tables.items()},
        }

    @classmethod
    def from_json(cls, data: Any, features: Iterable[Feature] = ()) -> "FeatureSet":
        """The set that `to_json` wrote. A user's own features are not stored: hand them in."""
        features = tuple(features)
        _check_are_features(features)
        own = {each.name: each for each in features}
        try:
            stored = msgspec.convert(data, StoredFeatures)
        except msgspec.ValidationError as error:
            raise CorewalkError(f"the list of features is damaged ({error}); save the model again") from error
        terms = tuple(tuple(map(_built_in, term.split(AND))) for term in stored.terms)
        extras = tuple(restored_extra(extra, own) for extra in stored.extras)
        parts = None if stored.encoder is None else EncoderParts(**msgspec.structs.asdict(stored.encoder))
        if parts is None and any(each in ENCODER_FEATURES for term in terms for each in term):
            raise CorewalkError("the list of features is damaged (it names no encoder); save the model again")
        return cls(stored.name, terms, stored.given, extras, stored.tables, parts)._checked()

    def __reduce__(self) -> tuple[Any, ...]:
        # Built-in features travel by name, so that a worker process uses its own.
        own = tuple(extra for extra in self.extras if isinstance(extra, Feature))
        return FeatureSet.from_json, (self.to_json(), own)

    def __eq__(self, other: object) -> bool:
        return self._key == other._key if isinstance(other, FeatureSet) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"<FeatureSet {self.name!r}: {len(self.names)} features>"

    @cached_property
    def _key(self) -> Hashable:
        # The key holds the extras themselves, since a notebook may define another function under an old name.
        stored = json.dumps(self._without_encoder_json(), sort_keys=True)
        return hashlib.sha256(stored.encode()).hexdigest(), self.extras, self.encoder and self.encoder.digest

    @cached_property
    def _expanded(self) -> tuple[tuple[Term, ...], dict[str, Column]]:
        """Every term, extras included, and every weight's column by name."""
        terms: list[Term] = []
        columns: dict[str, Column] = {}
        given = map(_given, self.given_names, self.given_weights)
        for entry in (*self.terms, *((each,) for each in given), *self.extras):
            term = entry if isinstance(entry, tuple) else (as_feature(entry, columns),)
            if count_combinations(term) + len(columns) > _MOST_WEIGHTS:
                raise CorewalkError(f"the features are past the limit of {_MOST_WEIGHTS:,}; use fewer")
            for name, column in columns_of(term).items():
                if name in columns or name == "stop":
                    raise CorewalkError(f"there is already a weight named {name!r}; choose another feature")
                columns[name] = column
            terms.append(term)
        return tuple(terms), columns

    @cached_property
    def _before_own(self) -> "FeatureSet":
        """The set as it was before a user's first `@feature` was added."""
        return replace(
            self, extras=tuple(takewhile(lambda extra: not isinstance(extra, Feature), self.extras))
        )

    @property
    def _columns(self) -> dict[str, Column]:
        return self._expanded[1]

    def _column(self, name: str) -> Column:
        return look_up(name, self._columns)

    def _checked(self) -> "FeatureSet":
        """Raise now, and not at first use, if any of the set's names is unknown or repeated."""
        _ = self._expanded
        return self

    def _with(self, *extras: Extra) -> "FeatureSet":
        return replace(self, extras=self.extras + extras)._checked()

    def _compute(
        self, document: Document, graph: Graph, training: bool, progress: Listener | None = None
    ) -> PairFeatures:
        self.check_fits(document, graph)
        if any(isinstance(extra, Feature) for extra in self.extras):
            # A user's function may read a global that has changed, so its values are never kept.
            kept = self._before_own._compute(document, graph, training, progress)
            terms = self._expanded[0][len(self._before_own._expanded[0]) :]
            fresh = self._encoded(
                terms,
                self.names[len(kept.names) :],
                self._text(document),
                kept.starts,
                kept.targets,
            )
            return kept.beside(fresh)

        def work() -> PairFeatures:
            if progress is not None:
                progress(0)
            whole = Progress(progress)
            # The forward pass takes nearly all of the time.
            encoding, comparing = (
                (whole.part(0, 19, 20), whole.part(19, 20, 20)) if self.encoder else (whole, whole)
            )
            text = self._text(document, encoding.report)
            starts, targets = candidates(text, graph, gold_in_order(document, graph) if training else None)
            pairs = self._encoded(self._expanded[0], self.names, text, starts, targets, comparing.report)
            pairs = replace(pairs, order=graph_order(document, graph))
            return pairs.expanded() if self.is_given_alone else pairs

        return pair_cache.remembered(self._cache_key(document, graph, training), work)

    def _text(self, document: Document, progress: Listener | None = None) -> Text:
        encoded = self.encoder.terms(document, progress) if self.encoder and document.mentions else None
        return Text(document, self.tables, encoded)

    def _encoded(
        self,
        terms: tuple[Term, ...],
        names: tuple[str, ...],
        text: Text,
        starts: IntArray,
        targets: IntArray,
        progress: Listener | None = None,
    ) -> PairFeatures:
        sources = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
        return PairFeatures(names, starts, targets, *encode(terms, text, sources, targets, progress))

    def check_fits(self, document: Document, graph: Graph) -> None:
        if graph not in GRAPHS:
            raise unknown_name("graph", graph, GRAPHS)
        if graph == "full" and len(document.mentions) > limits.DENSE_MENTIONS:
            raise CorewalkError(
                f"{document.name}: {len(document.mentions):,} mentions are past the full graph's limit of "
                f"{limits.DENSE_MENTIONS:,}; use the backward graph or names-first, or split the document"
            )
        if document.is_bare and not self.given_names:
            raise CorewalkError(
                f"{document.name}: this document brings its own pair features, and the {self.name!r} "
                "features need a text; use a model that was trained on its features, or none"
            )
        for name in self.given_names:
            if name not in (document.pair_features or {}):
                raise CorewalkError(
                    f"{document.name}: the model needs the pair feature {name!r}, which this document "
                    "lacks; use documents that have the same features as the model"
                )


@functools.cache
def feature_set(name: str, encoder: str | None = None) -> FeatureSet:
    """The built-in set `basic`, `rich` or `encoder`, as yet untrained. `encoder` names the last one's."""
    if name not in SETS:
        raise unknown_name("feature set", name, SETS)
    parts = EncoderParts(source.full_name(encoder or source.DEFAULT)) if name == "encoder" else None
    return FeatureSet(name, tuple(term for group in SETS[name] for term in group.terms), encoder=parts)


def feature_set_for(document: Document, name: str, encoder: str | None = None) -> FeatureSet:
    """The built-in set with this name. With "given", or with no text, the document's own features alone."""
    if document.pair_features is not None and (name == "given" or document.is_bare):
        return FeatureSet.given(document.pair_features)
    if name == "given":
        raise CorewalkError(f"{document.name}: there are no pair features; choose the features basic or rich")
    return feature_set(name, encoder)


def _built_in(name: str) -> Feature:
    if name not in BUILT_IN:
        raise CorewalkError(
            f"this version of corewalk lacks the feature {name!r}; upgrade it, or train again"
        )
    return BUILT_IN[name]


def _given(name: str, weight: str) -> Feature:
    def values(i: Side, j: Side) -> Array:
        matrix = (i.whole.document.pair_features or {})[name]
        if not sparse.issparse(matrix):
            return np.asarray(matrix, dtype=float)[i.mentions, j.mentions]
        # With no index, SciPy answers with a sparse array.
        return sparse.csr_array(matrix)[i.mentions, j.mentions] if len(i.mentions) else np.zeros(0)

    return Feature(weight, "A feature that the document brings itself.", values)


def _check_are_features(features: Sequence[object]) -> None:
    for each in features:
        if not isinstance(each, Feature):
            raise CorewalkError(
                f"{getattr(each, '__name__', each)!r} is not a feature: put @feature above it"
            )
