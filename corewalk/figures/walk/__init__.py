"""Pictures of one resolution: its walk graph, Q and P, and where one walk ends."""
