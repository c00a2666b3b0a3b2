"""One spelling for each letter, space and line end, and no emoji or invisible characters."""

import re
import unicodedata

from corewalk.text.rewriting import Rewriting

_LINE_END = re.compile("\r\n?|[\v\x85\u2028]")
_SPACE = re.compile("[\f\xa0\u1680\u2000-\u200a\u202f\u205f\u2800\u3164]")
# ©, ® and ™ are here because they cling to names. The signs of music, as in "B♭", are not.
_PICTURES = "©®™\u231a-\u23ff\u2600-\u266c\u2670-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
_EMOJI = re.compile(
    rf" ?(?=[^A-Za-z ])(?>(?:[{_PICTURES}][\ufe0f\u200d]*+|[\d#*]\ufe0f?\u20e3|[^\w\s]\ufe0f"
    r"|(?<!\S):[a-z][a-z\d_+-]{1,40}:(?!\w)|(?<= )[:;]-?[()DP](?![^\s.,!?]))+)"
)
# Persian and the scripts of India spell with the two joiners, so a joiner stays after one of their letters.
_INVISIBLE = re.compile(
    "\xad *+\n *+|[\0-\x08\x0e-\x1b\x7f-\x9f\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\ufe00-\ufe0f\ufeff\ufff9-\ufffc\U000e0000-\U000e01ef]++|(?<![\u0600-\u0dff])[\u200c\u200d]"
)
# Ligatures, the long s, and the wide, bold and italic alphabets.
_STYLED = re.compile("[Ĳĳſ\u01c4-\u01cc\ufb00-\ufb06０-９Ａ-Ｚａ-ｚℎ\U0001d400-\U0001d7ff]")
_DECOMPOSED = re.compile(r"\w[\u0300-\u036f]{1,9}")


def use_plain_characters(text: Rewriting) -> None:
    text.replace(_LINE_END, "\n")
    text.replace(_SPACE, " ")
    text.replace(_EMOJI, _space_if_needed)
    text.replace(_INVISIBLE)
    text.replace(_STYLED, lambda letter: unicodedata.normalize("NFKC", letter[0]))
    text.replace(_DECOMPOSED, lambda letter: unicodedata.normalize("NFC", letter[0]))


def _space_if_needed(emoji: re.Match[str]) -> str:
    """An emoji may be all that parts two words, and all that a chat's message says."""
    before, after = emoji.string[emoji.start() - 1], emoji.string[emoji.end() : emoji.end() + 1]
    return " " if after.isalnum() or before == ":" or (emoji[0][0] == " " and after in '"“‘([*_') else ""
