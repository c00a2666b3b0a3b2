"""The encoder features, on the smallest encoder and with the model that ships."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import corewalk
from corewalk import CorewalkError, Document
from corewalk.app.hosting.store import Store
from corewalk.cli import main
from corewalk.core import limits
from corewalk.encoder import cache, source
from corewalk.encoder.finder import Finder, standardised
from corewalk.encoder.heads import Head
from corewalk.encoder.reading import Mentions
from corewalk.encoder.windows import windows_of
from corewalk.features import pair_cache
from corewalk.features.encoder import FEATURES
from corewalk.models.storage import HEADS_FILE, TRAINED
from tests.encoder.conftest import SMALLEST
from tests.support import SAMPLES, STORED

pytestmark = pytest.mark.filterwarnings("ignore::corewalk.CorewalkWarning")
NAMES = [each.name for each in FEATURES]
WORDS = st.sampled_from(
    ["Ada", "did", "n't", "’s", ",", "unbelievably", "漢字", "x7" * 300, "\u200b", "[SEP]"]
)


@pytest.fixture(scope="module")
def model(encoder, documents):
    return corewalk.train(documents, features="encoder", encoder=SMALLEST, model="max-antecedent").model


def story(sentences):
    return " ".join(f"[Ada]1 sold [[her]1 boat number {n}]." for n in range(sentences))


def values(model, document, graph="backward"):
    pairs = model.features.compute(document, graph)
    return pairs, pairs.rows()[:, [pairs.names.index(name) for name in NAMES]].toarray()


@settings(max_examples=40)
@given(st.lists(st.lists(WORDS, max_size=30), max_size=6), st.integers(8, 40))
def test_every_word_is_its_own_in_one_window(encoder, sentences, room):
    windows = list(windows_of(sentences, encoder.tokenizer, room))
    words = [word for sentence in sentences for word in sentence]
    assert [place for each in windows for place in range(each.begin, each.end)] == list(range(len(words)))
    for window in windows:
        assert window.seen <= window.begin
        assert 0 <= window.firsts.min() <= window.lasts.max() < len(window.pieces) <= room
        pieces = map(encoder.tokenizer.id_to_token, window.pieces[window.firsts].tolist())
        assert all(p == "ada" for p, w in zip(pieces, words[window.seen :], strict=False) if w == "Ada")


def test_vectors_and_attention_are_those_of_the_plain_model(encoder):
    import torch
    import transformers

    words, spans = "The old man sold his boat , and he left".split(), [(0, 2), (4, 5), (4, 4), (8, 8)]  # noqa: SIM905
    plain = transformers.AutoModel.from_pretrained(encoder.folder, attn_implementation="eager").eval()
    with torch.no_grad():
        pieces = torch.tensor([encoder.tokenizer.encode(" ".join(words)).ids])
        output = plain(pieces, output_attentions=True, output_hidden_states=True)
    attention = torch.cat(output.attentions, 1)[0, :, 1:, 1:].numpy()
    states = torch.cat([output.hidden_states[4], output.hidden_states[6]], -1)[0, 1:].numpy()
    (found,) = (reading.mentions(spans) for reading in encoder.read([words]))

    def from_to(one, other):
        return attention[:, one[0] : one[1] + 1, other[0] : other[1] + 1].sum(axis=2).mean(axis=1)

    for i, (first, last) in enumerate(spans):
        expected = [states[first], states[last], states[first : last + 1].mean(axis=0)]
        assert found.vectors[i] == pytest.approx(np.array(expected), abs=0.01)
        assert not found.attention[i, i:].any()
        for j in range(i):
            both = np.append(from_to(spans[i], spans[j]), from_to(spans[j], spans[i]))
            assert found.attention[i, i - j - 1] / 255 == pytest.approx(np.sqrt(both), abs=0.003)


def test_a_text_is_encoded_once_for_finding_and_resolving_and_an_edit_costs_little(model, passes):
    text = "\n".join(f"Sam: Ada sold her boat number {n} to the mayor." for n in range(170))
    (document,) = corewalk.loads(text, finder=model.finder)
    windows = len(passes)
    assert windows == len(model.features.encoder._networks().encoder.windows(document.sentences)) > 4
    for graph in ("backward", "names-first"):
        model.with_graph(graph).resolve(corewalk.loads(text, finder=model.finder)[0])
    assert len(passes) == windows
    model.resolve(Document.from_tokens(document.sentences, document.mentions[:150] + document.mentions[151:]))
    assert windows < len(passes) <= windows + 2


def test_the_cache_keeps_within_its_size(encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("COREWALK_HOME", str(tmp_path))
    monkeypatch.setattr(limits, "ENCODER_CACHE_BYTES", 1_500_000)
    words = [reading.words for reading in encoder.read(corewalk.loads(story(250))[0].sentences)]
    assert sum(each.nbytes for each in words) > 2_500_000
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.val")) <= 1_500_000


def test_the_features_add_up_to_the_mean_of_the_scores_that_the_heads_were_trained_on(model):
    import torch

    from corewalk.encoder.training.heads import Stretch, _scores

    (document,) = corewalk.loads(story(90))
    networks, (pairs, found) = model.features.encoder._networks(), values(model, document)
    windows = [reading.mentions(document.mentions) for reading in networks.encoder.read(document.sentences)]
    assert len(windows) > 1
    stretch = Stretch.of(pairs, document.label_numbers, Mentions.joined(windows))
    vectors = torch.tensor(standardised(networks.weights, stretch.vectors))
    expected = [
        _scores(
            Head({name: torch.tensor(each) for name, each in head.weights.items()}, torch.nn.functional.gelu),
            vectors,
            stretch,
        ).numpy()
        for head in networks.heads
    ]
    assert found.sum(axis=1) == pytest.approx(np.mean(expected, axis=0), abs=1e-3)
    assert found.std(axis=0).all()


def test_short_texts_that_share_a_step_lose_as_much_as_they_do_apart(model, documents):
    import torch

    from corewalk.encoder.training.heads import Stretch, _loss, _scores

    networks = model.features.encoder._networks()
    weights = {name: torch.tensor(each) for name, each in networks.heads[0].weights.items()}
    head, plain = Head(weights, torch.nn.functional.gelu), np.array(list(model.weights.values()))

    def stretch_of(document):
        windows = [each.mentions(document.mentions) for each in networks.encoder.read(document.sentences)]
        return Stretch.of(values(model, document)[0], document.label_numbers, Mentions.joined(windows))

    def loss(stretch):
        scores = _scores(head, torch.tensor(standardised(networks.weights, stretch.vectors)), stretch)
        return float(_loss(scores - torch.tensor(stretch.usage @ stretch.patterns @ plain).float(), stretch))

    apart = list(map(stretch_of, documents[:3]))
    assert loss(Stretch.joined(apart)) == pytest.approx(sum(map(loss, apart)), rel=1e-4)
    assert min(map(loss, apart)) > 0


def test_the_finder_scores_spans_as_it_did_in_training(encoder):
    import torch

    from corewalk.encoder.training import finder
    from corewalk.encoder.training.learning import arrays_of

    torch.manual_seed(0)
    trained, lengths = finder.Finder(16, ["all"]).eval(), [3, 7, 1, 5]
    vectors = torch.randn(sum(lengths), 16)
    with torch.no_grad():
        _, sentence, first, width, logits = trained.scorer("all")(*trained(vectors.split(lengths)))
    firsts, lasts, found = Finder(arrays_of(trained)).scored_spans(vectors.numpy(), lengths, "literary")
    assert firsts.tolist() == (np.cumsum([0, *lengths])[sentence] + first.numpy()).tolist()
    assert (lasts - firsts).tolist() == width.tolist()
    assert found == pytest.approx(logits.numpy(), abs=1e-5)
    assert len(found) > 20


def test_a_forward_move_has_the_values_of_its_backward_twin(model, documents):
    pairs, found = values(model, documents[0], "full")
    twins = [pairs.find(j, i) for i, j in zip(pairs.sources, pairs.targets, strict=True)]
    assert found[twins] == pytest.approx(found)


def test_no_head_scores_text_that_it_was_trained_on(encoder, documents, monkeypatch):
    from corewalk.encoder.networks import HEADS, heads_without
    from corewalk.encoder.training import networks as training
    from corewalk.encoder.training.heads import HeadWeights

    seen = []

    def train_head(standardised, stretches, *_):
        seen.append({row.tobytes() for each in stretches for row in each.vectors[each.later]})
        return HeadWeights(encoder.size, encoder.heads)

    monkeypatch.setattr(training, "train_head", train_head)
    monkeypatch.setattr(training, "finder_for", lambda *_: training.Finder(encoder.size, ["all"]))
    parts = corewalk.feature_set("encoder", SMALLEST).fit(documents).encoder
    left_out = set()
    for document in documents:
        windows = [each.mentions(document.mentions) for each in encoder.read(document.sentences)]
        vectors, without = Mentions.joined(windows).vectors, heads_without(document, parts.texts)
        # The first mention has no candidate, so nothing is learned from it.
        for row, number in zip(vectors[1:], without[1:], strict=True):
            assert [row.tobytes() in own for own in seen] == [head != number for head in range(HEADS)]
        left_out |= set(without)
    assert left_out == set(range(HEADS))
    shown = parts.terms(documents[0]).as_later.reshape(len(documents[0].mentions), HEADS, -1).any(axis=2)
    assert shown.tolist() == np.eye(HEADS)[heads_without(documents[0], parts.texts)].tolist()


def test_the_values_do_not_depend_on_labels(model, documents):
    before = values(model, documents[0])[1]
    pair_cache.clear()
    assert np.array_equal(values(model, documents[0].without_labels())[1], before)


def test_with_its_weights_at_zero_the_model_is_a_rich_one(model, documents):
    rich = model.with_features(replace(corewalk.feature_set("rich"), tables=model.features.tables))
    silent = model.with_weights(dict.fromkeys(NAMES, 0))
    assert silent.resolve(documents[0]).transitions == pytest.approx(rich.resolve(documents[0]).transitions)
    assert model.resolve(documents[0]).transitions != pytest.approx(rich.resolve(documents[0]).transitions)


@pytest.mark.parametrize("text", ["", "...", "\u200b", "[Ada]1", "[" + "very " * 600 + "long]1 [it]1"])
def test_odd_texts_resolve(model, text):
    document = corewalk.loads(text + " .", format="brackets" if "[" in text else "text", finder=model.finder)[
        0
    ]
    assert len(model.resolve(document).roots) == len(document.mentions)


def run(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code


def test_a_file_that_names_another_encoder_loads_it_only_once_agreed(model, tmp_path, monkeypatch, capsys):
    path, text = tmp_path / "model.json", SAMPLES / "chain.txt"
    model.save(path)
    roots = model.resolve(corewalk.load(text)[0]).roots
    monkeypatch.setenv("COREWALK_HOME", str(tmp_path))
    pair_cache.clear()
    assert corewalk.load_model(path).features == model.features
    assert run("resolve", text, "--model-file", path) == 2
    assert f"--encoder {SMALLEST}" in capsys.readouterr().err
    for agreeing in (["--encoder", SMALLEST], []):
        assert run("resolve", text, "--model-file", path, *agreeing) == 0
        assert json.loads(capsys.readouterr().out)["roots"] == roots


def test_a_folder_serves_as_the_encoder_and_its_code_is_never_run(encoder, tmp_path):
    folder = shutil.copytree(encoder.folder, tmp_path / "copy")
    config = json.loads((folder / "config.json").read_text())
    config["auto_map"] = {"AutoModel": "own.Model", "AutoConfig": "own.Config"}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    path = tmp_path / "model.json"
    assert (
        run("train", SAMPLES / "chain.txt", "--features", "encoder", "--encoder", folder, "--out", path) == 0
    )
    assert corewalk.load_model(path).features.encoder.name == str(folder)
    assert not (tmp_path / "ran").exists()


def test_heads_refuse_another_encoder_of_the_same_shape_and_damage(model, encoder, documents, tmp_path):
    import transformers

    folder = shutil.copytree(encoder.folder, tmp_path / "other")
    transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(folder)).save_pretrained(
        folder
    )
    model.save(tmp_path / "model.json")
    damaged = replace(model.features, encoder=replace(model.features.encoder, heads=b"heads"))
    for wrong in (
        corewalk.load_model(tmp_path / "model.json", encoder=str(folder)),
        model.with_features(damaged),
    ):
        with pytest.raises(CorewalkError, match="damaged, or were trained on an encoder other"):
            wrong.resolve(documents[0])


def test_an_encoder_that_cannot_be_had_is_refused_with_the_cause(home, tmp_path, monkeypatch):
    with pytest.raises(CorewalkError, match=r"its folder has no model\.safetensors"):
        source.fetch(str(tmp_path))
    with pytest.raises(CorewalkError, match="this is not a folder, and Hugging Face has no model"):
        source.fetch("/no/such/folder")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(CorewalkError, match="you may be offline"):
        source.fetch("corewalk/not-downloaded")


def test_the_shipped_model_resolves_a_paragraph_and_explains_it(home):
    model = corewalk.load_model("encoder", graph="names-first")
    (document,) = corewalk.loads(
        "Norvik Shipping ordered two ferries on Monday. The company said that its chief, Edda Holt, "
        "had signed the contract. She expects the vessels in May.",
        finder=model.finder,
    )
    resolution = model.resolve(document)
    root = dict(
        zip(document.mention_texts, (document.mention_texts[r] for r in resolution.roots), strict=True)
    )
    assert [root[each] for each in ("The company", "its", "She")] == [*["Norvik Shipping"] * 2, "Edda Holt"]
    why = json.dumps(corewalk.explain(document, document.mention_texts.index("The company"), model).to_json())
    assert all(name in why for name in NAMES)


def test_heads_without_contexts_score_as_they_were_stored(home):
    """Users' model files of version 2 hold heads of these shapes. The scores are from commit 4b2a0bb."""
    import safetensors.numpy

    stored = json.loads((STORED / "model-2-heads.json").read_text())
    parts = corewalk.load_model("encoder").features.encoder
    heads = safetensors.numpy.save(drawn_heads(stored["shapes"], safetensors.numpy.load(parts.heads)))
    old = replace(parts, heads=heads, texts=())
    (document,) = corewalk.loads(stored["text"])
    terms = old.terms(document)
    found = terms.as_later @ terms.as_earlier.T, terms.refers_back, terms.prominence, terms.attention[:, :4]
    for own, expected in zip(found, stored["terms"], strict=True):
        assert own == pytest.approx(np.array(expected), abs=0.01, rel=0.01)
    mentions = old.find_mentions(document.sentences, "all", (), lambda done: None)
    assert list(map(list, mentions)) == stored["mentions"]
    assert (TRAINED / HEADS_FILE).stat().st_size < 15_000_000


