"""The root debugger: why a mention has its root, what each error costs, and what would fix it."""

from corewalk.debugging.explanation import Explanation, explain
from corewalk.debugging.ranking import ErrorReport, errors

__all__ = ["ErrorReport", "Explanation", "errors", "explain"]
