"""Training the mention finder that ships: `python -m recipes.finder`."""
