"""What a person owns, in all their tabs: documents, models and runs, with undo and a file format."""

from corewalk.workspace.edited_model import EditedModel
from corewalk.workspace.job import Job
from corewalk.workspace.jobs import EvaluationRun, TrainingRun
from corewalk.workspace.state import State
from corewalk.workspace.workspace import Workspace

__all__ = ["EditedModel", "EvaluationRun", "Job", "State", "TrainingRun", "Workspace"]
