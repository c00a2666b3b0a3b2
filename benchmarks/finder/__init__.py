"""Training the mention finder that ships: `python -m benchmarks.finder`."""
