"""The personal pronouns, each with its person, gender and number."""

from enum import IntEnum
from typing import NamedTuple


class Gender(IntEnum):
    UNKNOWN = 0
    MALE = 1
    FEMALE = 2
    NEUTER = 3


class Number(IntEnum):
    UNKNOWN = 0
    SINGULAR = 1
    PLURAL = 2


class Pronoun(NamedTuple):
    """`family` is the subject form: "he" for he, him, his and himself."""

    family: str
    person: int
    gender: Gender
    number: Number


_YOU = "you your yours yourself yourselves thou thee thy thine thyself ye yer ya yeh yuh yo' 'ee"
PRONOUNS = {
    form: Pronoun(forms.split()[0], person, gender, number)
    for forms, person, gender, number in [
        ("i me my mine myself", 1, Gender.UNKNOWN, Number.SINGULAR),
        ("we us our ours ourselves 's ourself", 1, Gender.UNKNOWN, Number.PLURAL),
        (_YOU, 2, Gender.UNKNOWN, Number.UNKNOWN),
        ("he him his himself", 3, Gender.MALE, Number.SINGULAR),
        ("she her hers herself", 3, Gender.FEMALE, Number.SINGULAR),
        ("it its itself", 3, Gender.NEUTER, Number.SINGULAR),
        ("they them their theirs themselves 'em em", 3, Gender.UNKNOWN, Number.PLURAL),
    ]
    for form in forms.split()
}
