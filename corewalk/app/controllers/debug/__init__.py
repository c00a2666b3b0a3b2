"""Debug: the costliest errors, why each happened, and what would mend it. Each section has a module."""
