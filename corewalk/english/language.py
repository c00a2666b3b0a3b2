"""Whether a text is in English, for which the mention finder and the built-in features are made."""

from collections.abc import Sequence

_FUNCTION_WORDS = frozenset(
    """the an this that these those some any each every no all both other such
    me my you your he him his she her it its we us our they them their who what which there
    is are was were be been being am has have had do does did will would can could should may might must
    of in on at to for from with by about into over under after before between through up down out off
    and or but if as so than then when while because where how why not also very more most now just""".split()  # noqa: SIM905
)
# The commonest words of other languages in Latin letters, where English has no such word.
_FOREIGN_WORDS = frozenset(
    """el la los las un una del que y en su sus es se con por para ella le les une des du et est il elle
    dans pour pas au der das und ist nicht ein eine sie er zu mit dem het een zij hij niet op zijn
    di che gli uma não em os na je že jsem jeho jest nie się och att og ikke bir ve bu için""".split()  # noqa: SIM905
)
_SAMPLE = 1_000


def is_foreign(tokens: Sequence[str]) -> bool:
    """Stricter than `not looks_english`, as a marked text may be a bare list of names."""
    words = [word for word in tokens[:_SAMPLE] if word.isalpha() and not word.istitle()]
    foreign = sum(word in _FOREIGN_WORDS for word in words)
    if foreign >= 3 and foreign > sum(word in _FUNCTION_WORDS for word in words):
        return True
    return len(set(words)) >= 20 and not looks_english(words)


def looks_english(words: Sequence[str]) -> bool:
    """English text has a function word in about every other place. A few words prove nothing."""
    lettered = [word.lower() for word in words if word[:1].isalpha()]
    in_latin = sum(word[0] < "\u0250" for word in lettered)
    known = sum(word in _FUNCTION_WORDS for word in lettered)
    return 2 * in_latin >= len(lettered) and (len(lettered) < 20 or 7 * known > len(lettered))
