"""Short phrases of plain text."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def first_few(texts: Sequence[str], most: int, limit: int = 200) -> str:
    """As "a, b and 3 more", each cut to `limit` letters."""
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(shorten(text, limit) for text in texts[:most]) + more


def with_minus(value: float, form: str) -> str:
    """With a true minus sign, which a zero never gets."""
    return format(value, f"z{form}").replace("-", "−")
