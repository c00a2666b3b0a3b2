"""What gold clusters tell about words: which pronoun stands for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from corewalk.text.document import Document
from corewalk.text.mentions import MentionType, read_mentions
from corewalk.text.sides import WordTables

# A word met in fewer documents would only repeat their answers, and flatter them in training.
_FEWEST_DOCUMENTS = 3


def learn(documents: Iterable[Document]) -> WordTables:
    """Tables from a word to a class. Each document has one vote for each word."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        phrases = read_mentions(document)
        seen = set()
        for members in document.gold_groups:
            heads = {phrases[m].head for m in members if phrases[m].type != MentionType.PRONOUN}
            pronouns = {phrases[m].head for m in members} & {"he", "she", "it", "they"}
            seen |= {(head, pronoun) for head in heads for pronoun in pronouns}
        for head, pronoun in sorted(seen):
            votes[head][pronoun] += 1
    common = {word: count for word, count in sorted(votes.items()) if count.total() >= _FEWEST_DOCUMENTS}
    return {"pronoun": {word: count.most_common(1)[0][0] for word, count in common.items()}}
