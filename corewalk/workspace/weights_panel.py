"""The sliders of a workspace's model, with undo and reset: the same in the app and in a notebook."""

from collections.abc import Mapping
from typing import Any

from corewalk.models import Resolution
from corewalk.views.sliders import SHOWN, weight_sliders, weights_to_show
from corewalk.workspace.workspace import Workspace


def panel_data(workspace: Workspace, resolution: Resolution | None) -> dict[str, Any]:
    """The data of the slider view. It needs no resolution, so that a refused weight can be moved back."""
    tuned, search = workspace.tuned, str(workspace.view.get("explore.search", ""))
    # The order is kept while weights move, or a slider would slip from under the pointer.
    wanted = (workspace.document, workspace.mention, tuned.base.features, tuned.base.kind, tuned.name, search)
    ordered_for, names, caption = workspace.scratch.get("sliders", (None, [], ""))
    if ordered_for != wanted:
        names, caption = weights_to_show(tuned.model, resolution, workspace.mention, tuned.changes, search)
        workspace.scratch["sliders"] = wanted, names, caption
    undo, redo = workspace.undo_action, workspace.redo_action
    return {
        "sliders": weight_sliders(tuned.model, tuned.base, names),
        "serial": workspace.scratch.get("serial"),
        "search": search if len(tuned.model.weights) > SHOWN else None,
        "caption": caption,
        "buttons": [
            {"label": "Undo", "help": f"Undo {undo}" if undo else "Nothing to undo", "disabled": not undo},
            {"label": "Redo", "help": f"Redo {redo}" if redo else "Nothing to redo", "disabled": not redo},
            {"label": "Reset", "help": "Put every weight back", "disabled": not tuned.changes},
        ],
    }


def hear_panel(workspace: Workspace, event: Mapping[str, Any]) -> None:
    if "values" in event:
        workspace.scratch["serial"] = event["serial"]
        workspace.set_weights(event["values"], event["gesture"])
    elif "search" in event:
        workspace.view["explore.search"] = str(event["search"])
    else:
        {"Undo": workspace.undo, "Redo": workspace.redo, "Reset": workspace.reset_weights}[event["button"]]()
