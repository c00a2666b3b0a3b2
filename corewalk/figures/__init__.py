"""The app's pictures as Plotly figures, for scripts and notebooks."""

from importlib import import_module
from typing import Any

# Imported when first used: the region figures bring NetworkX and SciPy's programmes with them.
_HOMES = {
    "walk_graph": "walk.graph",
    "transition_heat_map": "walk.heat_maps",
    "root_heat_map": "walk.heat_maps",
    "root_distribution": "walk.distribution",
    "objective_trajectory": "training",
    "weight_paths": "training",
    "learned_roots": "training",
    "region_map": "regions",
    "region_trajectory": "regions",
    "region_transitions": "regions",
    "step_profile": "regions",
    "optimizer_comparison": "regions",
}

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'corewalk.figures' has no attribute {name!r}")
    return getattr(import_module(f"corewalk.figures.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
