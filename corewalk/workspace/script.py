"""A Python script that reproduces what Explore shows."""

import json
from pprint import pformat

from corewalk.formats import document_to_json
from corewalk.models import Model
from corewalk.workspace.state import SHIPPED, shipped
from corewalk.workspace.workspace import Workspace


def as_python(workspace: Workspace) -> str:
    """The script needs no file: it carries the document, and any model that does not ship.

    A user's words reach it through `repr` only, so they can never become code.
    """
    resolution, tuned = workspace.resolution(), workspace.tuned
    document, model = resolution.document, resolution.model
    record = json.dumps(document_to_json(document), ensure_ascii=False)
    imports, base, making = _base_model(tuned.name, model)
    changes = {name: value for name, value in model.weights.items() if base.weights[name] != value}
    gold = workspace.view.get("explore.clusters") == "gold" and document.has_gold
    lines = [
        *imports,
        "import corewalk",
        "",
        f"(document,) = corewalk.loads({record!r})",
        *making,
        *(["model = model.for_documents([document])"] if document.attributes else []),
        *([f"model = model.with_weights({pformat(changes, sort_dicts=False)})"] if changes else []),
        f"resolution = model.resolve(document, decode={resolution.decode!r})",
        "",
        'print("roots:", resolution.roots)',
    ]
    if document.has_gold:
        lines.append('print("CoNLL F1:", corewalk.score(document, resolution)["conll_f1"])')
    if (mention := workspace.mention) is not None:
        lines.append(f'print("P[{mention}]:", resolution.root_distribution({mention}).tolist())')
        lines.append(f"figure = corewalk.figures.walk_graph(resolution, mention={mention}, gold={gold})")
    return "\n".join(lines) + "\n"


def _base_model(name: str, model: Model) -> tuple[list[str], Model, list[str]]:
    """The imports, the model to start from, and the lines that make it."""
    for candidate in [name] if name in SHIPPED else SHIPPED:
        features, kind = SHIPPED[candidate]
        if kind == model.kind and (
            name in SHIPPED or shipped(candidate, model.graph).features == model.features
        ):
            call = f"model = corewalk.load_model({features!r}, kind={kind!r}, graph={model.graph!r})"
            return [], shipped(candidate, model.graph).with_features(model.features), [call]
    return (
        ["import tempfile", "from pathlib import Path", ""],
        model,
        [
            "with tempfile.TemporaryDirectory() as folder:",
            '    path = Path(folder, "model.json")',
            f"    path.write_text({json.dumps(model.to_json())!r})",
            "    model = corewalk.load_model(path)",
        ],
    )
