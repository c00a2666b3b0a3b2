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

    It needs the `notebook` extra and a live kernel, but no server or network.

    Args:
        document: one document that has mentions.
        model: the model to start with. By default it is `load_model()`, or `basic` for a sample.

    Returns:
        A widget. Its `model`, `resolution` and `mention` are what it shows now.

    >>> import corewalk
    >>> (story,) = corewalk.loads("[Ada]1 left. [She]1 ran.")
    >>> explore(story).resolution.roots
    [0, 0]
    """
    if find_spec("anywidget") is None:
        raise CorewalkError("explore needs anywidget; install corewalk with its extra, as corewalk[notebook]")
    if not isinstance(document, Document):
        raise CorewalkError(
            f"explore takes one Document, not a {type(document).__name__}; load returns a list, so pick one"
        )
    if not isinstance(model, Model | None):
        raise CorewalkError(
            f"explore takes a Model, not a {type(model).__name__}; get one from load_model, or as fit.model"
        )
    if not document.mentions:
        raise CorewalkError(f"{document.name}: there are no mentions to explore; mark some first")
    from corewalk.app.notebook.widget import Explorer

    return Explorer(document, model)