def drawn_heads(shapes, shipped):
    """Random weights, as a file of real ones would take 6 MB."""
    random = np.random.RandomState(0)
    drawn = {name: random.normal(size=shape) / shape[-1] ** 0.5 for name, shape in sorted(shapes.items())}
    drawn |= {name: np.full(shape, 0.5) for name, shape in shapes.items() if name.endswith("spread")}
    return {name: each.astype(np.float16) for name, each in drawn.items()} | {
        "signature": shipped["signature"]
    }


def test_resolving_and_fitting_weights_need_no_torch_and_report_to_nobody(home, tmp_path):
    source.fetch(source.DEFAULT)
    script = """
import sys
sys.modules.update(torch=None, transformers=None)
import corewalk
model = corewalk.load_model("encoder")
(found,) = corewalk.loads("Edda Holt signed. She left.", finder=model.finder)
print(model.resolve(found).roots)
labelled = corewalk.loads("[Ada]1 met [Bo]2. [She]1 thanked [Bo]2.")
print(corewalk.train(labelled, features=model.features, model="max-antecedent").converged)
try:
    corewalk.train(labelled, features="encoder")
except corewalk.CorewalkError as error:
    print(error)
"""
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    del environment["ORT_DISABLE_TELEMETRY"]
    lines = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).splitlines()
    assert lines[:2] == ["[0, 0]", "True"]
    assert "needs torch and transformers" in lines[2]
    # ONNX Runtime's telemetry would keep its queue and an identifier here.
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "camembert"])
def test_the_forward_pass_is_that_of_transformers(home, tmp_path, kind):
    import torch
    import transformers

    from corewalk.encoder.forward import Forward
    from corewalk.encoder.torch_forward import TorchForward

    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 4, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(kind, vocab_size=50, **sizes)
    plain = transformers.AutoModelForMaskedLM.from_config(config)
    for weights in plain.parameters():
        torch.nn.init.normal_(weights, std=0.4)
    plain.half().save_pretrained(tmp_path)
    pieces = np.array([0, 7, 49, 7, 12, 2])
    vectors, attention = Forward(tmp_path / "model.safetensors", config.to_dict(), [2, 3])(pieces)
    expected, expected_attention = TorchForward(tmp_path, [2, 3])(pieces)
    assert vectors == pytest.approx(expected, abs=1e-4)
    assert np.array([each[:2] for each in attention]) == pytest.approx(
        np.array([each[:2] for each in expected_attention]), abs=1e-4
    )


