"""The max-antecedent model and its optimizers (Rennie, December 2004)."""
