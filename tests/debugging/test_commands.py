import json

import pytest

import corewalk
from corewalk.cli import main
from tests.support import REFERENCE, SAMPLES

BASIC = ["--model-file", "basic"]


@pytest.fixture
def run(capsys):
    def command(*arguments, status=0):
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert exit.value.code == status, printed.err
        return printed.err if status else printed.out

    return command


def test_the_weights_of_a_fix_give_resolve_the_wanted_root(run):
    path = REFERENCE / "walk" / "seven-mentions.json"
    result = json.loads(run("explain", path, "--mention", 5, "--want-root", 5, "--json"))
    assert result == corewalk.explain(corewalk.load(path)[0], 5, want_root=5).to_json()
    assert result["root"] != 5
    weights = [f"--weight={name}={value}" for name, value in result["fix"]["weights"].items()]
    assert json.loads(run("resolve", path, *weights))["roots"][5] == 5


def test_errors_prints_what_the_function_gives(run):
    expected = corewalk.errors(corewalk.load(SAMPLES), corewalk.load_model("basic").with_weights(stop=5))
    assert json.loads(run("errors", SAMPLES, *BASIC, "--weight", "stop=5", "--json")) == expected.to_json()
    text = run("errors", SAMPLES, *BASIC, "--weight", "stop=5")
    assert f"CoNLL F1 {100 * expected.conll_f1:.2f}" in text
    assert f"{100 * expected.errors[0].cost:+.2f}"[:4] in text


def test_an_explanation_reads_as_text(run):
    chosen = ["explain", SAMPLES, "--document", "bush", *BASIC, "--mention"]
    text = run(*chosen, 1, "--want-root", 2)
    assert "Walks to the root" in text
    assert "No fix: mention 2 comes after mention 1" in text
    assert "change 1 weight" in run(*chosen, 1, "--want-root", 0)
    assert "nowhere else" in run(*chosen, 0)


def test_control_characters_do_not_reach_the_terminal(run, tmp_path):
    document = {"doc_key": "a\x1b[2J", "sentences": [["\x1b[2J", "b"]], "clusters": [[[0, 0], [1, 1]]]}
    (tmp_path / "a.json").write_text(json.dumps(document))
    for command in (["errors"], ["explain", "--mention", 1]):
        text = run(*command, tmp_path / "a.json", *BASIC, "--weight", "stop=99")
        assert "[2J" in text
        assert "\x1b" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--mention", 0], "--document"),
        (["--mention", 0, "--document", "bsh"], "'bush'"),
        (["--mention", 99, "--document", "bush"], "no mention 99"),
    ],
)
def test_bad_input_is_refused(run, arguments, cause):
    assert cause in run("explain", SAMPLES, *arguments, status=2)
