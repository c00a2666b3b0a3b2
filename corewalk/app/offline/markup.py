"""A screen's words as HTML. Equations become MathML, which needs no script and no font file."""

import html
import re
from functools import lru_cache

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _equation(latex: str, _options: object) -> str:
    """A browser never breaks a line inside MathML, so each term is an equation of its own."""
    first, *others = re.split(r" (?=[=+] )", latex)
    # After an empty group, a sign keeps the spacing that it has between two terms.
    return "<wbr>".join(map(convert, [first, *("{}" + term for term in others)]))


_MARKDOWN = MarkdownIt("js-default").use(dollarmath_plugin, renderer=_equation)


@lru_cache(maxsize=64)
def from_markdown(words: str) -> str:
    """Only for the lessons' own words."""
    return _MARKDOWN.render(words)


def from_text(words: str) -> str:
    """For any words that may hold a user's text."""
    return f'<p class="cw-verbatim">{html.escape(words)}</p>'
