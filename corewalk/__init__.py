"""corewalk: two models of coreference from Jason Rennie's 2004 notes.

What `__all__` does not list is private.
"""

from importlib import import_module
from typing import Any

# Each name is imported when first used, so that a command pays only for what it needs.
_HOMES = {
    "CorewalkError": "core.exceptions",
    "CorewalkWarning": "core.exceptions",
    "Document": "text.document",
    "Fit": "models",
    "Model": "models",
    "Resolution": "models",
    "compare": "evaluation",
    "dump": "formats",
    "errors": "debugging",
    "evaluate": "evaluation",
    "explain": "debugging",
    "explore": "notebook",
    "feature": "features.feature_set",
    "feature_set": "features.feature_set",
    "graphml": "figures.walk.graphml",
    "load": "formats",
    "load_model": "models",
    "loads": "formats",
    "score": "metrics",
    "train": "models",
}

__all__ = [*_HOMES, "figures"]


def __getattr__(name: str) -> Any:
    if name == "figures":
        return import_module("corewalk.figures")
    if name not in _HOMES:
        raise AttributeError(f"module 'corewalk' has no attribute {name!r}")
    return getattr(import_module(f"corewalk.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
