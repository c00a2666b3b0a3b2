"""The sex of a name that no list has."""

import pytest

import corewalk
from corewalk.english import words as lists
from corewalk.english.analysis import analyse
from corewalk.english.sorts import Sort

MEN, WOMEN = (
    ["Arjun", "Kenji", "Tariq", "Björn", "Kwame"],
    ["Ananya", "Aoife", "Ingrid", "Siobhán", "Lakshmi"],
)


def analysed(text):
    return analyse(corewalk.loads(text)[0])


@pytest.mark.parametrize(("man", "woman"), list(zip(MEN, WOMEN, strict=True)))
def test_a_pronoun_goes_to_the_name_of_its_sex_in_either_order(man, woman):
    """These names' spellings are clear. After a less clear one, such as Deepika, the next pronoun decides."""
    assert lists.GIVEN_NAMES.isdisjoint([man.lower(), woman.lower()])
    for first, second in ((man, woman), (woman, man)):
        for pronoun, meant in (("He", man), ("She", woman)):
            (document,) = corewalk.loads(f"[{first}]1 and [{second}]2 came in. [{pronoun}]3 sat down.")
            root = corewalk.load_model("rich").resolve(document).roots[2]
            assert document.mention_texts[root] == meant


def test_a_surname_goes_by_its_bearers_given_name_and_says_nothing_after_a_title():
    leanings = analysed("[Deepika Norvik]1 met [Dr. Ingrid]2. [Norvik]1 left [the room]3.").name_leanings
    assert leanings[0] == leanings[2] < -0.5
    assert leanings[[1, 3]].tolist() == [0, 0]


def test_the_texts_own_pronouns_overrule_the_spelling():
    once, often = (analysed("[Andrea]1 said that [he]1 knew. " * times) for times in (1, 6))
    assert once.name_leanings[0] < -0.5
    assert (once.sorts[0], often.sorts[0]) == (Sort.WOMAN, Sort.MAN)


def test_a_place_does_not_become_a_woman_by_its_spelling():
    analysis = analysed("[The ship]1 stopped at [Valeria]2.")
    assert analysis.name_leanings[1] < -0.5
    assert analysis.sorts[1] == Sort.PLACE
