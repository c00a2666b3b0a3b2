import pytest

import corewalk
from corewalk import Document
from corewalk.english.analysis import analyse
from corewalk.english.pronouns import Gender, Number


def read(words):
    tokens = words.split()
    return analyse(Document.from_tokens(tokens, [(0, len(tokens) - 1)])).phrases[0]


@pytest.mark.parametrize(
    ("words", "head"),
    [
        ("the old ferry", "ferry"),
        ("the captain of the ferry", "captain"),
        ("Ada 's younger brother", "brother"),
        ("North Korea ’s", "korea"),
        ("a man standing by the door", "man"),
        ("the old drawing room", "room"),
        ("a little , cheerful woman who sang", "woman"),
        ("the well - to - do farmer", "farmer"),
        ("such a fool", "fool"),
        ("Himself", "he"),
    ],
)
def test_the_head_is_found(words, head):
    assert read(words).head == head


@pytest.mark.parametrize(
    ("words", "gender", "number"),
    [
        ("Mrs. John Quill", Gender.FEMALE, Number.SINGULAR),
        ("Charles", Gender.MALE, Number.SINGULAR),
        ("her father", Gender.MALE, Number.SINGULAR),
        ("the doctor", Gender.UNKNOWN, Number.SINGULAR),
        ("the house", Gender.NEUTER, Number.SINGULAR),
        ("the women", Gender.FEMALE, Number.PLURAL),
        ("Ada and Tom", Gender.UNKNOWN, Number.PLURAL),
        ("you", Gender.UNKNOWN, Number.UNKNOWN),
    ],
)
def test_gender_and_number(words, gender, number):
    assert (read(words).gender, read(words).number) == (gender, number)


def test_a_name_is_split_into_its_title_and_words():
    phrase = read("Old Mrs. Ada Quill")
    assert (phrase.title, phrase.name_words) == ("mrs", ("ada", "quill"))


def test_a_capital_that_only_starts_the_sentence_makes_no_name():
    (story,) = corewalk.loads("[Gulls]1 fled [Quill]2. [She]2 hates [gulls]1, as does the [US]3.")
    assert analyse(story).types == ("noun phrase", "name", "pronoun", "noun phrase", "name")


def test_a_mention_held_in_one_token_is_read_by_its_words():
    document = Document.from_tokens(["President Bush", "the crowd", "he"], [(0, 0), (1, 1), (2, 2)])
    assert analyse(document).types == ("name", "noun phrase", "pronoun")


@pytest.mark.parametrize(
    ("sentences", "quoted"),
    [
        (['" Go , " she said , " now . "'], ["Go ,", "now ."]),
        (["“ He said ‘ no ’ to me . ”"], ["He said ‘ no ’ to me ."]),
        (["The girls ' room was cold ."], []),
        (
            ["' Take the girls and the other boys ' coats , ' he said ."],
            ["Take the girls and the other boys ' coats ,"],
        ),
        (['It ends here . "', '" A new one . "'], ["A new one ."]),
        (['" First part . .', '" Second part . "'], ["First part .", "Second part ."]),
    ],
)
def test_quotations_are_found(sentences, quoted):
    document = Document.from_tokens([sentence.split() for sentence in sentences])
    found = analyse(document).quotation_spans
    assert [" ".join(document.tokens[first + 1 : last]) for first, last in found] == quoted
