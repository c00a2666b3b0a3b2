"""A view of a sample, with its changed weights, as the query of a URL."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlencode

from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.models.options import choose
from corewalk.workspace.samples import is_sample, samples
from corewalk.workspace.state import SHIPPED, Tuned, shipped
from corewalk.workspace.workspace import Workspace

# Explore's choices, which `workspace.view` holds as "explore.NAME".
_CHOICES = ("clusters", "picture", "edges")


def link_query(workspace: Workspace) -> str:
    """The query that reproduces what Explore shows, on any server."""
    document, tuned = workspace.document, workspace.tuned
    if document is None or not is_sample(document):
        raise CorewalkError("only an unedited sample has a link; save the workspace on the Data page instead")
    model = tuned.model
    name = tuned.name
    if name not in SHIPPED:
        name = "basic" if model.kind == "walk" else "basic, max-antecedent"
        if model.features != shipped(name).features:
            raise CorewalkError(
                "this model is too large for a link; save the workspace on the Data page instead"
            )
    base = shipped(name, model.graph).weights
    query = [("sample", document.name), ("model", name), ("graph", model.graph)]
    query += [("decode", workspace.state.decode), ("mention", str(workspace.mention))]
    query += [
        (key, workspace.view[f"explore.{key}"]) for key in _CHOICES if f"explore.{key}" in workspace.view
    ]
    firsts = {members[0] for members in document.gold_groups}
    query += [("pin", str(root)) for root in workspace.gold_roots(document) if root not in firsts]
    query += [
        ("weight", f"{key}={value!r}") for key, value in model.weights.items() if base.get(key) != value
    ]
    return urlencode(query)


def open_link(workspace: Workspace, query: Mapping[str, Sequence[str]]) -> None:
    """Show what a link describes. A bad link changes nothing."""
    given = {"model": "basic", "graph": "backward", "decode": "roots", "mention": "0"}
    given |= {key: values[-1] for key, values in query.items()}
    if given["sample"] not in samples():
        raise unknown_name("sample in the link", given["sample"], samples())
    if given["model"] not in SHIPPED:
        raise unknown_name("model in the link", given["model"], SHIPPED)
    document = samples()[given["sample"]].document
    try:
        weights = {
            key: float(value) for key, _, value in (w.rpartition("=") for w in query.get("weight", ()))
        }
        mention, pins = int(given["mention"]), {int(pin) for pin in query.get("pin", ())}
    except ValueError as error:
        raise CorewalkError(f"the link is damaged ({error}); copy it again") from error
    tuned = Tuned(given["model"], shipped(given["model"], choose("graph", given["graph"]))).moved(weights)
    decode = choose("decode", given["decode"])

    (document,) = workspace.add_documents([document])
    workspace.apply("opening a link", replace(workspace.state.using(tuned), decode=decode))
    for pin in pins & set(range(len(document.mentions))):
        workspace.pin(document, pin)
    workspace.select(document.name, mention)
    workspace.view.update({f"explore.{key}": given[key] for key in _CHOICES if key in given})
