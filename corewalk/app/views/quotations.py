"""The quotations around the selected mention, as the cards of the ranked view."""

from collections.abc import Sequence
from typing import Any

from corewalk.app.views.ranked import Card
from corewalk.display.words import shorten
from corewalk.figures.style import FIXED, probability
from corewalk.models import Resolution

NOBODY = "somebody unnamed"
_LETTERS = 400
_SURE = 0.7


def quotations_data(
    resolution: Resolution, numbers: Sequence[int], picked: int | None, empty: str
) -> dict[str, Any]:
    """The data of ranked.js. A card's id is its quotation's number, and the list scrolls to the `picked`."""
    walks, cards = resolution.quotation_walks, []
    for number in numbers:
        (root, chance), is_corrected = walks.speakers[number], number in walks.corrected
        name = NOBODY if root is None else shorten(resolution.name_of(root), 40)
        words = shorten(" ".join(resolution.document.text[slice(*walks.offsets(number))].split()), _LETTERS)
        tag, tone = f"{FIXED} {name}" if is_corrected else name, "neutral" if chance >= _SURE else "rival"
        cards.append(Card([number], words, probability(chance), tag, tone, "", words, chance)._asdict())
    return {"cards": cards, "more": "", "picked": [picked], "empty": empty, "follows": True}
