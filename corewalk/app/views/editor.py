"""What the Data page's views draw: the list of documents, and the text with its editing tools."""

from collections.abc import Sequence
from typing import Any

from corewalk.app.views.text import text_data
from corewalk.display.words import shorten
from corewalk.formats.registry import title_of
from corewalk.models.entities import gold_name
from corewalk.text.document import Document

# A longer list is shown this many documents at a time, around the selected one.
LISTED = 300


def documents_data(documents: Sequence[Document], selected: Document | None) -> dict[str, Any]:
    """The data of documents.js, which emits {"select": name} and {"remove": name}."""
    place = next((place for place, document in enumerate(documents) if document is selected), 0)
    begin = place // LISTED * LISTED
    rows = [
        {
            "name": document.name,
            "format": title_of(document),
            "counts": [len(document.tokens), len(document.mentions), len(document.gold_groups) or None],
            "warnings": len(document.warnings),
        }
        for document in documents[begin : begin + LISTED]
    ]
    return {"rows": rows, "selected": place - begin, "begin": begin, "total": len(documents)}


def editor_data(
    document: Document, roots: Sequence[int], gold_roots: Sequence[int], selected: int | None
) -> dict[str, Any]:
    """The data of editor.js.

    It emits an `action` with the `digest` of the text that it saw: "select" and "remove" (`mention`),
    "move" (`mention`, `beside`), "add" (`span`), "word" (`token`, `text`), "undo" and "redo".

    Args:
        roots: for each mention, the root whose colour and number it takes; -1 for no cluster.
        gold_roots: for each mention, the root of its gold cluster, by which the cluster is numbered.
    """
    text = text_data(document, roots, selected=selected)
    shown = range(text["begin"], text["begin"] + len(text["spans"]))
    labels = document.label_numbers.tolist()
    # Unlabelled mentions are targets too, since joining two of them makes the first gold cluster.
    targets = sorted({gold_roots[mention] if labels[mention] >= 0 else mention for mention in shown})

    def describe(mention: int) -> str:
        words = shorten(gold_name(document, mention), 40)
        kind = "gold cluster" if labels[mention] >= 0 else "unlabelled mention"
        return f"{words} ({kind} {mention})"

    return {
        "text": text,
        "name": document.name,
        "digest": document.digest,
        "offset": document.mentions[shown[0]][0] - text["spans"][0][0] if shown else 0,
        "targets": [[mention, describe(mention)] for mention in targets],
        "cluster": gold_roots[selected] if selected is not None and labels[selected] >= 0 else None,
        "fixed": document.pair_features is not None,
    }
