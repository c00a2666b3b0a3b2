import numpy as np
import pytest

import corewalk
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import StoppedError
from corewalk.debugging import explain, search
from corewalk.debugging.fixes import FixRequest, root_to_want
from tests.debugging.problems import VARIANTS, allowed_moves, model_of, pair_document, random_problem
from tests.support import SAMPLES


def roots_after(document, model, mention, changes):
    """The mention's root after each row of `changes`, by plain linear algebra."""
    size, weights = len(document.mentions), np.array(list(model.weights.values())) + changes
    features = np.array(list(document.pair_features.values()))
    stops = np.exp(weights[:, -1:]) if model.kind == "walk" else np.ones((len(changes), 1))
    allowed = allowed_moves(document, model.graph)
    moves = np.exp(np.einsum("bf,fij->bij", weights[:, : len(features)], features)) * allowed
    system = (stops + moves.sum(axis=2))[:, :, None] * np.eye(size) - moves
    return np.linalg.inv(system)[:, mention].argmax(axis=1)


@pytest.mark.parametrize(("kind", "graph"), VARIANTS)
@pytest.mark.parametrize("seed", [1, 2])
def test_fixes_work_and_are_no_larger_than_those_that_brute_force_finds(seed, kind, graph):
    document, model = random_problem(seed, kind, graph, size=5, features=2)
    resolution, count = model.resolve(document), len(model.weights)
    generator = np.random.default_rng(0)
    alone = np.concatenate([np.outer(np.linspace(-4, 4, 801), axis) for axis in np.eye(count)])
    together = generator.normal(size=(20_000, count))
    together *= 4 * generator.random((20_000, 1)) / np.linalg.norm(together, axis=1, keepdims=True)
    tried = [(changes, roots_after(document, model, 4, changes)) for changes in (alone, together)]
    for wanted in set(range(5)) - {resolution.roots[4]}:
        request = FixRequest(resolution, 4, wanted)
        for fix, (changes, roots) in zip((request.one_weight, request.least_norm), tried, strict=True):
            if wanted in roots:
                assert fix.size <= np.linalg.norm(changes[roots == wanted], axis=1).min() + 0.01
            if fix is not None:
                assert model.with_weights(fix.weights).resolve(document).roots[4] == wanted
                change = [value - model.weights[name] for name, value in fix.weights.items()]
                assert fix.size == pytest.approx(np.linalg.norm(change))
        assert request.one_weight is None or (
            request.fix is request.one_weight and len(request.fix.weights) == 1
        )
        assert (request.reason is None) == (request.fix is not None)


def last_row(*rows):
    """Earlier mentions are always their own root; the last has these features towards them."""
    size = len(rows[0]) + 1
    features = {"apart": -np.ones((size, size))}
    features["apart"][-1] = 0
    for name, row in zip("abc", rows, strict=False):
        features[name] = np.zeros((size, size))
        features[name][-1, :-1] = row
    return pair_document(features)


def test_where_no_single_weight_is_enough_the_change_has_least_norm():
    # Mention 2 wins only where a > 0 and b > 0.
    document = last_row([1, 0, 1], [0, 1, 1])
    fix = explain(document, 3, model_of(document, apart=30, a=-3, b=-4, stop=-9), want_root=2).fix
    assert fix.weights == pytest.approx({"a": 0, "b": 0}, abs=0.002)
    assert fix.size == pytest.approx(5, abs=0.002)


def test_a_weight_that_works_only_within_a_narrow_window_is_found():
    # Mention 1 wins only where 5 < a < 5.02.
    document = last_row([0, 1, 2], [5, 0, -5.02])
    request = FixRequest(model_of(document, "max-antecedent", apart=30, b=1).resolve(document), 3, 1)
    assert request.one_weight.weights == pytest.approx({"a": 5}, abs=0.002)


def test_mends_and_breaks_are_the_roots_that_enter_and_leave_their_entity():
    document = pair_document({"a": np.eye(5, k=-2) * [1, 1, 0, 0, 0], "b": -np.ones((5, 5))}, "abacd")
    model = model_of(document, "max-antecedent", a=8, b=5)
    fix = explain(document, 3, model, want_root=3).fix
    assert (fix.mends, fix.breaks) == ((3,), ())
    back = explain(document, 3, fix.model, want_root=1).to_json()["fix"]
    assert (back["mends"], back["breaks"]) == ([], [3])


