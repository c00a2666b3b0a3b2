"""The programs that train the shipped weights. Each is run as `python -m recipes.NAME`."""
