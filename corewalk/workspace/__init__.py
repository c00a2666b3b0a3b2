"""All that a user has loaded, changed and chosen, with undo."""

from corewalk.workspace.jobs import Job, TrainingRun
from corewalk.workspace.state import State, Tuned
from corewalk.workspace.workspace import Workspace

__all__ = ["Job", "State", "TrainingRun", "Tuned", "Workspace"]
