import csv
import io
import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import corewalk
from corewalk.cli import main
from corewalk.models import corrections
from corewalk.models.correction_files import corrections_text
from tests.support import CASES, REFERENCE, SAMPLES, STORED, sample

CHAIN, BUSH = SAMPLES / "chain.txt", REFERENCE / "walk" / "bush.json"


@pytest.fixture
def run(capsys):
    def command(*arguments, status=0):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert ending.value.code == status, printed.err
        return printed.out if status == 0 else printed.err

    return command


def test_convert_reads_standard_input(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("[Zoë]1 left. [She]1 ran.".encode())))
    assert json.loads(run("convert", "-", "--to", "jsonl"))["cluster_texts"] == [["Zoë", "She"]]


@pytest.mark.parametrize("graph", ["backward", "full"])
def test_resolve_matches_the_reference(run, graph):
    expected = json.loads(BUSH.with_suffix(".expected.json").read_text())[graph]
    weights = ["--weight", "pronoun_agrees=3", "--weight", "link=-1"]
    result = json.loads(run("resolve", BUSH, "--graph", graph, "--probabilities", *weights))
    assert result["predicted_clusters"] == [[[0, 0], [2, 2]], [[1, 1]]]
    for key in ("roots", "root_probabilities", "transitions", "stops"):
        np.testing.assert_allclose(result[key], expected[key], atol=1e-12)


@pytest.mark.parametrize("to", ["jsonl", "conll", "conllu", "brackets"])
def test_resolving_then_scoring_gives_the_apis_numbers(run, tmp_path, to):
    run("resolve", SAMPLES, "--model-file", "basic", "--to", to, "--out", tmp_path / "response")
    documents, model = corewalk.load(SAMPLES), corewalk.load_model("basic")
    expected = corewalk.score(documents, [model.resolve(document) for document in documents])
    scores = json.loads(run("score", SAMPLES, tmp_path / "response", "--json"))
    assert scores["conll_f1"] == pytest.approx(expected["conll_f1"])
    assert f"{100 * expected['conll_f1']:.2f}" in run("score", SAMPLES, tmp_path / "response")


def test_train_saves_the_model_that_it_prints(run, tmp_path):
    printed = json.loads(run("train", CHAIN, "--roots", "first", "--json", "--out", tmp_path / "m.json"))
    assert printed == corewalk.train(sample("chain"), roots="first").to_json()
    assert corewalk.load_model(tmp_path / "m.json").weights == printed["weights"]
    assert json.loads(run("resolve", CHAIN, "--model-file", tmp_path / "m.json"))["roots"][2] == 0


def test_train_enumerates(run):
    problem = REFERENCE / "max-antecedent" / "three-peaks.json"
    printed = run("train", problem, "--model", "max-antecedent", "--optimizer", "enumerate", "--l2", "0.1")
    assert "-2.635836" in printed
    assert "21 regions" in printed


