"""A pasted text in the text view, and with corrections that count its markup as tokens."""

import json

from corewalk.app.views.text import text_data
from corewalk.formats import read_upload
from corewalk.models.correction_files import parse_corrections

TEXT = "🎉 _Ada_ met Bo Fair-\nfield.[1] _She_ left.[2]"
(DOCUMENT,) = read_upload("a", TEXT).documents


def test_the_view_shows_the_text_as_given():
    data = text_data(DOCUMENT, [0, 1, 0])
    tokens, gaps = [*data["tokens"], ""], [*data["gaps"], ""]
    assert "".join(data["unread"].get(str(k), gaps[k]) + token for k, token in enumerate(tokens)) == TEXT


def test_corrections_of_version_1_find_their_mentions():
    group = [{"first": 5, "last": 8, "text": "Bo Fair - field"}, {"first": 14, "last": 14, "text": "She"}]
    listed = {"a": [{"description": "linked", "groups": [group]}]}
    content = json.dumps({"format": "corewalk-corrections", "version": 1, "documents": listed})
    _, (correction,) = parse_corrections(content, "file", [DOCUMENT])["a"]
    assert [DOCUMENT.mention_texts[mention] for mention in correction.groups[0]] == ["Bo Fairfield", "She"]
