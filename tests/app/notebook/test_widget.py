import json

import pytest

import corewalk
from corewalk.figures.walk.scene import build_scene
from tests.support import REFERENCE, SAMPLES


def tell(widget, **event):
    """Deliver a message as the browser's would arrive."""
    widget._channel._handle_msg({"content": {"data": {"method": "custom", "content": event}}, "buffers": []})
    return json.loads(json.dumps(widget._channel.get_state()["shown"], allow_nan=False))


def move(widget, **weights):
    return tell(widget, values=weights, gesture=str(weights), serial="1")


@pytest.fixture
def story():
    return corewalk.load(SAMPLES / "chain.txt")[0]


def test_a_slider_changes_the_model_the_resolution_and_what_is_drawn(story):
    model = corewalk.load_model("basic").with_weights(same_head=1)
    widget = corewalk.explore(story, model)
    shown = move(widget, stop=30)
    assert widget.model.weights == {**model.weights, "stop": 30}
    assert shown["text"]["roots"] == widget.resolution.roots == list(range(8))
    assert shown["sliders"]["serial"] == "1"
    tell(widget, button="Undo")
    assert widget.model.weights == model.weights


def test_clicks_and_switches_reach_the_graph(story):
    widget = corewalk.explore(story)
    tell(widget, mention=3)
    tell(widget, Graph="full")
    tell(widget, Decoder="best-link")
    tell(widget, room=[400, 300])
    shown = tell(widget, release=True)
    assert (json.loads(shown["plot"]["figure"])["layout"]["meta"]["room"], shown["walkers"]["total"]) == (
        [400, 300],
        100,
    )
    tell(widget, Picture="Cluster")
    traces = json.loads(tell(widget, Clusters="gold")["plot"]["figure"])["data"]
    boxes = next(trace["customdata"] for trace in traces if trace.get("name") == "vertices")
    assert boxes == build_scene(widget.resolution, 3, "cluster", gold=True).vertices == [1, 3]
    assert (widget.model.graph, widget.resolution.decode) == ("full", "best-link")
    tell(widget, customdata=[4, 2], x=0, y=0)
    assert widget.mention == 4
    tell(widget, Picture="P")
    tell(widget, customdata=None, x=0, y=6)
    assert widget.mention == 6


def test_a_refused_weight_is_shown_and_can_be_moved_back():
    (loop,) = corewalk.load(REFERENCE / "walk" / "closed-loop-600.json")
    widget = corewalk.explore(loop)
    tell(widget, Graph="full")
    name = widget.model.features.names[0]
    shown = move(widget, **{name: 1e6})
    assert shown["refusal"]
    assert "plot" not in shown
    assert name in [row["name"] for row in shown["sliders"]["sliders"]]
    assert move(widget, **{name: 0})["refusal"] == ""


def test_plotly_is_sent_on_request_and_is_no_part_of_the_saved_state(story, monkeypatch):
    widget, sent = corewalk.explore(story), []
    monkeypatch.setattr(widget._channel, "send", lambda content, buffers: sent.extend(buffers))
    tell(widget, plotly=True)
    assert b"plotly.js" in sent[0][:100]
    assert len(json.dumps([widget.get_state(), widget._channel.get_state()])) < 100_000


def test_a_model_of_fewer_pair_features_than_the_document_is_the_one_used():
    (document,) = corewalk.load(REFERENCE / "walk" / "bush.json")
    features = type(corewalk.feature_set("basic")).given(["link"])
    model = corewalk.Model.zeros("walk", features).with_weights(link=2)
    assert corewalk.explore(document, model).resolution.to_json(True) == model.resolve(document).to_json(True)
    with pytest.raises(corewalk.CorewalkError, match="brings its own pair features"):
        corewalk.explore(document, corewalk.load_model("basic"))


def test_wrong_arguments_are_refused(story):
    with pytest.raises(corewalk.CorewalkError, match="one Document, not a list"):
        corewalk.explore([story])
    with pytest.raises(corewalk.CorewalkError, match="a Model, not a str"):
        corewalk.explore(story, "basic")
    with pytest.raises(corewalk.CorewalkError, match="no mentions"):
        corewalk.explore(corewalk.Document.from_tokens(["Hello"]))
