import pytest

import corewalk
from corewalk.app.views.sliders import CHIEF, Influence, ranked_weights, weight_sliders
from corewalk.app.workspace.samples import samples
from corewalk.features.plain_names import plain_name


def test_a_first_name_shows_the_weights_of_the_moves_that_lead_to_it():
    (story,) = corewalk.loads("[Ada]1 left. [She]1 took [her]1 coat.")
    model = corewalk.load_model(graph="names-first")
    resolution = model.resolve(story)
    names = ranked_weights(model.weights, Influence.on(resolution, 0), ())[:CHIEF]
    acting = abs(resolution.pairs.rows()[resolution.pairs.targets == 0]).sum(axis=0)
    assert len(names) == 5
    assert all(acting[resolution.pairs.names.index(name)] for name in names[1:])


@pytest.mark.parametrize("name", samples())
def test_a_weight_says_that_it_cannot_act_just_where_moving_it_changes_nothing(name):
    document, model = samples()[name].document, corewalk.load_model("basic")
    resolution = model.resolve(document)
    influence = Influence.on(resolution, len(document.mentions) - 1)
    for row in weight_sliders(model, model, list(model.weights), influence, document.mention_texts):
        moved = model.with_weights({row["name"]: row["value"] + 1}).resolve(document)
        is_idle = (moved.transitions == resolution.transitions).all()
        assert row["idle"] == is_idle == (row["effect"] == "has no effect on this text")


def test_a_chief_weight_tells_its_part_in_a_score_and_moves_the_mentions_chance():
    document, model = samples()["bush"].document, corewalk.load_model("basic")
    resolution = model.resolve(document)
    influence = Influence.on(resolution, 2)
    names = ranked_weights(model.weights, influence, ())[:CHIEF]
    for name in names:
        moved = model.with_weights({name: model.weights[name] + 1}).resolve(document)
        assert abs(moved.root_distribution(2)[0] - resolution.root_distribution(2)[0]) > 0.01
    told = influence.told("pronoun_to_subject", model.weights["pronoun_to_subject"], document.mention_texts)
    assert told == f"adds {model.weights['pronoun_to_subject']:.2f} to he → President Bush"


def test_no_plain_name_holds_code():
    for name in corewalk.load_model(graph="names-first").weights:
        assert not {"_", "&"} & set(plain_name(name))
        assert not {"i", "j"} & set(plain_name(name).split())
