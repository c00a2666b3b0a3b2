from dataclasses import FrozenInstanceError, replace

import pytest

import corewalk
from corewalk.core.pairs import GRAPHS
from corewalk.english import bearers
from corewalk.english import words as lists
from corewalk.english.analysis import analyse
from tests.support import sample


def test_one_frozen_analysis_serves_a_text_whatever_its_name_and_labels():
    news = sample("news")
    assert analyse(news) is analyse(replace(news.without_labels(), name="other"))
    with pytest.raises(FrozenInstanceError):
        analyse(news).tokens = ()


def test_names_are_read_once_for_all_graphs_and_for_the_entities(monkeypatch):
    read, readings = bearers.read_names, []
    monkeypatch.setattr(bearers, "read_names", lambda analysis: readings.append(analysis) or read(analysis))
    (story,) = corewalk.loads("[Odile Marsh]1 met [Tom]2 on [the quay]3. [She]1 thanked [him]2.")
    for graph in GRAPHS:
        assert corewalk.load_model("rich", graph=graph).resolve(story).entities[0]["name"] == "Odile Marsh"
    assert len(readings) == 1


def test_a_mention_is_a_name_for_the_features_exactly_where_it_is_one_for_the_graph():
    (story,) = corewalk.loads("[Ham]1 ate [ham]2 with [Ada and Tom]3 and [the King]4. Then [Ham]1 left.")
    assert analyse(story).types == ("name", "noun phrase", "noun phrase", "noun phrase", "name")
    assert analyse(story).is_name.tolist() == [True, False, False, False, True]


@pytest.mark.filterwarnings("ignore::corewalk.CorewalkWarning")
def test_two_speakers_with_one_surname_stay_two():
    chat = "Mr. Quill: I am late.\nMrs. Quill: I know you are.\nMr. Quill: I will run."
    (document,) = corewalk.loads(chat)
    entities = analyse(document).dialogue.entity.tolist()
    his, hers, you, again = (
        e for e, words in zip(entities, document.mention_texts, strict=True) if words in ("I", "you")
    )
    assert his == you == again != hers


def test_a_mention_of_no_words_may_be_declared_a_name():
    document = corewalk.Document.from_tokens(["", "Ada"], [(0, 0), (1, 1)])
    declared = replace(document, attributes={"is_name": ("yes", "no")})
    assert analyse(declared).types == ("name", "noun phrase")
    assert len(corewalk.load_model("rich").resolve(declared).roots) == 2


def test_the_word_lists_are_in_lower_case_as_the_rules_look_them_up():
    for heading in lists._FILES.sections():
        for name, words in lists.table(heading).items():
            assert words, name
            assert all(word == word.lower() for word in words), name
