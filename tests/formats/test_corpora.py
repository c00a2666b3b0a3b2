"""`corewalk fetch litbank` and `gum`, against a server on loopback that stands in for GitHub."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath

import pytest

import corewalk
from corewalk.cli import main
from corewalk.formats import corpora
from tests.browser import free_port
from tests.support import ROOT

DATA = ROOT.parent / "shared" / "data"
FILES = {
    "LICENSE.txt": b"Free.\r\n",
    "train/one.txt": "[Zoë]1 left. [She]1 ran.\n".encode(),
    "dev/two.txt": b"[Tom]1 came.\n",
}


class GitHub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path)
        self.send_response(404 if content is None else 200)
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def github(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.files, server.asked = {}, []
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(corpora, "GITHUB", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def small_gum(github, monkeypatch):
    checksums = {path: hashlib.sha256(content).hexdigest() for path, content in FILES.items()}
    monkeypatch.setattr(corpora.Corpus, "checksums", lambda _: checksums)
    github.files = {
        "/amir-zeldes/gum/72ce5ac/LICENSE.txt": FILES["LICENSE.txt"],
        "/amir-zeldes/gum/72ce5ac/dep/one.txt": FILES["train/one.txt"],
        "/amir-zeldes/gum/72ce5ac/dep/two.txt": FILES["dev/two.txt"],
    }
    return github


@pytest.fixture
def fetch(tmp_path, capsys):
    def run(name, status=0, out=tmp_path):
        with pytest.raises(SystemExit) as ended:
            main(["fetch", name, "--out", str(out)])
        assert ended.value.code == status
        return capsys.readouterr().err

    return run


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_a_corpus_arrives_byte_for_byte_with_its_credit_and_only_once(small_gum, fetch, tmp_path):
    assert "Amir Zeldes" in fetch("gum")
    assert contents(tmp_path / "gum") == FILES
    assert corewalk.load(tmp_path / "gum" / "train")[0].has_gold
    fetch("gum")
    assert len(small_gum.asked) == len(FILES)


@pytest.mark.parametrize(
    ("answer", "message"), [(b"<html>Log in", "expected checksum"), (None, "answered 404")]
)
def test_a_wrong_answer_is_not_saved_and_a_second_try_fetches_the_rest(
    small_gum, fetch, tmp_path, answer, message
):
    address = "/amir-zeldes/gum/72ce5ac/dep/two.txt"
    small_gum.files[address] = answer
    assert f"{address}: " in (told := fetch("gum", 2))
    assert message in told
    assert contents(tmp_path / "gum").keys() == FILES.keys() - {"dev/two.txt"}
    small_gum.files[address], small_gum.asked = FILES["dev/two.txt"], []
    fetch("gum")
    assert (contents(tmp_path / "gum"), small_gum.asked) == (FILES, [address])


def test_a_file_that_the_user_changed_is_kept(small_gum, fetch, tmp_path):
    fetch("gum")
    (own := tmp_path / "gum" / "train" / "one.txt").write_text("My own labels")
    assert f"{own}: " in fetch("gum", 2)
    assert own.read_text() == "My own labels"


def test_no_server_no_folder_and_no_such_corpus_each_get_one_message(small_gum, fetch, tmp_path, monkeypatch):
    monkeypatch.setattr(corpora, "GITHUB", f"http://127.0.0.1:{free_port()}")
    assert "you may be offline" in fetch("gum", 2)
    (file := tmp_path / "file").touch()
    assert "cannot be written" in fetch("gum", 2, file)
    assert "choose from encoder, litbank, gum" in fetch("LitBank", 2)
    assert "leave out --out" in fetch("encoder", 2)


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the corpora in ../shared/data")
@pytest.mark.parametrize("name", corpora.CORPORA)
def test_the_checksums_and_the_layout_are_those_that_the_benchmarks_use(name, github, fetch, tmp_path):
    corpus, real = corpora.CORPORA[name], contents(DATA / name)
    for path in real.keys() - {"folds.tsv"}:
        file = PurePosixPath(path)
        github.files[str(PurePosixPath("/", corpus.source, corpus.folders[str(file.parent)], file.name))] = (
            real[path]
        )
    fetch(name)
    assert contents(tmp_path / name) == real
