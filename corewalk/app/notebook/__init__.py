"""corewalk in Jupyter: the `explore` widget."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from corewalk.core.exceptions import CorewalkError
from corewalk.models import Model
from corewalk.text.document import Document

if TYPE_CHECKING:
    from corewalk.app.notebook.widget import Explorer


def explore(document: Document, model: Model | None = None) -> "Explorer":
    """The Explore page as a notebook widget: the text, the live graph and a slider for each weight.

    Without a model it starts with the one that the app would. The widget's `model`, `resolution`
    and `mention` are those on show. It needs the `notebook` extra, and no server or network.

    >>> import corewalk
    >>> (story,) = corewalk.loads("[Ada]1 left. [She]1 ran.")
    >>> explore(story).resolution.roots
    [0, 0]
    """
    if find_spec("anywidget") is None:
        raise CorewalkError("explore needs anywidget; install corewalk with its extra, as corewalk[notebook]")
    if not isinstance(document, Document):
        raise CorewalkError(
            f"explore takes one Document, not a {type(document).__name__}; pick one of those that load gives"
        )
    if not isinstance(model, Model | None):
        raise CorewalkError(
            f"explore takes a Model, not a {type(model).__name__}; get one from load_model, or as fit.model"
        )
    if not document.mentions:
        raise CorewalkError(f"{document.name}: there are no mentions to explore; mark some first")
    from corewalk.app.notebook.widget import Explorer

    return Explorer(document, model)
