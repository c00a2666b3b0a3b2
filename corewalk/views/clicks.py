"""Which mention a click means, on the text or on any picture of Explore."""

from collections.abc import Mapping
from typing import Any


def clicked_mention(event: Mapping[str, Any], picture: str) -> int | None:
    """A box or a bar holds its mention, a move holds its source first, and a heat map's row is its y."""
    held = event.get("mention", event.get("customdata"))
    if held is None and picture in ("Q", "P"):
        return event.get("y")
    return held[0] if isinstance(held, list) else held
