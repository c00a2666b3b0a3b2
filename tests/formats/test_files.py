"""Folders, zips, encodings, limits and writing to disk."""

import io
import os
import sys
import tracemalloc
import zipfile

import pytest

from corewalk.core import limits
from corewalk.core.exceptions import CorewalkError, CorewalkWarning
from corewalk.formats import load, loads, read_upload
from corewalk.formats.files import read_text, write_atomically
from corewalk.formats.reading import read_uploads, with_unique_names
from tests.formats.support import read, read_one, refusal

STORY = "[Ada]1 left. [She]1 ran."
FOLDER = {
    "b.txt": STORY,
    "deep/b.md": STORY,
    "a.txt": "Ada left.",
    "license_plate.txt": STORY,
    "README.md": STORY,
    "LICENSE-MIT": STORY,
    ".hidden/c.txt": STORY,
    "__MACOSX/._b.txt": STORY,
    "notes.md": "Ada left.",
    "folds.tsv": "document\tfold\nb\t1\n",
    "scores.json": '{"muc": 1}',
    "picture.png": "\x00\x01\x02\x03" * 9,
}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["folder", "zip"])
def test_a_folder_and_its_zip_give_the_same_documents(tmp_path, kind):
    for name, text in FOLDER.items():
        (tmp_path / "folder" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "folder" / name).write_text(text)
    (tmp_path / "folder" / "deep" / "loop").symlink_to(tmp_path / "folder")
    (tmp_path / "zip").write_bytes(zipped(FOLDER))
    with pytest.warns(CorewalkWarning) as caught:
        documents = load(tmp_path / kind)
    assert [document.name for document in documents] == ["a", "b", "b (2)", "license_plate"]
    skipped = [str(warning.message).split(": ")[0] for warning in caught if "skipped" in str(warning.message)]
    assert list(map(os.path.basename, skipped)) == ["folds.tsv", "notes.md", "picture.png", "scores.json"]


def test_an_uploaded_folder_skips_what_a_folder_skips():
    reading = read_uploads((f"folder/{name}", text.encode()) for name, text in sorted(FOLDER.items()))
    assert ([document.name for document in reading.documents], reading.failures) == (
        ["a", "b", "b (2)", "license_plate"],
        [],
    )


def test_one_bad_file_stops_a_load_but_not_an_upload():
    data = zipped({"bad.txt": "[Ada]1 [left", "good.txt": STORY})
    with pytest.raises(CorewalkError, match=r"a\.zip/bad\.txt: line 1"):
        loads(data, name="a.zip")
    reading = read_upload("a.zip", data)
    assert ([document.name for document in reading.documents], len(reading.failures)) == (["good"], 1)


def test_standard_input_and_a_named_format(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"[Ada] left")))
    assert load("-", format="brackets")[0].mention_texts == ("Ada",)


def test_new_names_never_take_one_that_is_in_use():
    documents = [loads(STORY, name=name)[0] for name in ("a", "a", "a (2)", "b", "b")]
    names = [document.name for document in with_unique_names(documents)]
    assert names == ["a", "a (3)", "a (2)", "b", "b (2)"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda folder: load(folder / "missing.txt"), "no such file"),
        (lambda folder: load(folder), "no documents were found"),
        (lambda folder: load([]), "no documents were found"),
        (lambda folder: load("a\x00b"), "cannot be read"),
        (lambda folder: load(4), "a path is needed"),
        (lambda folder: loads(folder), "text is needed"),
        (lambda folder: loads(STORY, format="xml"), "unknown format"),
        (lambda folder: loads(" \n"), "empty"),
        (lambda folder: write_atomically(folder / "no" / "such", "a"), "cannot be written"),
        (lambda folder: write_atomically(folder, "a"), "cannot be written"),
    ],
)
def test_a_wrong_call_gets_our_error(tmp_path, call, message):
    with pytest.raises(CorewalkError, match=message):
        call(tmp_path)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("[Ада]1 ђ".encode("cp1251"), "not a text file in Unicode or Windows-1252"),
        (STORY.encode("utf-16")[:-1], "line 1: a NUL"),
        (b"[Ada]1 left the harbour at noon\n\x00", "line 2: a NUL"),
        ("[Ada]1\n\udc80", "line 2: half of a character"),
        (b"%PDF-1.7", "a PDF"),
        (bytes(range(256)), "not a text file"),
        (zipped({"[Content_Types].xml": ""}), "an Office file"),
        (zipped({"a.txt": STORY})[:40], "the zip is damaged"),
        (zipped({"a.txt": STORY}, zipfile.ZIP_STORED).replace(b"Ada", b"Eve"), "the zip is damaged"),
        (zipped({"a.txt": STORY}, zipfile.ZIP_BZIP2), "an unusual method"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_bytes_that_cannot_be_read_name_their_cause(data, cause):
    assert cause in refusal(data)


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "iso8859-2"])
def test_a_text_that_is_not_unicode_gets_a_warning_that_names_the_encoding_taken(encoding):
    document = read_one("[Zoë]1 at the café".encode(encoding), warns="read as Windows-1252")
    assert (document.tokens[0] == "Zoë") == (encoding != "mac_roman")


