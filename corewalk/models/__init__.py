"""The models at work: resolving a document, correcting the result, and training."""

from corewalk.models.fit import Fit
from corewalk.models.model import Model
from corewalk.models.options import TrainingOptions
from corewalk.models.resolution import Resolution
from corewalk.models.storage import default_model, load_model
from corewalk.models.training import train

__all__ = ["Fit", "Model", "Resolution", "TrainingOptions", "default_model", "load_model", "train"]
