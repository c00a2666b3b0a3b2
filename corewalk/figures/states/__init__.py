"""State diagrams: a cluster as a Markov chain, and the gallery of all clusters."""
