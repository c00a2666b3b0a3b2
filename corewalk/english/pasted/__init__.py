"""Text as people paste it, rewritten as the clean prose that the finders and the models were trained on."""

from corewalk.english.pasted import characters, chats, lines, markup
from corewalk.text.rewriting import Rewriting

_STEPS = (
    characters.use_plain_characters,
    markup.pass_over_gutenberg,
    markup.pass_over_markdown,
    markup.pass_over_footnote_marks,
    lines.join_broken_words,
    chats.use_plain_labels,
    lines.end_lone_lines,
)


def cleaned(text: str) -> Rewriting:
    """A text of which nothing would be left, such as a row of emoji, stays as it is.

    >>> cleaned("**Ada** sold her ﬁrst boat.[1]").text
    'Ada sold her first boat.'
    """
    rewriting = Rewriting(text)
    for step in _STEPS:
        step(rewriting)
    return rewriting if rewriting.text.strip() else Rewriting(text)
