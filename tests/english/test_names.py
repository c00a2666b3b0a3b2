"""Which mentions are names, and which names can be one. The sentences are model-written."""

import json

import numpy as np
import pytest

import corewalk
from corewalk.english.analysis import analyse
from corewalk.features import candidates


def story(text):
    return corewalk.loads(text, format="brackets")[0]


def cast(*names):
    return story(" ".join(f"Then [{name}]{number} came in." for number, name in enumerate(names)))


def can_move(document, source, target):
    return bool(analyse(document).naming.compatible(np.array([source]), np.array([target]))[0])


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("We saw [old Mrs. Ada Quill's]1 boat.", "Mrs. Ada Quill"),
        ("[Oh Jo]1, come here, oh do.", "Jo"),
        ("“[MY DEAREST LIZZY]1, I write in haste.”", "LIZZY"),
        ("We ate ham. Then [Ham]1 came, and with Ham came Jip.", "Ham"),
        ("It was [Lady Catherine de Bourgh]1.", "Lady Catherine de Bourgh"),
        ("He ran [the Bank of England]1.", "Bank of England"),
        ("We heard [Martin Luther King Jr.]1 speak.", "Martin Luther King Jr."),
        ("It was [_Emma_]1.", "Emma"),
        ("It was [d'Artagnan]1.", "d'Artagnan"),
        ("Then [she]1 left.", None),
        ("[Sailors]1 drink, as sailors will.", None),
        ("We met [the Doctor]1.", None),
        ("We met [an Englishman]1.", None),
        ("We met [Ada and Bo]1.", None),
        ("We met [Ada's mother]1.", None),
    ],
)
def test_a_name_is_read_without_what_stands_around_it(text, written):
    (name,) = analyse(story(text)).naming.names
    assert (name and name.written) == written


@pytest.mark.parametrize(
    "names",
    [
        ("Ada Quill", "Ada"),
        ("Ada Quill", "Quill"),
        ("Miss Ada Quill", "Miss Quill"),
        ("Doctor Quill", "Dr. Quill"),
        ("Farmer Oak", "Gabriel Oak"),
        ("James Mortimer", "J. Mortimer"),
        ("John F. Kennedy", "John Kennedy"),
        ("Elizabeth Bennet", "Lizzy"),
        ("Elizabeth", "Miss Eliza"),
        ("Bill Clinton", "William Clinton"),
        ("President Barack Obama", "Mr. Obama"),
        ("Hillary Clinton", "Mrs. Clinton"),
        ("Sir Henry Baskerville", "Sir Henry"),
        ("the United Nations", "UN"),
        ("Netherfield Park", "Netherfield"),
        ("Josiah Bounderby of Coketown", "Mr. Bounderby"),
        ("Mr. Hall", "Hall"),
    ],
    ids=str,
)
def test_forms_of_one_name_are_compatible_in_either_order(names):
    assert can_move(cast(*names), 1, 0)
    assert can_move(cast(*reversed(names)), 1, 0)


@pytest.mark.parametrize(
    "names",
    [
        ("Mr. Bingley", "Miss Bingley"),
        ("Mrs. Bennet", "Miss Bennet"),
        ("Bill Clinton", "Hillary Clinton"),
        ("Bill Clinton", "Mrs. Clinton"),
        ("Captain Tilney", "General Tilney"),
        ("Dr. Strong", "Mrs. Strong"),
        ("Aunt March", "Mrs. March"),
        ("Darcy", "Bingley"),
        ("M. Bonacieux", "Madame Bonacieux"),
        ("J. Quill", "Ada Quill"),
        ("Mr. Lucas", "Lucas House"),
        ("the Bank of England", "the Bank of France"),
        ("London", "London Bridge"),
        ("Helstone", "the Vicar of Helstone"),
        ("Fanny", "Frances Street"),
        ("Chelsea", "Chelsea Hospital"),
    ],
    ids=str,
)
def test_other_people_are_not_compatible(names):
    assert not can_move(cast(*names), 1, 0)
    assert not can_move(cast(*reversed(names)), 1, 0)


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize("kind", ["walk", "max-antecedent"])
@pytest.mark.parametrize(
    ("one", "other", "shared"),
    [("Mr. Bingley", "Miss Bingley", "Bingley"), ("Bill Clinton", "Hillary Clinton", "Clinton")],
)
def test_no_weights_and_no_order_join_two_people_through_their_surname(
    one, other, shared, kind, pruned, monkeypatch
):
    if pruned:
        monkeypatch.setattr(candidates, "EVERY_PAIR_MENTIONS", 0)
    rng, model = np.random.default_rng(0), corewalk.load_model("basic", graph="names-first", kind=kind)
    for turn in range(25):
        # The pair cache goes by the words, so the pruned documents have their own.
        names = [*rng.permutation([one, other, shared, shared, shared, "they", one, other]), *["it"] * pruned]
        weights = {name: 8 * rng.normal() for name in model.weights} | {"constant": 30.0}
        resolution = model.with_weights(weights).resolve(cast(*names), ["roots", "best-link"][turn % 2])
        ends = [
            {root for name, root in zip(names, resolution.roots, strict=True) if name == each}
            for each in (one, other)
        ]
        assert ends[0].isdisjoint(ends[1])
        assert resolution.root_probabilities[names.index(one), names.index(other)] == 0


