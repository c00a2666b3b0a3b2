"""Frozen records of everything that Explore or Regions shows.

The screen, the notebook widget, links, scripts, GraphML and exercises are all made from these records, so
they cannot disagree.
"""