def test_the_present_root_needs_no_change():
    document, model = random_problem(0)
    fix = explain(document, 3, model, want_root=model.resolve(document).roots[3]).to_json()["fix"]
    assert fix == {"weights": {}, "size": 0, "mends": [], "breaks": []}


TWINS = pair_document({"a": [[0, 0, 0], [0, 0, 0], [1, 1, 0]], "b": [[0, 0, 1], [0, 0, 1], [0, 0, 0]]})


@pytest.mark.parametrize(
    ("document", "variant", "mention", "wanted", "cause"),
    [
        (TWINS, ("walk", "backward"), 1, 2, "comes after mention 1, and in the backward graph"),
        (TWINS, ("walk", "full"), 2, 1, "cannot tell mention 1 from mention 0"),
        (TWINS, ("max-antecedent", "backward"), 1, 1, "no weight affects"),
        (last_row([1, 2, 3]), ("max-antecedent", "backward"), 3, 1, "no change of weights was found"),
    ],
)
def test_no_fix_comes_with_a_reason(document, variant, mention, wanted, cause):
    result = explain(document, mention, model_of(document, *variant), want_root=wanted).to_json()
    assert result["fix"] is None
    assert cause in result["reason"]


def test_a_later_twin_does_not_stand_in_the_way():
    fix = explain(TWINS, 2, model_of(TWINS, graph="full", stop=3), want_root=0).fix
    assert fix.model.resolve(TWINS).roots[2] == 0


def test_a_root_whose_probability_underflows_can_be_had():
    document = last_row([1, -1])
    fix = explain(document, 2, model_of(document, apart=30, a=500), want_root=1).fix
    assert fix.model.resolve(document).roots[2] == 1


def test_a_long_document_is_explained_and_mended():
    (story,) = corewalk.load(SAMPLES / "news.txt")
    copies, length = 650 // len(story.mentions) + 1, len(story.tokens)
    spans = [(first + n * length, last + n * length) for n in range(copies) for first, last in story.mentions]
    document = corewalk.Document.from_tokens(story.sentences * copies, spans)
    model, last = corewalk.load_model("basic"), len(spans) - 1
    why = explain(document, last, model)
    assert len(why.links) < 200
    wanted = why.runner_up if why.root == last else last
    assert FixRequest(why.resolution, last, wanted).fix.model.resolve(document).roots[last] == wanted


def test_a_name_too_far_ahead_in_a_long_document_is_out_of_reach():
    (story,) = corewalk.loads("[She]1 ran. " * 700 + "[Ada Quill]1 sat.")
    model = corewalk.load_model("basic", graph="names-first")
    assert "keeps only each mention's likely candidates" in explain(story, 3, model, want_root=700).reason
    stays = model.with_weights(stop=60)
    assert explain(story, 699, stays, want_root=700).fix.model.resolve(story).roots[699] == 700


def test_the_root_on_offer_puts_a_mention_with_its_entity():
    strong = np.full((5, 5), -1.0)
    strong[[1, 3, 4], [0, 1, 0]] = 1
    document = pair_document({"strong": strong}, "abaab")
    resolution = model_of(document, strong=9).resolve(document)
    assert resolution.roots == [0, 0, 2, 0, 0]
    assert [root_to_want(resolution, mention) for mention in range(5)] == [None, 1, 0, None, 1]


def test_a_search_tells_its_progress_and_can_be_stopped(monkeypatch):
    monkeypatch.setattr("corewalk.debugging.search._WORK", 2e6)
    document, model = random_problem(0, size=12)
    resolution, parts = model.resolve(document), []
    wanted = next(root for root in range(11) if root != resolution.roots[11])

    def stop(part):
        parts.append(part)
        raise StoppedError("stopped")

    def run(work, is_small):
        return work(progress=stop)

    request = FixRequest(resolution, 11, wanted, run)
    with pytest.raises(CorewalkError, match="stopped"):
        _ = request.fix
    assert len(parts) == 1
    assert 0 < parts[0] < 1
    with pytest.raises(StoppedError):
        search.least_norm(request._goal, None, stop)
    assert len(parts) == 2
