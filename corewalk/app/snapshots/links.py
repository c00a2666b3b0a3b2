"""A snapshot of a sample document as the query of a URL. Such a link opens on any server."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlencode

import msgspec

from corewalk.app.snapshots.explore import ExploreSnapshot, ViewOptions
from corewalk.app.snapshots.shipped import as_shipped
from corewalk.app.workspace.edited_model import SHIPPED, EditedModel, shipped
from corewalk.app.workspace.samples import is_sample, samples
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.formats.stored.reading import as_far_as_it_fits
from corewalk.formats.stored.schemas import Unfolded
from corewalk.models.corrections import Correction, check_mentions
from corewalk.models.game_score import check_shares
from corewalk.models.options import choose

_MOST_WEIGHTS = 200


def link_query(snapshot: ExploreSnapshot) -> str | None:
    """None if a URL cannot hold it: the document is not a sample, or the model is far from a shipped one."""
    document, model = snapshot.document, snapshot.model
    if not is_sample(document):
        return None
    name, changes = as_shipped(snapshot) or (None, {})
    if name is None or len(changes) > _MOST_WEIGHTS:
        return None
    query = [("sample", document.name), ("model", name), ("graph", model.graph)]
    query += [("decode", snapshot.decode), ("mention", str(snapshot.mention))]
    query += snapshot.view_options().items()
    if snapshot.unfolded:
        query.append(("unfolded", str(snapshot.unfolded)))
    query += [("pin", str(pin)) for pin in snapshot.pins]
    sliders = (snapshot.scaling.sliders if snapshot.scaling else {}) | changes
    query += [("weight", f"{key}={value!r}") for key, value in sliders.items()]
    query += [("correction", msgspec.json.encode(each).decode()) for each in snapshot.corrections]
    if model.was_trained_on(document):
        query.append(("trained", "yes"))
    if snapshot.root_shares is not None:
        query.append(("shares", " ".join(map(repr, snapshot.root_shares))))
    return urlencode(query)


def read_link(query: Mapping[str, Sequence[str]]) -> tuple[ExploreSnapshot, EditedModel | None]:
    """The link's snapshot, and its model as a shipped model with moved weights (None if it was trained)."""
    given = {"model": "basic", "graph": "backward", "decode": "roots", "mention": "0"}
    given |= {key: values[-1] for key, values in query.items()}
    if given["sample"] not in samples():
        raise unknown_name("sample in the link", given["sample"], samples())
    if given["model"] not in SHIPPED:
        raise unknown_name("model in the link", given["model"], SHIPPED)
    document = samples()[given["sample"]].document
    base = shipped(given["model"], choose("graph", given["graph"]))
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
    edited = EditedModel(given["model"], base).moved(weights, document)
    model = edited.model_for(document)
    if "trained" in given:
        model = replace(
            model, training={"documents": [{"name": document.name, "digest": document.text_digest}]}
        )
    check_mentions(corrections, document)
    if shares is not None:
        check_shares(document, shares)
    mentions = range(len(document.mentions))
    snapshot = ExploreSnapshot(
        document=document,
        model=model,
        mention=mention if mention in mentions else 0,
        decode=choose("decode", given["decode"]),
        pins=tuple(sorted(pins.intersection(mentions))),
        root_shares=shares,
        corrections=corrections,
        unfolded=unfolded,
        scaling=edited.scaling_for(document),
        **as_far_as_it_fits(given, ViewOptions).view_options(),
    )
    return snapshot, None if "trained" in given or shares else edited
