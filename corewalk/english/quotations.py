"""Where the quotations are."""

from typing import TYPE_CHECKING

import numpy as np

from corewalk.core.arrays import IntArray

if TYPE_CHECKING:
    from corewalk.english.analysis import Analysis

_OPENING = {"“": "double", "``": "double", "«": "double", "‘": "single", "`": "single"}
_CLOSING = {"”": "double", "''": "double", "»": "double", "’": "single"}
_STRAIGHT = {'"': "double", "'": "single"}
_MARKS = _OPENING | _CLOSING | _STRAIGHT
_ENDS_SPEECH = frozenset([",", ".", "!", "?", ";", "--", "—", "-", "...", "…"])


def find_quotations(analysis: "Analysis") -> list[tuple[int, int]]:
    """The places of each outermost quotation's opening and closing marks.

    A speech of several paragraphs opens each and closes only the last, and a passage may begin
    inside one. So a straight mark is judged by its neighbours, not by counting.
    """
    tokens, sentence = analysis.tokens, analysis.sentence_of_token
    marks = [place for place, token in enumerate(tokens) if token in _MARKS]
    found, opened, style = [], -1, ""
    for place in marks:
        token = tokens[place]
        begins_sentence = place == 0 or sentence[place - 1] != sentence[place]
        ends_sentence = place + 1 == len(tokens) or sentence[place + 1] != sentence[place]
        after_pause = place > 0 and tokens[place - 1] in _ENDS_SPEECH
        before_capital = analysis.words[place + 1] != "" and tokens[place + 1][:1].isupper()
        if opened < 0:
            is_apostrophe = token == "'" and not (before_capital and (begins_sentence or after_pause))
            if token in _OPENING or (token in _STRAIGHT and not is_apostrophe and not ends_sentence):
                opened, style = place, _MARKS[token]
        elif _MARKS[token] == style:
            if token in _OPENING or (token in _STRAIGHT and begins_sentence and not ends_sentence):
                found.append((opened, place - 1))
                opened = place
            elif style == "double" or after_pause or place - opened < 6:
                found.append((opened, place))
                opened = -1
    return [*found, (opened, len(tokens) - 1)] if opened >= 0 else found


def quotation_numbers(analysis: "Analysis") -> IntArray:
    """The number of the quotation that holds each mention, or -1."""
    of_token = np.full(len(analysis.tokens), -1, dtype=np.int32)
    for number, (first, last) in enumerate(analysis.quotation_spans):
        of_token[first + 1 : last + 1] = number
    return of_token[analysis.start]
