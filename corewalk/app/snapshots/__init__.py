"""All that Explore or Regions shows, as one frozen record each.

The screen, the notebook widget, links, scripts, GraphML and exercises are all made from these, so they
cannot disagree.
"""
