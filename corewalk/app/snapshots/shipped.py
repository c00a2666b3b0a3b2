"""A snapshot's model as a shipped one with some weights changed, which is short to write down."""

from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.workspace.edited_model import SHIPPED, shipped


def as_shipped(snapshot: ExploreSnapshot) -> tuple[str, dict[str, float]] | None:
    """The shipped model's name, and the weights to change after scaling. None if none has these features."""
    model, factors = snapshot.model, snapshot.scaling.factors if snapshot.scaling else {}
    features = model.features.without_attributes()
    for name, (feature_set, kind) in SHIPPED.items():
        is_same_kind = (feature_set, kind) == (features.name, model.kind)
        if is_same_kind and shipped(name, model.graph).features == features:
            # A weight for a column that this document lacks does nothing here, and is left out.
            base = (
                shipped(name, model.graph)
                .for_documents([snapshot.document])
                .with_scaled_families(**factors)
                .weights
            )
            return name, {key: model.weights[key] for key in base if model.weights.get(key, 0) != base[key]}
    return None