def test_damaged_weights_are_refused_by_name(encoder, tmp_path):
    folder = shutil.copytree(encoder.folder, tmp_path / "cut")
    os.truncate(folder / "model.safetensors", 1_000_000)
    source.fetch(str(folder))
    with pytest.raises(CorewalkError, match="cut: this encoder cannot be used"):
        type(encoder)(str(folder)).signature()


def test_a_model_with_local_attention_keeps_its_mask(encoder, tmp_path):
    import torch
    import transformers

    folder = shutil.copytree(encoder.folder, tmp_path / "modern")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = transformers.ModernBertConfig(local_attention=4, initializer_range=0.2, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    source.fetch(str(folder))
    words = ["the", "old", "man", "sold", "his", "boat", "and", "then", "he", "left"]
    plain = transformers.AutoModel.from_pretrained(folder, attn_implementation="eager").eval()
    with torch.no_grad():
        pieces = torch.tensor([encoder.tokenizer.encode(" ".join(words)).ids])
        output = plain(pieces, output_attentions=True, output_hidden_states=True)
    (reading,) = type(encoder)(str(folder)).read([words])
    states = torch.cat(output.hidden_states[2:], -1)[0, 1:-1].numpy()
    assert np.corrcoef(reading.words.ravel(), states.ravel())[0, 1] > 0.998
    from_he_to_man = torch.cat(output.attentions, 1)[0, :, 9, 3].numpy()
    assert not from_he_to_man[2:].any()
    found = reading.mentions([(2, 2), (8, 8)]).attention[1, 0, :6]
    assert found / 255 == pytest.approx(np.sqrt(from_he_to_man), abs=0.03)


def test_only_one_thread_at_a_time_touches_the_device(encoder, monkeypatch):
    import torch

    from corewalk.encoder import reading, torch_forward

    monkeypatch.setattr(torch_forward, "DEVICE", device := torch.device("cpu", 0))
    monkeypatch.setattr(reading, "_has_gpu", lambda: True)
    monkeypatch.setattr(reading, "_WINDOWS_WORTH_A_GPU", 1)
    locked = []

    class Watch(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), named=None):
            if function is torch.Tensor.cpu or any(
                each is device for each in (*arguments, *(named or {}).values())
            ):
                locked.append(torch_forward._DEVICE_LOCK.locked())
            return function(*arguments, **named or {})

    with Watch():
        for each in encoder.read([["Nobody", "has", "read", "this", "yet"]]):
            each.mentions([(0, 0), (3, 3)])
    assert set(locked) == {True}


def test_the_cache_is_private_and_a_visitors_part_is_deleted_with_their_work(
    encoder, tmp_path, monkeypatch, passes
):
    monkeypatch.setenv("COREWALK_HOME", str(tmp_path))
    cache.folder().mkdir(mode=0o755)

    def read_all():
        for owner in ("ann", "bo", None):
            with cache.reading_for(owner):
                (words,) = (each.words for each in encoder.read([[str(owner), "left"]]))
                yield words.tobytes()[:64]

    vectors = list(read_all())
    assert cache.folder().stat().st_mode & 0o077 == 0
    (store := Store()).delete(store.open("ann"))
    on_disk = b"".join(path.read_bytes() for path in cache.folder().rglob("*") if path.is_file())
    assert [each in on_disk for each in vectors] == [False, True, False]
    assert list(read_all()) == vectors
    assert len(passes) == 5
