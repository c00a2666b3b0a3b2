"""The random-walk model of Rennie, "Learning How to Cluster" (August 2004)."""
