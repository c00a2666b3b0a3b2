"""Web pages that need no server: the course, an exercise, a view of Explore or a run of Regions, as one file.

Python draws every setting of a screen's controls beforehand. The file's script only looks up the frame for
the present setting and gives it to the app's own views, so it has no mathematics and no layout of its own.
"""
