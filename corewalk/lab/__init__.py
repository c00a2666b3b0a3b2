"""The lab: exercises that check a student's own equations, and a corpus on which to try a new feature."""

from corewalk.lab.checking import check
from corewalk.lab.corpus import teaching_corpus

__all__ = ["check", "teaching_corpus"]
