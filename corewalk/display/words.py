"""Short phrases of plain text."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def first_few(texts: Sequence[str], most: int, limit: int = 200) -> str:
    """A list such as "a, b and 3 more", with each text cut to `limit` characters."""
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(shorten(text, limit) for text in texts[:most]) + more


def with_minus(value: float, form: str) -> str:
    """Format a number with a true minus sign. Zero never gets a sign."""
    return format(value, f"z{form}").replace("-", "−")
