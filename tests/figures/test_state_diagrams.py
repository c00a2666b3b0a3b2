"""State diagrams, the gallery and `to_networkx`."""

import json
from itertools import pairwise

import numpy as np
import pytest

import corewalk
from corewalk import figures
from corewalk.app.views.walkers import walkers_data
from corewalk.app.workspace.samples import samples
from corewalk.figures.states import gallery
from corewalk.figures.states.diagram import StateDiagram
from corewalk.figures.states.ring import are_apart
from corewalk.figures.typesetting import USUAL_ROOM, Room
from corewalk.models.chains import ClusterGraphs
from corewalk.text.document import Document
from tests.support import HOSTILE

# One entity of 151 mentions, and 60 of two each.
(SAGA,) = corewalk.loads(
    "[Gabriel Oak]0 rose. "
    + " ".join(
        f"[He]0 saw [{noun}]{k + 1}. [{('Oak', 'The farmer', 'Gabriel')[k % 3]}]0 took [{noun}]{k + 1}"
        + (" with [his]0 hand." if k % 2 else ".")
        for k, noun in enumerate(f"the {a}{b}t" for a in "bcdfghjklm" for b in "aeiouy")
    )
)
BASIC = corewalk.load_model("basic")
GRAPHS = ClusterGraphs(BASIC.resolve(SAGA), gold=True)
PHONE = Room(362, 330)


def words(spec):
    return [text for trace in spec["data"] for text in trace.get("text") or ()]


def clicks(spec):
    return [click for click in spec["data"][-1]["customdata"] if click]


def centres(diagram):
    return {key: place[1:] for key, place in diagram.plan.ring.places.items()}


def test_a_small_cluster_has_a_state_for_each_mention_with_its_chance_and_its_moves():
    resolution = BASIC.resolve(samples()["bush"].document)
    shown = " ".join(words(figures.state_diagram(resolution, mention=2).to_dict())).replace("<br>", " ")
    assert f"2 he <b>{resolution.root_probabilities[2, 0]:.2f}</b>" in shown
    for chance in (*resolution.transitions[2, :2], resolution.stops[2]):
        assert f"<b>{chance:.2f}</b>" in shown
    assert all(part in shown for part in ("★0 President Bush", "stop", "elsewhere", "reward 1"))


@pytest.mark.parametrize("room", [USUAL_ROOM, PHONE, Room(460, 560), Room(900, 420)])
def test_clicks_unfold_a_large_cluster_down_to_one_mention_and_hide_nothing(room):
    mention, unfolded, members = 0, 0, GRAPHS.members(0).tolist()
    for _ in range(10):
        diagram = StateDiagram.of_cluster(GRAPHS, mention, room, unfolded)
        chain, spec = diagram.chain, diagram.spec(with_routes=True)
        assert len(chain.states) <= 12
        assert sorted(np.concatenate([state.mentions for state in chain.states])) == members
        assert [[0], [mention]] == [s.mentions.tolist() for s in chain.states if 0 in s.mentions] + [
            s.mentions.tolist() for s in chain.states if mention in s.mentions
        ]
        assert chain.moves.sum(axis=1) == pytest.approx(1)
        assert (
            sum(hover.count("q = ") for hover in spec["data"][-1]["hovertext"]) == chain.moves.count_nonzero()
        )
        assert min(trace["textfont"]["size"] for trace in spec["data"][:-1]) >= 14
        assert are_apart(diagram.plan.ring.ovals(diagram._radii(diagram.plan.size, diagram.plan.name_ems)), 0)
        deeper = [click for click in clicks(spec) if click["unfolded"] > unfolded]
        if not deeper:
            break
        mention, unfolded = deeper[0]["mention"], deeper[0]["unfolded"]
    assert 1 < unfolded < 9


def test_a_folded_state_is_named_by_its_head_word_and_has_the_mean_of_p():
    chain = GRAPHS.chain_of(0)
    sizes = {state.name: len(state.mentions) for state in chain.states}
    assert sizes == {"Gabriel Oak": 1, "he": 90, "Oak": 20, "farmer": 20, "Gabriel": 20}
    exact = [GRAPHS.resolution.root_probabilities[state.mentions, 0].mean() for state in chain.states]
    assert chain.reach == pytest.approx(exact)


def test_states_stay_put_while_mentions_leave_and_join():
    news, diagrams, plan = samples()["news"].document, [], None
    for stop in (3.5, 5, 6.5, 3.5, 3):
        graphs = ClusterGraphs(BASIC.with_weights(stop=stop).resolve(news))
        diagrams.append(StateDiagram.of_cluster(graphs, 18, USUAL_ROOM, plan=plan))
        plan = diagrams[-1].plan
    assert len({diagram.chain.size for diagram in diagrams}) > 2
    for one, other in pairwise(map(centres, diagrams)):
        assert all(one[key] == other[key] for key in one.keys() & other.keys())


