"""Debug: the costliest errors, why each happened, and what would fix it. Each section has a module."""
