"""A Python script that prints a snapshot's numbers and shows its picture."""

import json
from pprint import pformat

from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.snapshots.shipped import as_shipped
from corewalk.app.workspace.edited_model import SHIPPED
from corewalk.core import limits
from corewalk.formats import document_to_json
from corewalk.text.document import Document


def as_python(snapshot: ExploreSnapshot) -> str:
    """The script needs no file: it carries the document, and any model that does not ship.

    A user's words reach it through `repr` only, so they can never become code.
    """
    document, mention = snapshot.document, snapshot.mention
    record = json.dumps(document_to_json(document), ensure_ascii=False)
    imports, making = _model(snapshot)
    scores = _scores(snapshot) if document.has_gold else []
    function, arguments = snapshot.figure_call()
    call = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
    lines = [
        "import dataclasses",
        *(imports or [""]),
        *(["import numpy as np", ""] if len(scores) > 1 else []),
        "import corewalk",
        "",
        f"(document,) = corewalk.loads({record!r})",
        f"document = dataclasses.replace(document, {_as_given(document)})",
        *making,
        *_resolving(snapshot),
        "",
        'print("roots:", resolution.roots)',
        f'print("P[{mention}]:", resolution.root_distribution({mention}).tolist())',
        *scores,
        "",
        f"figure = corewalk.figures.{function}(resolution, {call})",
        "figure.show()",
    ]
    return "\n".join(lines) + "\n"


def _as_given(document: Document) -> str:
    """The text tells where the paragraphs are. If markup was passed over, that takes the offsets too."""
    offsets = f", original_offsets={document.original_offsets!r}" if document.original_offsets else ""
    return f"original_text={document.text if document.keeps_original_text else None!r}{offsets}"


def _model(snapshot: ExploreSnapshot) -> tuple[list[str], list[str]]:
    """The imports, and the lines that make the model."""
    model = snapshot.model
    if (found := as_shipped(snapshot)) is None:
        return ["import tempfile", "from pathlib import Path", ""], [
            "with tempfile.TemporaryDirectory() as folder:",
            '    path = Path(folder, "model.json")',
            f"    path.write_text({json.dumps(model.to_json())!r})",
            "    model = corewalk.load_model(path)",
        ]
    (features, kind), changes = SHIPPED[found[0]], found[1]
    lines = [f"model = corewalk.load_model({features!r}, kind={kind!r}, graph={model.graph!r})"]
    if snapshot.document.attributes:
        lines.append("model = model.for_documents([document])")
    if snapshot.scaling:
        factors = ", ".join(f"{family}={factor!r}" for family, factor in snapshot.scaling.factors.items())
        lines.append(f"model = model.with_scaled_families({factors})")
    if changes:
        lines.append(f"model = model.with_weights({pformat(changes, sort_dicts=False)})")
    return [], lines


def _resolving(snapshot: ExploreSnapshot) -> list[str]:
    call = f"resolution = model.resolve(document, decode={snapshot.decode!r}"
    if not snapshot.corrections:
        return [f"{call})"]
    listed = (f"    corewalk.{each!r}," for each in snapshot.corrections)
    return ["corrections = [", *listed, "]", f"{call}, corrections=corrections)"]


def _scores(snapshot: ExploreSnapshot) -> list[str]:
    lines = ['print("CoNLL F1:", corewalk.score(document, resolution)["conll_f1"])']
    if len(snapshot.document.mentions) > limits.DENSE_MENTIONS:
        return lines
    clusters = [{m: float(snapshot.shares[m]) for m in members} for members in snapshot.document.gold_groups]
    return [
        *lines,
        "",
        "# Each gold cluster, as its members' shares of the root (August note, eq. 8).",
        f"clusters = {pformat(clusters, compact=True, width=100)}",
        "P = resolution.root_probabilities",
        "rewards = [sum(rho[j] * P[i, j] for j in rho) for rho in clusters for i in rho]",
        'with np.errstate(divide="ignore"):',
        '    print("reward:", sum(rewards), "log-reward:", np.log(rewards).sum())',
    ]
