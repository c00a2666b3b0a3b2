"""Pictures of the max-antecedent optimizers: where they went, and what switched on the way."""

from corewalk.figures.regions.comparison import optimizer_comparison
from corewalk.figures.regions.map import region_map
from corewalk.figures.regions.profile import step_profile
from corewalk.figures.regions.trajectory import region_trajectory
from corewalk.figures.regions.transitions import region_transitions

__all__ = ["optimizer_comparison", "region_map", "region_trajectory", "region_transitions", "step_profile"]
