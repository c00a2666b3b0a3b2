from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import corewalk
from corewalk import Document
from corewalk.english.analysis import analyse
from corewalk.features.feature_set import feature_set
from corewalk.features.rich import constructions, meaning, names
from corewalk.features.sides import Side, Text
from corewalk.text.document import group_by_label
from tests.support import DATA, LITBANK, SAMPLES, needs_corpora


def story(text):
    return corewalk.loads(text)[0]


def level(feature, text):
    """The feature's level for the pair of the last mention and the first."""
    whole = Text(story(text), {})
    return feature.levels[int(feature(Side(whole, whole.index[-1:]), Side(whole, whole.index[:1]))[0])]


def guessed_groups(document):
    return group_by_label(analyse(document).dialogue.entity.tolist())


@pytest.mark.parametrize(
    ("first", "second", "match"),
    [
        ("The ferry", "the ferry", "identical"),
        ("A ferry", "the ferry", "same_but_determiner"),
        ("The old ferry", "the ferry", "same_head_fewer_words"),
        ("The first ferry", "the second ferry", "same_head_other_name_or_number"),
        ("Ada Quill", "Ada", "name_forms"),
        ("Mr. Quill", "Mrs. Quill", "names_conflict"),
        ("Ada Quill", "Tom Quill", "names_conflict"),
        ("The United States", "the U.S.", "name_forms"),
        ("The Office for Marine Safety", "the OMS", "acronym"),
        ("Judge Miller", "the judge", "title_of_name"),
        ("The cottage", "the house", "synonyms"),
        ("The ferry", "the gull", "no_shared_word"),
    ],
)
def test_word_matches(first, second, match):
    assert level(names.word_match, f"[{first}]1 came before [{second}]2 did.") == match


@pytest.mark.parametrize(
    ("text", "construction"),
    [
        ("[Ada]1, [the pilot]1, left.", "tied_by_comma"),
        ("[Ada]1 was [a pilot]1.", "tied_by_copula"),
        ("[A pilot]1 named [Ada]1 left.", "tied_by_as_or_called"),
        ("[[His]1 sister]2 left.", "i_opens_j"),
        ("[The town of [Bergen]1]1 slept.", "i_closes_j"),
        ("[Ada]1 hurt [herself]1.", "reflexive_of_subject"),
        ("[Ada]1 thanked [her]2.", "object_of_subject"),
        ("[Ada]1 left. [She]1 ran.", None),
    ],
)
def test_constructions(text, construction):
    assert level(constructions.construction, text) == construction


def test_an_unknown_name_takes_its_sex_from_the_pronouns_after_it():
    assert level(meaning.i_sort, "[Quill]1 said that [she]1 was late. Nobody saw [Quill]1.") == "i_is_woman"


@pytest.mark.parametrize("name", ["dialogue", "narrator"])
def test_the_rules_follow_who_speaks_in_the_samples(name):
    (document,) = corewalk.load(SAMPLES / f"{name}.txt")
    assert guessed_groups(document) == document.gold_groups


def test_untagged_speakers_take_turns():
    talk = story(
        '"[I]1 am cold," said [Ada]1.\n\n"Can [I]2 help?" asked [Tom]2.\n\n'
        '"Then give [me]1 [your]2 coat."\n\n"[I]2 will."'
    )
    assert guessed_groups(talk) == talk.gold_groups


def test_a_files_speakers_tell_one_i_from_another():
    sentences = [["I", "agree"], ["I", "doubt", "you"], ["I", "insist"]]
    talk = Document.from_tokens(sentences, [(0, 0), (2, 2), (4, 4), (5, 5)])
    spoken = replace(talk, speakers=tuple("AABBBAA"))
    assert guessed_groups(spoken) == [[0, 2, 3], [1]]
    roots = corewalk.load_model("rich").resolve(spoken).roots
    assert roots[3] == roots[0] != roots[1]


def test_word_tables_need_several_documents_and_are_read_by_the_features():
    texts = [f"[The zorb]1 slept {n} hours. [She]1 woke, and [the zorb]1 ate." for n in range(4)]
    documents = list(map(story, texts))
    rich = feature_set("rich")
    assert not any(rich.fit(documents[:1]).tables.values())
    fitted = rich.fit(documents)
    assert (fitted.tables["pronoun"]["zorb"], fitted.tables["repeats"]["zorb"]) == ("she", "often")
    column = rich.names.index("i_is_woman & j_is_woman")
    assert fitted.compute(documents[0], "backward").rows()[:, [column]].nnz == 3
    assert rich.compute(documents[0], "backward").rows()[:, [column]].nnz == 0


_ODD = "\" “ ” ' ‘ ’ , . ? - ( 's I you he her it said Ada Mr. the a man and of was é 7 _"
_WORDS = st.sampled_from([*_ODD.split(), "", " ", "a b"])


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.lists(st.lists(_WORDS, min_size=1, max_size=8), min_size=1, max_size=5), st.data())
def test_any_tokens_and_spans_get_finite_features(sentences, data):
    count = sum(map(len, sentences))
    starts = data.draw(
        st.lists(st.tuples(st.integers(0, count - 1), st.integers(0, 3)), min_size=2, max_size=12)
    )
    document = Document.from_tokens(
        sentences, [(first, min(first + more, count - 1)) for first, more in starts]
    )
    if data.draw(st.booleans()):
        speakers = st.lists(st.sampled_from(["", "Ada", "B"]), min_size=count, max_size=count)
        document = replace(document, speakers=tuple(data.draw(speakers)))
    for name in ("basic", "rich"):
        matrix = feature_set(name).compute(document, "full").rows()
        assert matrix.shape[0] == len(document.mentions) * (len(document.mentions) - 1)
        assert np.isfinite(matrix.data).all()


@pytest.mark.slow
@needs_corpora
def test_basic_reaches_its_target_on_held_out_litbank():
    folds = dict(line.split() for line in (DATA / "litbank" / "folds.tsv").read_text().splitlines())
    documents = corewalk.load(LITBANK)
    held_out = [document for document in documents if folds[document.name] in "23"]
    training = [document for document in documents if folds[document.name] in "45"]
    model = corewalk.train(training, model="max-antecedent").model
    assert corewalk.score(held_out, [model.resolve(document) for document in held_out])["conll_f1"] > 0.75
