import base64
import gzip
import json
import re
from html import unescape


def screens_in(page):
    """A web page's data, read without the page's own script."""
    packed = re.search(r'id="cw-data"[^>]*>([^<]*)<', page)[1]
    lines = []
    for line in gzip.decompress(base64.b64decode(packed)).split(b"\n"):
        lines.append(
            json.loads(line, object_hook=lambda each: lines[each["$line"]] if "$line" in each else each)
        )
    return lines[-1]


def frame_at(screen, **values):
    controls = [each for each in screen["stage"]["controls"] if each["kind"] != "walkers"]
    chosen = [values.get(each["name"], each["start"]) for each in controls]
    places = [
        each["stops"].index(value) if "stops" in each else value
        for each, value in zip(controls, chosen, strict=True)
    ]
    return screen["stage"]["frames"][",".join(map(str, places))]


def words_of(markup):
    return unescape(re.sub(r"<[^>]*>", "", markup)).strip()
