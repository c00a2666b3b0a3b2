"""A snapshot of a sample as the query of a URL, which opens on any server."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlencode

import msgspec

from corewalk.app.snapshots.explore import CLUSTERS, EDGES, PICTURES, ExploreSnapshot
from corewalk.app.snapshots.shipped import as_shipped
from corewalk.app.workspace.edited_model import SHIPPED, EditedModel, shipped
from corewalk.app.workspace.samples import is_sample, samples
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.formats.stored.schemas import Unfolded
from corewalk.models.corrections import Correction, check_mentions
from corewalk.models.game_score import check_shares
from corewalk.models.options import choose

_CHOICES = {"picture": PICTURES, "clusters": CLUSTERS, "edges": tuple(EDGES)}
_MOST_WEIGHTS = 200


def link_query(snapshot: ExploreSnapshot) -> str | None:
    """None for what does not fit in an address: any other text, or a model far from those that ship."""
    document, model = snapshot.document, snapshot.model
    if not is_sample(document):
        return None
    name, changes = as_shipped(snapshot) or (None, {})
    if name is None or len(changes) > _MOST_WEIGHTS:
        return None
    query = [("sample", document.name), ("model", name), ("graph", model.graph)]
    query += [(key, getattr(snapshot, key)) for key in ("decode", "mention", *_CHOICES)]
    query += [("unfolded", str(snapshot.unfolded))] * bool(snapshot.unfolded)
    query += [("pin", pin) for pin in map(str, snapshot.pins)]
    query += [("weight", f"{key}={value!r}") for key, value in changes.items()]
    query += [("correction", msgspec.json.encode(each).decode()) for each in snapshot.corrections]
    if model.was_trained_on(document):
        query.append(("trained", "yes"))
    if snapshot.root_shares is not None:
        query.append(("shares", " ".join(map(repr, snapshot.root_shares))))
    return urlencode(query)


def read_link(query: Mapping[str, Sequence[str]]) -> tuple[ExploreSnapshot, EditedModel | None]:
    """What a link describes and, unless its model was trained, that as a shipped one with moved weights."""
    given = {"model": "basic", "graph": "backward", "decode": "roots", "mention": "0"}
    given |= {key: values[-1] for key, values in query.items()}
    if given["sample"] not in samples():
        raise unknown_name("sample in the link", given["sample"], samples())
    if given["model"] not in SHIPPED:
        raise unknown_name("model in the link", given["model"], SHIPPED)
    document, base = (
        samples()[given["sample"]].document,
        shipped(given["model"], choose("graph", given["graph"])),
    )
    try:
        weights = {
            key: float(value) for key, _, value in (w.rpartition("=") for w in query.get("weight", ()))
        }
        mention, pins = int(given["mention"]), {int(pin) for pin in query.get("pin", ())}
        unfolded = msgspec.convert(given.get("unfolded", 0), Unfolded, strict=False)
        shares = tuple(map(float, given["shares"].split())) if "shares" in given else None
        corrections = tuple(
            msgspec.json.decode(each, type=Correction) for each in query.get("correction", ())
        )
    except (ValueError, msgspec.DecodeError) as error:
        raise CorewalkError(f"the link is damaged ({error}); copy it again") from error
    # Older links can hold the weight of a table's column, which no sample has.
    weights = {
        key: value for key, value in weights.items() if key in base.weights or not key.startswith("same_")
    }
    edited, mentions = (
        EditedModel(given["model"], base).moved(weights, document),
        range(len(document.mentions)),
    )
    model = edited.model_for(document)
    if "trained" in given:
        model = replace(
            model, training={"documents": [{"name": document.name, "digest": document.text_digest}]}
        )
    check_mentions(corrections, document)
    if shares is not None:
        check_shares(document, shares)
    snapshot = ExploreSnapshot(
        document,
        model,
        mention if mention in mentions else 0,
        decode=choose("decode", given["decode"]),
        pins=tuple(sorted(pins.intersection(mentions))),
        root_shares=shares,
        corrections=corrections,
        unfolded=unfolded,
        **{key: given[key] if given.get(key) in known else known[0] for key, known in _CHOICES.items()},  # type: ignore[arg-type]
    )
    return snapshot, None if "trained" in given or shares else edited
