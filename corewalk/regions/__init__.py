"""Replaying and comparing runs of the max-antecedent optimizers. Nothing here draws."""
