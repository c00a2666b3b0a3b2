"""The files that corewalk itself writes: models, workspaces and exercises."""
