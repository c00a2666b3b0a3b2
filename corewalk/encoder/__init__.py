"""Features and mentions from a frozen encoder. Only `source`, `parts` and `terms` need no torch."""