def test_evaluate(run):
    result = json.loads(run("evaluate", SAMPLES, "--folds", "2", "--model", "max-antecedent", "--json"))
    assert result["interval"][0] <= result["conll_f1"] <= result["interval"][1]
    assert "95% interval" in run("evaluate", SAMPLES, "--folds", "2", "--max-steps", "10")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["convert", CASES / "never-closed.conll"], "never-closed.conll: line 4: "),
        (["convert", "missing.txt"], "missing.txt: no such file"),
        (["resolve", CHAIN, "--model-file", "basic", "--weight", "same_txt=1"], "did you mean 'same_text'"),
        (["resolve", CHAIN, "--weight", "stop"], "write NAME=VALUE"),
        (["resolve", CHAIN, "--weight", "stop=nan"], "must be a number"),
        (["resolve", CHAIN, "--decode", "best"], "roots, best-link"),
        (["resolve", CHAIN, "--to", "csv", "--probabilities"], "use --to jsonl"),
        (["resolve", BUSH, "--model-file", "basic"], "its own pair features"),
        (["resolve", BUSH, "--graph", "full", "--weight", "link=800"], "bush: in the full graph"),
        (["train", CHAIN, "--l2", "-1"], "l2 must be"),
        (["evaluate", CHAIN, "--folds", "3"], "fold"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_output_alone(run, tmp_path, arguments, message):
    out = tmp_path / "out"
    out.write_text("precious")
    complaint = run(*arguments, "--out", out, status=2)
    assert message in complaint
    assert complaint.count("\n") == 1
    assert out.read_text() == "precious"


def test_the_api_is_whole_and_needs_no_streamlit():
    script = (
        "import sys, corewalk; [getattr(corewalk, name) for name in corewalk.__all__];"
        "[getattr(corewalk.figures, name) for name in corewalk.figures.__all__];"
        "sys.exit('streamlit' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


FERRY = "Before she sailed, Ada Quill met Bo.\n\nAda lost her hat.\n"


def test_entities_takes_rich_on_names_first(run, tmp_path):
    (path := tmp_path / "ferry.txt").write_text(FERRY)
    with pytest.warns(corewalk.CorewalkWarning):
        (document,) = corewalk.load(path)
    entities = corewalk.load_model("rich", graph="names-first").resolve(document).entities
    assert json.loads(run("entities", path, "--json")) == {
        "model": "rich",
        "documents": [
            {"doc_key": "ferry", "model": "rich", "entities": entities, "quotations": [], "chapters": []}
        ],
    }
    assert (entities[0]["name"], entities[0]["aliases"]) == ("Ada Quill", {"Ada Quill": 1, "Ada": 1})
    assert "Ada Quill 1, Ada 1" in run("entities", path).splitlines()[2]
    assert run("entities", path, "--to", "csv", "--search", "bo").splitlines()[1:] == [
        "ferry,Bo,2,1,Bo (1),2"
    ]
    assert "Bo" not in run("entities", path, "--no-singletons", "--model", "max-antecedent")
    assert "her hat" in run("entities", path)
    assert "her hat" not in run("entities", path, "--mentions", "literary")
    assert "one of them" in run("entities", path, "--json", "--to", "csv", status=2)


def test_entities_gives_speakers_chapters_tables_and_a_network(run, tmp_path):
    text = 'Chapter I\n\nAda met Tom. She smiled.\n\n"I am late," said Tom.\n\n"You are," said Ada.'
    for name in ("one", "two"):
        (path := tmp_path / f"{name}.txt").write_text(text)

    def speakers(*options):
        (found,) = json.loads(run("entities", path, "--json", *options))["documents"]
        assert found["chapters"] == [{"title": "Chapter I", "start": 0, "end": len(text)}]
        assert [text[each["start"] : each["end"]] for each in found["quotations"]] == [
            '"I am late,"',
            '"You are,"',
        ]
        places = [each["speaker"] for each in found["quotations"]]
        return [None if place is None else found["entities"][place]["name"] for place in places]

    def column(name, *options):
        return [row[name] for row in csv.DictReader(run("entities", path, "--to", *options).splitlines())]

    assert (speakers(), speakers("--search", "ada")) == (["Tom", "Ada"], [None, "Ada"])
    assert (column("entity", "quotations"), column("entity", "quotations", "--search", "ada")) == (
        ["Tom", "Ada"],
        ["Ada"],
    )
    assert column("text", "mentions", "--search", "ada") == ["Ada", "She", "Ada"]
    spoken = nx.parse_graphml(run("entities", path, "--to", "graphml", "--network", "speech"))
    assert [weight for *_, weight in spoken.edges(data="weight")] == [2]
    assert nx.parse_graphml(run("entities", tmp_path, "--to", "graphml")).number_of_edges() == 2
    assert "least-probability" in run("entities", path, "--least-probability", "7", status=2)


def test_both_commands_take_a_file_of_corrections(run):
    saved = STORED / "corrections-1.json"
    resolved = json.loads(run("resolve", CHAIN, "--model-file", "basic", "--corrections", saved))
    assert resolved["roots"] == [0, 1, 0, 3, 4, 1, 1, 4]
    listed = json.loads(run("entities", CHAIN, "--corrections", saved, "--json"))["documents"][0]["entities"]
    assert listed[0]["mentions"] == [1, 5, 6]
    assert "corrections-1.json: correction 1" in run(
        "entities", SAMPLES / "bush.txt", "--corrections", saved, status=2
    )


def test_resolve_writes_the_text_with_names(run):
    assert run("resolve", CHAIN, "--to", "substituted").startswith(
        "Ada Quill bought an old ferry last spring. Ada Quill painted"
    )


@pytest.mark.parametrize(("graph", "advised"), [("backward", True), ("names-first", False)])
def test_a_long_document_on_the_backward_graph_is_told_of_names_first(capsys, monkeypatch, graph, advised):
    monkeypatch.setattr("corewalk.cli.resolving.is_pruned", lambda document: True)
    with pytest.raises(SystemExit):
        main(["resolve", str(CHAIN), "--graph", graph])
    assert ("names-first keeps names apart" in capsys.readouterr().err) == advised


def test_a_csv_file_has_a_byte_order_mark_and_a_pipe_has_none(run, tmp_path):
    for command in ("entities", "resolve", "convert"):
        run(command, CHAIN, "--to", "csv", "--out", tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_text("utf-8") == "\ufeff" + run(command, CHAIN, "--to", "csv")
    with pytest.warns(corewalk.CorewalkWarning):
        corewalk.dump(sample("chain"), tmp_path / "chain.csv", format="csv")
    assert (tmp_path / "chain.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert corewalk.load(tmp_path / "chain.csv")[0].gold_groups == sample("chain").gold_groups


@pytest.mark.parametrize("command", [["entities"], ["errors"], ["explain", "--mention", "1"]], ids=str)
def test_a_report_holds_no_control_characters(run, tmp_path, command):
    words = ["Ada\x1b[2J\x9b\x07", "met", "Bo\u202e", "and", "she", "left"]
    record = {"doc_key": "a\x1b]0;b", "sentences": [words], "clusters": [[[0, 0], [2, 2]], [[4, 4]]]}
    (tmp_path / "a.json").write_text(json.dumps(record))
    printed = run(*command, tmp_path / "a.json")
    assert "Ada" in printed
    assert printed.replace("\n", "").isprintable()


def test_train_learns_from_a_file_of_corrections(run, tmp_path):
    text, file, out = (tmp_path / name for name in ("tale.txt", "corrections.json", "mine.json"))
    text.write_text("[Ada]1 met [Eve]. [She] waved.")
    (tale,) = corewalk.load(text)
    plain = corewalk.load_model("basic").resolve(tale)
    file.write_text(corrections_text({tale: [corrections.link(plain, 2, 1)]}))
    run("train", text, "--corrections", file, "--from", "basic", "--l2", 0.1, "--out", out)
    assert (plain.roots[2], corewalk.load_model(out).resolve(tale).roots[2]) == (0, 1)


def test_training_from_zero_points_to_from_and_evaluate_compares_with_the_shipped_model(run):
    assert "--from rich" in run("train", CHAIN)
    assert "--from rich" not in run("train", CHAIN, "--from", "rich", "--objective", "antecedent")
    assert "the shipped rich on" in run("evaluate", SAMPLES, "--folds", 2, "--from", "basic")


def test_errors_without_advice_lists_the_same_errors(run):
    whole, quick = (
        json.loads(run("errors", SAMPLES, "--model-file", "basic", "--weight", "stop=4", "--json", *flag))
        for flag in ([], ["--no-advice"])
    )
    assert whole["errors"]
    assert quick == whole | {"advice": []}