def test_walkers_on_a_folded_diagram_end_as_p_says():
    diagram = StateDiagram.of_cluster(GRAPHS, 201, USUAL_ROOM)
    data = walkers_data(diagram, 4000)
    assert [row["name"] for row in data["rows"]] == ["Gabriel Oak", "other members", "elsewhere"]
    assert data["rows"][0]["exact"] == pytest.approx(GRAPHS.resolution.root_distribution(201)[0])
    assert [row["count"] / 4000 for row in data["rows"]] == pytest.approx(
        [r["exact"] for r in data["rows"]], abs=0.03
    )


def test_the_gallery_has_every_cluster_largest_first_with_its_reward():
    resolution = BASIC.resolve(samples()["news"].document)
    spec = figures.cluster_gallery(resolution, gold=True).to_dict()
    linked = sorted(
        (group for group in resolution.document.gold_groups if len(group) > 1), key=len, reverse=True
    )
    assert [click["mention"] for click in clicks(spec)] == [group[0] for group in linked]
    rewards = [f"reward {resolution.root_probabilities[g, g[0]].sum():.2f} of {len(g)}" for g in linked]
    assert [text for text in words(spec) if text.startswith("reward")] == rewards
    assert f"{len(linked)} gold clusters and {15 - len(linked)} singletons" in words(spec)


def test_a_cells_reward_is_counted_at_its_star_or_by_its_shares():
    resolution = BASIC.with_graph("full").resolve(samples()["pronoun-first"].document)
    ends, (group, *_) = resolution.root_probabilities, sorted(resolution.groups, key=len, reverse=True)
    at_its_root = ends[group, resolution.roots[group[0]]].sum()
    for pins in ([], [1], [2]):
        drawn = words(figures.cluster_gallery(resolution, roots=pins).to_dict())
        assert f"reward {at_its_root:.2f} of {len(group)}" in drawn

    gold, shares = max(resolution.document.gold_groups, key=len), np.zeros(len(ends))
    shares[[members[0] for members in resolution.document.gold_groups]] = 1
    shares[gold[:2]] = 0.25, 0.75
    spec = figures.cluster_gallery(resolution, gold=True, shares=shares).to_dict()
    assert f"reward {(ends[np.ix_(gold, gold)] @ shares[gold]).sum():.2f} of {len(gold)}" in words(spec)
    assert "★ ρ 0.75" in words(spec)
    assert clicks(spec)[0]["mention"] == gold[1]


def test_a_long_gallery_leads_to_its_next_page():
    first = gallery.gallery_spec(GRAPHS, 0, None, USUAL_ROOM)
    second = gallery.gallery_spec(GRAPHS, clicks(first)[-1]["mention"], None, USUAL_ROOM)
    drawn = [click["mention"] for spec in (first, second) for click in clicks(spec) if "picture" in click]
    assert drawn == GRAPHS.largest_first
    assert len(drawn) == 61 > gallery.PAGE


@pytest.mark.parametrize("fold", [False, True])
@pytest.mark.parametrize("mention", [None, 3])
def test_a_networkx_graph_keeps_all_probability(mention, fold):
    resolution = GRAPHS.resolution
    graph = resolution.to_networkx(mention, gold=True, fold=fold)
    states = [node for node in graph if node not in ("stop", "elsewhere")]
    held = sorted(member for node in states for member in graph.nodes[node]["mentions"])
    assert held == (list(range(len(SAGA.mentions))) if mention is None else GRAPHS.members(3).tolist())
    assert len(states) <= 12 if fold else len(states) == len(held)
    assert [graph.out_degree(node, "probability") for node in states] == pytest.approx([1] * len(states))
    if not fold:
        assert graph.edges[3, 0]["probability"] == resolution.transitions[3, 0]
        assert graph.nodes[3]["root_probability"] == pytest.approx(resolution.root_probabilities[3, 0])
        assert (graph.edges[0, "stop"]["reward"], graph.edges[3, "stop"]["reward"]) == (1, 0)


@pytest.mark.parametrize("draw", [figures.state_diagram, figures.cluster_gallery])
def test_text_stays_text_and_odd_documents_draw(draw):
    spans = [(k, k) for k in range(len(HOSTILE))]
    hostile = Document.from_tokens(HOSTILE, clusters=[spans])
    shown = json.dumps(draw(BASIC.resolve(hostile), gold=True).to_dict())
    assert "&#36;x" in shown
    assert not any(raw in shown for raw in ("<img", "$x$"))
    assert "1 " in draw(BASIC.resolve(Document.from_tokens(["Ada"], [(0, 0)]))).layout.meta["title"]
    with pytest.raises(corewalk.CorewalkError, match="no mentions"):
        draw(BASIC.resolve(Document.from_tokens(["Ada"], [])))
