"""What a click means, on the text or on any picture of Explore."""

from collections.abc import Mapping
from typing import Any


def clicked(event: Mapping[str, Any], picture: str) -> Mapping[str, Any]:
    """The `mention` to select, which may be None. A click on a diagram may add `unfolded` or `picture`.

    A box or a bar sends its mention, and a move sends [source, target]. In a heat map, y is the mention.
    """
    held = event.get("mention", event.get("customdata"))
    if held is None and picture in ("Q", "P"):
        held = event.get("y")
    return held if isinstance(held, dict) else {"mention": held[0] if isinstance(held, list) else held}
