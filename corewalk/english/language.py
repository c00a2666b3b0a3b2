"""Whether a text is in English, for which the mention finder and the built-in features are made."""

from collections.abc import Sequence

from corewalk.english import words as lists

_FUNCTION_WORDS = lists.listed("commonest words", "english")
_FOREIGN_WORDS = lists.listed("commonest words", "foreign")
_SAMPLE = 1_000


def is_foreign(tokens: Sequence[str]) -> bool:
    """Whether a text is clearly not English. A bare list of names, for example, is not foreign."""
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
