"""Learn: the lessons, and the exercises that a lecturer saves."""
