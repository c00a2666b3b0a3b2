"""What the reference scorer and CorefUD's need of our output. The latter reads its files with udapi."""

import json
import re
from dataclasses import replace

import pytest

import corewalk
from corewalk.cli import main
from corewalk.formats.writing import write
from corewalk.text import editing
from tests.formats.support import cluster_texts, read, read_one
from tests.support import CASES, DATA, LITBANK, needs_corpora

ROWS = """\
# newdoc id = ferry
# global.Entity = eid-etype-head-other
# sent_id = ferry-1
# text = The woman fed her cat.
1 The the DET DT _ 2 det _ Entity=(e1-person-2-infstat:new
2 woman woman NOUN NN _ 3 nsubj _ Entity=e1)
3 fed feed VERB VBD _ 0 root _ _
4 her she PRON PRP$ _ 5 nmod _ Bridge=e1<e2|Entity=(e2-animal-2(e1-person-1)
5 cat cat NOUN NN _ 3 obj _ Entity=e2)|SpaceAfter=No
6 . . PUNCT . _ 3 punct _ _

# sent_id = ferry-2
0.1 _ _ _ _ _ _ _ 1:nsubj Entity=(e1-person-1)
1-2 Vámonos _ _ _ _ _ _ _ _
1 Vamos ir VERB _ _ 0 root _ _
2 nos yo PRON _ _ 1 obj _ Entity=(e3[1/2]-person-2)
3 now now ADV _ _ 1 advmod _ _
4 all all DET _ _ 1 obl _ Entity=(e3[2/2]-person-2)

"""
TREEBANK = "".join(line if line[0] == "#" else line.replace(" ", "\t") for line in ROWS.splitlines(True))


def apart_from_entities(text):
    cleared = re.sub(r"(?<=[\t|])(?:Entity|Bridge|SplitAnte)=[^|\n]*\|?", "", text)
    return [line.rstrip("|_") for line in cleared.split("\n")]


def by_udapi(text):
    """Each mention's head and entity, by the addresses of its nodes."""
    treebank = pytest.importorskip("udapi").Document()
    treebank.from_conllu_string(text)
    return {
        tuple(node.address() for node in mention.words): (mention.head.address(), entity.eid)
        for entity in treebank.coref_entities
        for mention in entity.mentions
    }


def heads(text):
    return {nodes: head for nodes, (head, _) in by_udapi(text).items()}


def resolved(tmp_path, source, *flags):
    with pytest.raises(SystemExit, match="0"):
        main(["resolve", str(source), "--out", str(tmp_path / "out"), *flags])
    return (tmp_path / "out").read_text(encoding="utf-8")


def test_conllu_is_written_as_it_came():
    assert write(read(TREEBANK).documents, "conllu") == (TREEBANK, [])


def test_later_documents_keep_the_declaration_that_only_the_first_made():
    second = TREEBANK.replace("ferry", "pier").replace("# global.Entity = eid-etype-head-other\n", "")
    documents = read(TREEBANK + second).documents
    assert write(documents, "conllu")[0] == TREEBANK + second
    assert write(documents[1], "conllu")[0] == TREEBANK.replace("ferry", "pier")


def test_predictions_change_only_entities_and_take_no_credit_for_empty_nodes(tmp_path):
    (tmp_path / "key").write_text(TREEBANK, encoding="utf-8")
    text = resolved(tmp_path, tmp_path / "key", "--to", "conllu", "--weight", "stop=-50")
    assert apart_from_entities(text) == apart_from_entities(TREEBANK)
    assert heads(text) == heads(TREEBANK)
    entities = {nodes: entity for nodes, (_, entity) in by_udapi(text).items()}
    assert entities.pop(("ferry-2#0.1",)) not in entities.values()
    assert len(set(entities.values())) == 1


