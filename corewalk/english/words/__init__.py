"""English word lists, in lower case. They are model-written, and not drawn from any corpus.

The lists are in the text files beside this module, under headings in square brackets. A short list that only
one rule needs stands in the code, next to that rule.
"""

from configparser import ConfigParser
from pathlib import Path

_FILES = ConfigParser(delimiters=":", interpolation=None)
_FILES.read(sorted(Path(__file__).parent.glob("*.txt")), encoding="utf-8")


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def listed(heading: str, *names: str) -> frozenset[str]:
    """The words of the lists with these names, under one heading."""
    return words(" ".join(_FILES[heading][name] for name in names))


def table(heading: str) -> dict[str, frozenset[str]]:
    """Every list under a heading, by its name."""
    return {name: words(text) for name, text in _FILES[heading].items()}


POSSESSIVES = listed("function words", "possessives")
DEMONSTRATIVES = listed("function words", "demonstratives")
INDEFINITES = listed("function words", "indefinites")
QUANTIFIERS = listed("function words", "quantifiers")
DETERMINERS = words("the") | POSSESSIVES | DEMONSTRATIVES | INDEFINITES | QUANTIFIERS
PREPOSITIONS = listed("function words", "prepositions")
RELATIVES = listed("function words", "relatives")
CLAUSE_OPENERS = listed("function words", "clause openers")
AUXILIARIES = listed("verbs", "auxiliaries")
SPEECH_VERBS = listed("verbs", "speech")

MALE_NAMES = listed("given names", "male")
FEMALE_NAMES = listed("given names", "female")
GIVEN_NAMES = MALE_NAMES | FEMALE_NAMES
_NICKNAMES = [entry.split() for entry in _FILES["nicknames"]["all"].split(",")]
# For each given name or short form, the given names that it can stand for.
FULL_NAMES = {
    word: frozenset(other[0] for other in _NICKNAMES if word in other)
    for entry in _NICKNAMES
    for word in entry
}

MALE_TITLES = listed("titles", "male")
FEMALE_TITLES = listed("titles", "female")
OFFICES = listed("titles", "offices", "trades")
BEFORE_GIVEN_NAMES = listed("titles", "before given names")
NOBLE_TITLES = listed("titles", "noble")
# From each spelling of a title to its usual one. "St." is as often a street or a church as a title.
TITLES = {
    title: title for title in listed("titles", "male", "female", "either", "trades") - words("st saint")
} | {spelling: title for title, spellings in table("title spellings").items() for spelling in spellings}

MALE_NOUNS = MALE_TITLES | listed("people", "male")
FEMALE_NOUNS = FEMALE_TITLES | listed("people", "female")
COMMON_PEOPLE = MALE_NOUNS | FEMALE_NOUNS | listed("titles", "either") | listed("people", "common")
PEOPLE = COMMON_PEOPLE | listed("people", "rarer")
KIN = listed("people", "kin")
GROUPS = listed("people", "groups")
THINGS = listed("others", "things")
PLURALS_WITHOUT_S = listed("others", "plurals without s")
COMMON_NOUNS = COMMON_PEOPLE | THINGS | PLURALS_WITHOUT_S
