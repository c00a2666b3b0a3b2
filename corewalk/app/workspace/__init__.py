"""What a person owns, in all their tabs: documents, models and runs, with undo and a file format."""

from corewalk.app.workspace.edited_model import EditedModel
from corewalk.app.workspace.job import Job
from corewalk.app.workspace.jobs import EvaluationRun, TrainingRun
from corewalk.app.workspace.state import State
from corewalk.app.workspace.workspace import Workspace

__all__ = ["EditedModel", "EvaluationRun", "Job", "State", "TrainingRun", "Workspace"]
