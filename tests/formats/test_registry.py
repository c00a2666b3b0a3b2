"""What every registered format must do. A new entry in the registry is tested here without more work."""

from dataclasses import replace

import numpy as np
import pytest

from corewalk.app.controllers.data import file_name
from corewalk.core.exceptions import CorewalkError
from corewalk.formats import dump, load, loads
from corewalk.formats.detect import detect
from corewalk.formats.losses import OPTIONAL_FIELDS
from corewalk.formats.registry import FORMATS, PLAIN_TEXT, WRITE_FORMATS, title_of
from corewalk.formats.writing import write
from tests.formats.support import cluster_texts, read, refusal

# Every word is a mention, so that even a table holds all of this document.
(DOCUMENT,) = loads("[Zoë]1 [boat]2 [she]1", name="ferry")
EXTRAS = {
    "speakers": ("Ada",) * 3,
    "attributes": {"gender": ("f", "n", "f")},
    "pair_features": {"score": np.eye(3, k=-1)},
    "predicted_labels": ("0", "0", "1"),
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_is_found_by_its_name_and_by_its_endings(name):
    format = FORMATS[name]
    assert [other.title for other in FORMATS.values()].count(format.title) == 1
    assert format.clues or format.endings
    assert name == name.lower()
    assert "the file is empty" in refusal(" ", format=name.upper())
    for ending in format.endings:
        assert detect("No clue here.", ending) is format
        assert "the file is empty" in refusal(" ", format=ending.lstrip("."))
    assert detect("Ada sold her boat [sic].\nIt leaked.", "") is PLAIN_TEXT


@pytest.mark.parametrize("name", FORMATS)
def test_a_saved_file_is_recognised_and_reads_back(name, tmp_path):
    if name not in WRITE_FORMATS:
        with pytest.raises(CorewalkError, match="unknown format"):
            dump(DOCUMENT, format=name)
        return
    path = tmp_path / file_name([DOCUMENT], name)
    text = dump(DOCUMENT, path, format=name)
    assert path.read_bytes() == text.encode("utf-8-sig" if FORMATS[name].for_spreadsheets else "utf-8")
    (back,) = load(path)
    assert (back.name, back.format, title_of(back)) == ("ferry", name, FORMATS[name].title)
    assert cluster_texts(back) == [["Zoë", "she"], ["boat"]]
    if FORMATS[name].clues:
        assert detect(text, "") is FORMATS[name]


@pytest.mark.parametrize("field", OPTIONAL_FIELDS)
@pytest.mark.parametrize("name", WRITE_FORMATS)
def test_a_format_loses_exactly_what_its_entry_says(name, field):
    text, losses = write(replace(DOCUMENT, **{field: EXTRAS[field]}), name)
    (back,) = read(text, format=name).documents
    is_lost = field in FORMATS[name].loses
    assert bool(getattr(back, field)) != is_lost
    assert any(OPTIONAL_FIELDS[field] in loss for loss in losses) == is_lost