def test_an_edit_keeps_ids_and_a_new_mention_takes_its_head_from_the_tree():
    (document,) = read(TREEBANK).documents
    text, losses = write(editing.add_mention(document, (1, 4)), "conllu")
    found = by_udapi(text)
    assert found.pop(tuple(f"ferry-1#{place}" for place in range(2, 6)))[0] == "ferry-1#3"
    assert found == by_udapi(TREEBANK)
    assert ["Bridge=" in loss for loss in losses] == [True]


def test_a_changed_word_is_written_with_a_warning_that_the_columns_are_lost():
    text, losses = write(editing.change_word(read(TREEBANK).documents[0], 1, "girl"), "conllu")
    assert cluster_texts(read_one(text))[0] == ["The girl", "her"]
    assert "other columns" in losses[0]


def test_other_documents_get_a_head_for_each_mention():
    text = corewalk.dump(corewalk.loads("[The old captain of [the ferry]2]1 ran."), format="conllu")
    assert sorted(heads(text).values()) == ["d1-s1#3", "d1-s1#6"]


def test_stanzas_chains_are_written_as_entities():
    text = corewalk.dump(corewalk.load(CASES / "stanza-coref-chains.conllu"), format="conllu")
    assert heads(text) == {("0#1", "0#2"): "0#1", ("1#1",): "1#1"}
    assert "start_char=0" in text
    assert "coref_chains" not in text


def test_a_document_without_its_labels_keeps_none_in_its_lines():
    assert "e1" not in repr(vars(read(TREEBANK).documents[0].without_labels()))


@needs_corpora
def test_gum_is_written_as_it_came_and_its_predictions_differ_in_entities_alone(tmp_path):
    files = sorted((DATA / "gum" / "dev").glob("*.conllu"))
    for file in files:
        assert corewalk.dump(corewalk.load(file), format="conllu") == file.read_text(encoding="utf-8")
    key, response = files[0].read_text(encoding="utf-8"), resolved(tmp_path, files[0], "--to", "conllu")
    assert apart_from_entities(response) == apart_from_entities(key)
    assert heads(response) == heads(key)
    assert by_udapi(response) != by_udapi(key)


def begin_lines(text):
    """The names by which the reference scorer pairs documents."""
    return re.findall(r"^#\s*begin document (.*?)$", text, re.MULTILINE)


@pytest.mark.parametrize("header", ["", "x", "(x); part 0", "(x); part 002", "(x_1); part 000", "(x) "])
@pytest.mark.parametrize("through_json", [False, True])
def test_a_begin_line_is_repeated(header, through_json):
    documents = read(f"# begin document {header}\n0\tAda\t(1)\n1\tran\t_\n# end document\n").documents
    if through_json:
        documents = read(write(documents, "jsonl")[0]).documents
    assert begin_lines(write(documents, "conll")[0]) == [header]


@pytest.mark.parametrize(
    ("doc_key", "header"),
    [("(x); part 000", "(x); part 000"), ("x_1", "(x); part 001"), ("x_0", "(x); part 000"),
     ("wsj_0020", "(wsj_0020); part 000")],
)  # fmt: skip
def test_a_doc_key_gives_the_begin_line_of_its_key(doc_key, header):
    record = {"doc_key": doc_key, "sentences": [["Ada", "her"]], "clusters": [[[0, 0], [1, 1]]]}
    document = read_one(json.dumps(record))
    text = write(document, "conll")[0]
    assert begin_lines(text) == [header]
    other = replace(document, name="other")
    assert corewalk.score([read_one(text), other], [other, document])["conll_f1"] == 1


@needs_corpora
def test_litbanks_begin_line_outlasts_resolving_to_json_lines(tmp_path):
    key = min(LITBANK.iterdir())
    text = write(read(resolved(tmp_path, key, "--json")).documents, "conll")[0]
    assert begin_lines(text) == begin_lines(key.read_text(encoding="utf-8"))


def test_a_span_marked_twice_says_that_the_reference_scorer_differs():
    assert "reference scorer" in read((CASES / "repeated-span.conll").read_bytes()).warnings[0]