def test_a_bare_surname_may_move_to_either_bearer():
    document = cast("Bill Clinton", "Hillary Clinton", "Clinton", "Bill Clinton")
    assert [can_move(document, 2, 0), can_move(document, 2, 1), can_move(document, 3, 2)] == [
        True,
        True,
        False,
    ]


def test_a_bare_surname_is_the_man_unless_its_pronouns_say_otherwise():
    opening = "[Mr. Peggotty]1 sat down. We saw [Miss Peggotty]2. "
    for told, expected in (("came in", [True, False]), ("took off her hat", [False, True])):
        document = story(opening + f"Then [Peggotty]3 {told}. " * 6)
        assert [can_move(document, 2, 0), can_move(document, 2, 1)] == expected


def test_two_forms_that_keep_meeting_are_two_people():
    opening = "We met [Tom Tulliver]1 there. We met [Mr. Tulliver]2 too. We met [Tom]1 again. "
    assert can_move(story(opening), 2, 1)
    assert not can_move(story(opening + "So [Tom]1 and [Mr. Tulliver]2 left."), 2, 1)


def test_a_mrs_is_the_mother_unless_a_long_text_has_no_miss():
    uses = ["Edna Quill", *["Edna", "Mrs. Quill"] * 10]
    assert can_move(cast(*uses), 2, 1)
    assert not can_move(cast(*uses[:7]), 2, 1)
    assert not can_move(cast(*uses, "Miss Ada Quill"), 2, 1)


def test_two_forms_whose_pronouns_differ_in_sex_are_two_people():
    told = (
        "Then [Ham]1 took off his hat. " * 11
        + "Then [Ham]1 saw her. " * 6
        + "Then [Peggotty]2 took her hat. " * 11
    )
    assert not can_move(story("We met [Ham Peggotty]1. " + told), 18, 1)
    unclear = "Then [Lizzy]1 saw his hat. " * 6 + "Then [Lizzy]1 saw her. " * 5
    assert can_move(story("Then [Elizabeth]1 took her hat. " * 11 + unclear), 11, 0)


def test_a_lady_is_not_called_by_a_nickname():
    assert not can_move(cast(*["Lady Catherine"] * 3, "Kitty"), 3, 0)
    assert not can_move(cast("Sir Thomas Bertram", "Tom Bertram"), 1, 0)
    assert can_move(cast(*["Catherine"] * 3, "Kitty"), 3, 0)


def test_a_habitual_title_among_several_sisters_is_left_to_itself():
    document = cast("Jane Bennet", "Lydia Bennet", *["Miss Bennet"] * 10)
    assert [can_move(document, 5, target) for target in range(3)] == [False, False, True]


def test_the_features_read_a_common_word_as_the_name_that_it_is():
    document = story("We ate ham. We met [Ham]1. We liked [Ham]1.")
    features = corewalk.feature_set("basic")
    column = features.names.index("name_alias")
    for graph in ("backward", "full", "names-first"):
        assert features.compute(document, graph).rows()[0, column] == 1


def test_in_a_long_story_a_name_and_the_narrator_keep_to_their_own_chains():
    document = story("[I]1 met [Ada Quill]2. “[I]2 row,” said [Ada]2, and [she]2 rowed. " * 130)
    pairs = corewalk.feature_set("basic").compute(document, "names-first")
    reached = [set(pairs.targets[pairs.sources == mention] % 5) for mention in range(500, 505)]
    assert reached == [{0}, {1, 3}, {0, 1, 2, 3, 4}, {1, 3}, {0, 1, 2, 3, 4}]
    assert pairs.find(3, 1) is not None
    assert pairs.to_earlier.all()


def pair_document(**more):
    record = {"mentions": ["x", "Ada", "y"], "pair_features": {"link": np.ones((3, 3)).tolist()}, **more}
    return corewalk.loads(json.dumps(record))[0]


def test_a_pair_feature_document_has_only_the_names_that_it_declares():
    model = corewalk.models.default_model(pair_document(), "names-first").with_weights(link=5)
    assert model.resolve(pair_document()).roots == [0, 0, 0]
    declared = pair_document(attributes={"is_name": ["no", "", "Yes"]})
    assert model.resolve(declared).roots == [2, 2, 2]
    assert model.resolve(corewalk.loads(corewalk.dump(declared))[0]).entities[0]["name"] == "y"


def test_training_stays_finite_where_a_gold_cluster_holds_incompatible_names():
    document = story("[She]1 was born [Mary Evans]1. [George Eliot]1 is how [we]2 know [her]1.")
    for options in ({"roots": "first"}, {}, {"model": "max-antecedent"}):
        fit = corewalk.train(document, graph="names-first", max_steps=20, l2=0.1, **options)
        assert np.isfinite(fit.objective)
        assert fit.model.resolve(document).roots[2] == 2
