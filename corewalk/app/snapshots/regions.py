"""What Regions shows: a search of one document, and one step of one of its runs."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import msgspec

from corewalk.core import limits
from corewalk.features.feature_set import FeatureSet
from corewalk.formats.stored.documents import restore_document, store_for_others
from corewalk.formats.stored.reading import check
from corewalk.formats.stored.schemas import StoredRegions
from corewalk.models import Model, TrainingOptions
from corewalk.regions.search import MOST_RUNS, RegionSearch
from corewalk.text.document import Document


@dataclass(frozen=True)
class RegionsSnapshot:
    """`run` is the restart shown (None: the best), and `plane` the map's two weights (None: a projection)."""

    page: ClassVar[str] = "regions"

    search: RegionSearch
    step: int = 0
    run: int | None = None
    plane: tuple[str, str] | None = None

    @property
    def document(self) -> Document:
        return self.search.documents[0]

    @property
    def features(self) -> FeatureSet:
        features = self.search.options.features
        assert isinstance(features, FeatureSet), "a snapshot's options hold the features themselves"
        return features

    def stored(self) -> StoredRegions:
        search = self.search
        options = {key: value for key, value in search.options.to_json().items() if key != "features"}
        return StoredRegions(
            step=self.step,
            run=self.run,
            plane=self.plane,
            compare=search.compare,
            options=options,
            features=self.features.to_json(),
            document=store_for_others(self.document),
            stopped_after=search.stopped_after,
        )

    @classmethod
    def restore(cls, data: Any) -> "RegionsSnapshot":
        stored = msgspec.convert(data, StoredRegions)
        document, features = restore_document(stored.document), FeatureSet.from_json(stored.features)
        options = replace(TrainingOptions.named(stored.options), features=features)
        check(options.model == "max-antecedent", "only the max-antecedent model has regions")
        check(options.restarts <= MOST_RUNS, f"it asks for more than {MOST_RUNS} runs")
        check((options.max_steps or 0) <= limits.TRACE_WEIGHTS, "it asks for too many steps")
        Model.zeros("max-antecedent", features).with_weights(options.start)
        features.check_fits(document, options.graph)
        check(options.seed < 2**53, "the seed is too large")
        check((stored.run or 0) < options.restarts, "there is no such run")
        check(
            not stored.plane or len({*stored.plane} & {*features.names}) == 2,
            "the plane needs two of the weights",
        )
        check(document.has_gold, "the document has no gold labels")
        search = RegionSearch((document,), options, stored.compare, stored.stopped_after)
        return cls(search, stored.step, stored.run, stored.plane)
