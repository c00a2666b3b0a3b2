"""Whether a text is in English, for which the mention finder and the built-in features are made."""

from collections.abc import Sequence

_FUNCTION_WORDS = frozenset(
    """the an this that these those some any each every no all both other such
    me my you your he him his she her it its we us our they them their who what which there
    is are was were be been being am has have had do does did will would can could should may might must
    of in on at to for from with by about into over under after before between through up down out off
    and or but if as so than then when while because where how why not also very more most now just""".split()  # noqa: SIM905
)


def looks_english(words: Sequence[str]) -> bool:
    """English text has a function word in about every other place. A few words prove nothing."""
    lettered = [word.lower() for word in words if word[:1].isalpha()]
    in_latin = sum(word[0] < "\u0250" for word in lettered)
    known = sum(word in _FUNCTION_WORDS for word in lettered)
    return 2 * in_latin >= len(lettered) and (len(lettered) < 20 or 7 * known > len(lettered))
