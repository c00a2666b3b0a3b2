"""Pictures of the max-antecedent optimizers: where they went, and which antecedents switched."""
