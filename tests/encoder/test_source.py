"""Fetching an encoder, from a stand-in for Hugging Face on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from corewalk.encoder import source

COMMIT = source._REVISIONS[source.DEFAULT]
FILES = {"model.safetensors": b"weights", "config.json": b"{}", "tokenizer.json": b"[]"}
FETCH = """
import time
time.sleep = lambda seconds: None
from corewalk.encoder import source
try:
    source.fetch(source.DEFAULT)
    print(sorted(path.name for path in source.folder_of(source.DEFAULT).iterdir()))
except source.CorewalkError as error:
    print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.asked.append(path)
        body = FILES.get(path.rpartition("/")[2])
        if "/tree/" in path:
            listed = [
                {"type": "file", "path": name, "size": len(own), "oid": _tag(own)}
                for name, own in FILES.items()
            ]
            body = json.dumps(listed).encode()
        elif body is None:
            siblings = [{"rfilename": name} for name in FILES]
            body = json.dumps({"id": source.DEFAULT, "sha": COMMIT, "siblings": siblings}).encode()
        self.send_response(self.server.status)
        for name, value in {"content-length": len(body), "etag": _tag(body), "x-repo-commit": COMMIT}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def _tag(content):
    return hashlib.sha1(content).hexdigest()


@pytest.fixture
def hub(home, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "COREWALK_HOME": str(tmp_path),
            "NO_PROXY": "127.0.0.1",
        }
        server.asked, server.status = [], 200
        server.fetch = lambda: subprocess.check_output(
            [sys.executable, "-c", FETCH], env=environment, text=True
        )
        yield server
        server.shutdown()


def test_the_default_is_fetched_at_its_pinned_commit_and_a_lost_tokenizer_comes_back(hub, tmp_path):
    assert hub.fetch().strip() == str(sorted(FILES))
    assert all(COMMIT in path for path in hub.asked if source.DEFAULT in path)
    next((tmp_path / "hub").rglob("tokenizer.json")).unlink()
    hub.status = 503
    assert "try again later" in hub.fetch()
    hub.status = 200
    assert hub.fetch().strip() == str(sorted(FILES))


def test_a_hub_that_is_down_is_not_taken_for_a_wrong_name(hub):
    hub.status = 503
    assert "cannot serve the encoder just now (error 503)" in hub.fetch()


def test_a_folder_without_a_vocabulary_is_refused_with_the_cause(home, tmp_path):
    for name in ("model.safetensors", "config.json"):
        (tmp_path / name).write_bytes(FILES[name])
    with pytest.raises(source.CorewalkError, match=r"its folder has no tokenizer\.json"):
        source.fetch(str(tmp_path))
