"""Train: fit a model, cross-validate its options, and keep model files."""
