from corewalk.app.offline.markup import from_markdown
from tests.app.offline.support import words_of


def test_a_lessons_words_keep_their_emphasis_and_an_equation_can_break_between_its_terms():
    markup = from_markdown(r"~~No~~ **yes** <b> $P_{ij} = 0.60 + e^{-1.5}$")
    assert "<s>No</s> <strong>yes</strong> &lt;b&gt;" in markup
    assert (markup.count("<math"), markup.count("<wbr>")) == (3, 2)
    assert words_of(markup).endswith("Pij=0.60+e−1.5")
