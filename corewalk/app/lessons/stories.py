"""The lessons' own texts and models: a few mentions, and only the features that the idea needs.

The lessons write out their weights, so a lesson's numbers do not change when the shipped models are
retrained. The texts' clusters are model-labelled.
"""

from dataclasses import replace

from corewalk.app.lessons.controls import Slider
from corewalk.core.pairs import Graph
from corewalk.features.feature_set import feature_set
from corewalk.formats import loads
from corewalk.models import Model
from corewalk.text.document import Document


def story(name: str, text: str) -> Document:
    """A document from the bracket notation."""
    return replace(loads(text, format="brackets", name=name)[0], name=name)


def walk_model(graph: Graph = "backward", **weights: float) -> Model:
    """A walk model with just these features of `basic`."""
    features = replace(feature_set("basic").only(list(weights)), name="lesson")
    return Model.zeros("walk", features, graph).with_weights(weights)


def weight_slider(model: Model, name: str, low: float, high: float) -> Slider:
    return Slider(name, model.weights[name], low, high, model.features.describe(name))
