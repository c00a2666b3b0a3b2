"""The debugger on the names-first graph, where "earlier" is not the text's order."""

import numpy as np
import pytest

import corewalk
from corewalk.debugging import errors, explain
from corewalk.debugging import learned_roots as learned
from corewalk.debugging.fixes import root_to_want
from corewalk.debugging.wording import error_story, verdict
from corewalk.features.feature_set import feature_set
from corewalk.models import Model, TrainingOptions
from corewalk.models.training import fit_quietly
from tests.debugging.problems import model_of, pair_document

RULE = "a name moves only to a compatible earlier name"
(STORY,) = corewalk.loads(
    "When [she]1 came, [Ada Quill]1 met [Tom Finch]2. [He]2 called [her]1 [Nora]1, and [Tom]2 laughed."
)
SHE, ADA, TOM_FINCH, HE, HER, NORA, TOM = range(7)
ALONE = Model.zeros("walk", feature_set("basic"), "names-first").with_weights(stop=3)


@pytest.mark.parametrize(
    ("mention", "wanted", "cause", "remedy"),
    [
        (
            ADA,
            SHE,
            f"mention 1 is a name and mention 0 is not, and in the names-first graph {RULE}",
            "backward",
        ),
        (TOM_FINCH, TOM, f"comes after mention 2, and in the names-first graph {RULE}", "full"),
        (NORA, ADA, f"are not compatible, and in the names-first graph {RULE}", "backward"),
        (SHE, HER, "a walk moves forward only to a name", "full"),
    ],
)
def test_a_root_out_of_reach_comes_with_the_rule_and_a_graph_that_reaches_it(mention, wanted, cause, remedy):
    why = explain(STORY, mention, ALONE, want_root=wanted)
    assert (why.fix, why.distribution[wanted]) == (None, 0)
    assert cause in why.reason
    assert why.reason.endswith(f"use the {remedy} graph")
    assert explain(STORY, mention, ALONE.with_graph(remedy)).distribution[wanted] > 0


def test_a_pronoun_can_be_given_a_later_name_which_the_backward_graph_refuses():
    assert root_to_want(ALONE.resolve(STORY), SHE) == ADA
    assert "itself, though its entity is named later" in verdict(explain(STORY, SHE, ALONE))
    assert explain(STORY, SHE, ALONE, want_root=ADA).fix.model.resolve(STORY).roots[SHE] == ADA
    refused = explain(STORY, SHE, ALONE.with_graph("backward"), want_root=ADA)
    assert refused.reason.endswith("use the names-first graph")


def test_a_name_is_not_blamed_for_leaving_an_earlier_pronoun_alone():
    assert root_to_want(ALONE.resolve(STORY), ADA) is None
    assert "though" not in verdict(explain(STORY, ADA, ALONE))
    links = {error.mentions: error.link for error in errors(STORY, ALONE).errors}
    assert links[(ADA,)] == (SHE, ADA)


def test_an_incompatible_name_says_why_it_stays_apart():
    assert f"It cannot reach #1 “Ada Quill”: in the names-first graph {RULE}" in verdict(
        explain(STORY, NORA, ALONE)
    )
    (story,) = corewalk.loads("[Ada Quill]1 was called [Nora]1.")
    assert RULE in error_story(errors(story, ALONE).errors[0])
    assert RULE not in error_story(errors(story, ALONE.with_graph("backward")).errors[0])


def test_a_wrong_link_is_the_first_in_the_graphs_order():
    strong = np.full((5, 5), -1.0)
    strong[[0, 2, 3, 4], [1, 1, 1, 1]] = 1
    document = pair_document({"strong": strong}, "baaab", names=[1, 4])
    (error,) = errors(document, model_of(document, graph="names-first", strong=9)).errors
    assert (error.kind, error.mentions, error.link) == ("merged", (0, 4), (4, 1))


@pytest.mark.parametrize(
    ("graph", "counts", "free_pin", "other_pin"),
    [("backward", (2, 2, 1, 1, 2), SHE, ADA), ("names-first", (2, 1, 2, 0, 2), ADA, SHE)],
)
def test_first_roots_and_the_pins_that_log_reward_takes_follow_the_order(graph, counts, free_pin, other_pin):
    fit = fit_quietly([STORY], TrainingOptions(graph=graph, roots="first", max_steps=3))
    assert learned.count_roots(fit) == learned.RootCounts(*counts)
    assert list(learned.ways_to_train(fit, {STORY.name: [free_pin]})) == ["same"]
    assert list(learned.ways_to_train(fit, {STORY.name: [other_pin]})) == ["reward", "full"]