def test_a_table_that_is_not_unicode_gets_the_warning_too():
    table = read_one("mention;cluster\nZoë Núñez;1\nShe;1\n".encode("cp1252"), warns="with --encoding")
    assert table.mention_texts == ("Zoë Núñez", "She")
    read_one("mention;cluster\nАнна Каренина;1\nона;1\n".encode("cp1251"), warns="read as Windows-1252")


@pytest.mark.parametrize("text", ["[é]1", "£5 – [it]1 ©"])
def test_a_short_windows_file_is_not_taken_for_utf_16(text):
    assert read_one(text.encode("cp1252"), warns="read as Windows-1252") == read_one(text)


def test_valid_utf_8_is_never_taken_for_another_encoding():
    text = "[Ada]1\xa0left\u200b."
    assert read_one(text.encode()) == read_one(text)


def peak_bytes(call):
    tracemalloc.start()
    try:
        with pytest.raises(CorewalkError, match="past the limit"):
            call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_large_file_is_refused_unread(tmp_path):
    with open(tmp_path / "large.txt", "wb") as stream:
        stream.truncate(limits.FILE_BYTES + 1)
    assert peak_bytes(lambda: load(tmp_path / "large.txt")) < 2**20


@pytest.mark.parametrize(("limit", "sizes"), [("UNPACKED_ZIP_BYTES", [2**21] * 3), ("FILE_BYTES", [2**23])])
def test_a_zip_that_unpacks_past_a_limit_is_refused_packed(monkeypatch, limit, sizes):
    data = zipped({f"{number}.txt": "a" * size for number, size in enumerate(sizes)})
    monkeypatch.setattr(limits, limit, 2**22)
    assert peak_bytes(lambda: loads(data)) < 2**20


MANY = {
    "brackets": lambda count: "[a]1 " * count,
    "conll": lambda count: "#begin document\n" + "d 0 0 a (1)\n" * count + "#end document",
    "conllu": lambda count: "1\ta\t_\t_\t_\t_\t_\t_\t_\tEntity=(e1)\n" * count,
    "csv": lambda count: "mention,cluster\n" + "a,1\n" * count,
    "jsonl": lambda count: str(
        {"tokens": ["a"] * count, "clusters": [[[n, n]] for n in range(count)]}
    ).replace("'", '"'),
    "text": lambda count: "He did. " * count,
}
DEEP = {
    "brackets": lambda depth: "[a " * depth + "]1" * depth,
    "conll": lambda depth: (
        "#begin document\n" + "d 0 0 a (1\n" * depth + "d 0 0 a 1)\n" * depth + "#end document"
    ),
    "jsonl": lambda depth: str({"tokens": ["a"] * depth, "mentions": [[0, n] for n in range(depth)]}).replace(
        "'", '"'
    ),
}


@pytest.mark.parametrize("format", MANY)
def test_the_limit_on_mentions_is_exact(monkeypatch, format):
    monkeypatch.setattr(limits, "MENTIONS", 30)
    assert len(read(MANY[format](30)).documents[0].mentions) == 30
    assert "limit of 30 mentions" in refusal(MANY[format](31))


@pytest.mark.parametrize("format", DEEP)
def test_the_limit_on_nesting_is_exact(format):
    assert len(read(DEEP[format](limits.NESTING)).documents[0].mentions) == limits.NESTING
    assert f"limit of {limits.NESTING}" in refusal(DEEP[format](limits.NESTING + 1))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such file permissions")
def test_writing_follows_a_link_keeps_permissions_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "model").write_text("old")
    (tmp_path / "model").chmod(0o600)
    (tmp_path / "link").symlink_to("model")
    write_atomically(tmp_path / "link", "Zoë\n")
    assert (read_text(tmp_path / "model"), (tmp_path / "model").stat().st_mode & 0o777) == ("Zoë\n", 0o600)
    assert sorted(os.listdir(tmp_path)) == ["link", "model"]


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "model").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(CorewalkError, match="No space left"):
        write_atomically(tmp_path / "model", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("start", ["#begin document\nd 0 0 a ", "1\ta\t_\t_\t_\t_\t_\t_\t_\tEntity="])
@pytest.mark.parametrize("bracket", ["(1", "(1)"])
def test_a_cell_of_endless_brackets_is_refused_before_it_is_parsed(start, bracket):
    text = start + bracket * 200_000
    assert peak_bytes(lambda: loads(text)) < 10 * len(text)
