"""The editor's hints about changing a word: a change that is worth trying, and what a change did."""

from contextlib import suppress
from itertools import islice

from corewalk.core.exceptions import CorewalkError
from corewalk.display.words import shorten
from corewalk.figures.style import probability
from corewalk.models import Resolution
from corewalk.text import editing

_SWAPS = {"he": ("she", "they"), "she": ("he", "they"), "they": ("he", "it"), "it": ("she", "they")}
# Each try resolves the document anew.
_MOST_TRIES, _MOST_MENTIONS = 8, 80


def invitation(resolution: Resolution) -> str:
    """Suggest a change only after trying it, as a model may not know the gender of "President Bush"."""
    document, model = resolution.document, resolution.model
    swaps = (
        (mention, text, word.capitalize() if text.istitle() else word)
        for mention, text in enumerate(document.mention_texts)
        for word in _SWAPS.get(text.lower(), ())
    )
    is_quick = len(document.mentions) <= _MOST_MENTIONS and model.features.encoder is None
    for mention, text, word in islice(swaps, _MOST_TRIES if is_quick else 0):
        with suppress(CorewalkError):
            edited = editing.change_word(document, document.mentions[mention][0], word)
            if (
                model.resolve(edited, resolution.decode, resolution.corrections).roots[mention]
                != resolution.roots[mention]
            ):
                return f"Change “{text}” (mention {mention}) to “{word}”, and it gets another root."
    return "Change a word, and this line tells whether any root has changed."


def root_of(resolution: Resolution, mention: int) -> str:
    root, texts = resolution.roots[mention], resolution.document.mention_texts
    goal = "itself" if root == mention else f"{root} “{shorten(texts[root], 40)}”"
    chance = probability(resolution.root_distribution(mention)[root])
    return f"“{shorten(texts[mention], 40)}” → {goal} ({chance})"
