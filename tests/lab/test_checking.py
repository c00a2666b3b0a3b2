import re
from textwrap import dedent

import numpy as np
import pytest

import corewalk
from corewalk import CorewalkError, lab
from corewalk.core import reference


def softmax_over_all(f, w, stop):
    return reference.transitions(f @ w, stop, "full")


def ignores_stop(f, w, stop):
    return reference.transitions(f @ w, 0, "backward")


def one_move_only(Q, q0):
    return np.diag(q0) + Q * q0


def first_mention_is_root(P, rho, labels):
    return sum(P[i, list(labels).index(label)] for i, label in enumerate(labels))


def latest_wins_a_tie(s, labels):
    return reference.best_antecedents(s + 1e-6 * np.arange(len(s)), labels)


def own_cluster_only(s, labels):
    best = reference.best_antecedents(s, labels)
    return [{y: j for y, j in each.items() if y == labels[i]} for i, each in enumerate(best)]


def reaches(f, w, d, labels, best, least):
    deltas = [f[i, k] - f[i, best[i][labels[k]]] for i in range(len(f)) for k in range(i)]
    return [-(w @ delta) / (d @ delta) for delta in deltas if d @ delta > least]


def finds_its_own_winners(f, w, d, labels, best):
    return min(reaches(f, w, d, labels, reference.best_antecedents(f @ w, labels), 1e-9), default=np.inf)


def skips_zero(f, w, d, labels, best):
    return min(filter(None, reaches(f, w, d, labels, best, 1e-9)), default=np.inf)


def counts_rounding(f, w, d, labels, best):
    return min(reaches(f, w, d, labels, best, 0), default=np.inf)


@pytest.mark.parametrize(
    ("exercise", "function", "mentions", "said"),
    [
        ("transitions", softmax_over_all, 2, r"Your Q\[0, 1\] is 0.\d+, but it should be 0\."),
        ("transitions", ignores_stop, 2, r"Your Q\[1, 0\] is 0.5, but"),
        ("root_probabilities", one_move_only, 3, r"Your P\[2, 0\]"),
        ("reward", first_mention_is_root, 2, "Your reward is"),
        ("best_antecedents", latest_wins_a_tie, 3, r"Your best\[2\]\[0\] is 1, but it should be 0"),
        ("best_antecedents", own_cluster_only, 2, r"Your best\[1\]\[0\] is missing, but it should be 0"),
        ("alpha_star", finds_its_own_winners, 3, r"Your α\* is"),
        ("alpha_star", skips_zero, 3, r"Your α\* is inf, but it should be 0\."),
        ("alpha_star", counts_rounding, 3, "but for rounding"),
    ],
)
def test_a_usual_mistake_is_shown_on_a_smallest_case_that_can_be_pasted(
    exercise, function, mentions, said, capsys
):
    assert not lab.check(function, exercise, seed=0)
    report = capsys.readouterr().out
    assert re.search(said, report)
    assert f"has {mentions} mentions:" in report
    case = {}
    exec(dedent(report.split("\n\n")[2]), {"np": np}, case)
    given, right = function(**case), lab.exercises.EXERCISES[exercise].answer(*case.values())
    assert given != right if exercise == "best_antecedents" else repr(given) != repr(right)


def changes_its_argument(Q, q0):
    P = reference.root_probabilities(Q, q0)
    q0 *= 2
    return P


def crashes(Q, q0):
    print("debugging")
    return np.diag(q0) + Q[1]


@pytest.mark.parametrize(
    ("exercise", "function", "said"),
    [
        ("transitions", lambda f, w, stop: None, "Does it end with a `return`"),
        ("transitions", lambda f, w, stop: np.zeros((1, 1)), "as in `return Q, q0`"),
        ("transitions", lambda f, w: 0, "must begin with `def transitions(f, w, stop):`"),
        ("reward", lambda P, rho, labels: rho, "is an array of shape (1,), but it should be one number"),
        ("reward", lambda P, rho, labels: "one", "is 'one', but it should be one number"),
        ("reward", lambda P, rho, labels: np.nan, "is nan, but it should be 1"),
        ("best_antecedents", lambda s, labels: s, "should be a list"),
        ("root_probabilities", changes_its_argument, "changes its argument q0"),
        ("root_probabilities", crashes, "in the line `return np.diag(q0) + Q[1]`"),
    ],
)
def test_a_function_of_the_wrong_form_is_told_what_is_wrong(exercise, function, said, capsys):
    assert not lab.check(function, exercise, seed=0)
    assert said in (report := capsys.readouterr().out)
    assert "debugging" not in report


def test_the_problems_are_new_each_time():
    seen = []

    def reward(P, rho, labels):
        seen.append(P.tobytes())
        return reference.rewards(P, rho, labels).sum()

    assert lab.check(reward)
    assert lab.check(reward)
    assert set(seen[: len(seen) // 2]) != set(seen[len(seen) // 2 :])


def test_what_is_no_exercise_is_refused():
    with pytest.raises(CorewalkError, match="did you mean 'transitions'"):
        lab.check(len, "transition")
    with pytest.raises(CorewalkError, match="with no brackets"):
        lab.check(np.eye(2))


def test_a_feature_that_fails_or_tells_no_pairs_apart_does_not_pass(capsys):
    @corewalk.feature
    def capital(i, j):
        return i.text[0].isupper()

    @corewalk.feature
    def second_word(i, j):
        return i.text.split()[1] == "ferry"

    assert not lab.check(capital)
    assert "lower case" in capsys.readouterr().out
    assert not lab.check(second_word)
    assert re.search(
        r"everyday-train-1: .* failed for i = 1 “The carmaker” .*IndexError", capsys.readouterr().out
    )


def test_the_teaching_corpus_is_labelled_and_its_parts_share_no_text():
    whole = lab.teaching_corpus()
    assert (len(whole), sum(len(each.mentions) for each in whole)) == (148, 1080)
    assert all(each.has_gold for each in whole)
    assert len({each.text for each in whole}) == len({each.name for each in whole}) == 148
    assert whole == lab.teaching_corpus("train") + lab.teaching_corpus("dev")
    with pytest.raises(CorewalkError, match="train, dev"):
        lab.teaching_corpus("test")
