"""What to call an entity: its fullest common name, or else a description."""

from collections import Counter
from collections.abc import Sequence

from corewalk.english import words as lists
from corewalk.english.analysis import analyse
from corewalk.english.name_evidence import HABITUAL
from corewalk.english.names import Name, is_given_name
from corewalk.english.narrator import is_narrator
from corewalk.english.phrases import is_pronoun
from corewalk.text.document import Document

_SHORT_LABEL = 24


def written(document: Document, mention: int) -> str:
    """A mention's words, spaced as the text has them, on one line and without a closing "'s"."""
    (first, last), offsets = document.mentions[mention], document.token_offsets
    words = document.tokens[first]
    for place in range(first + 1, last + 1):
        gap = document.text[offsets[place - 1][1] : offsets[place][0]]
        words += (" " if any(map(str.isspace, gap)) else "") + document.tokens[place]
    words = " ".join(words.split())
    return words.removesuffix("'s").removesuffix("’s").rstrip() or words


def full_name(document: Document, names: Counter[Name]) -> str:
    """The commonest full name that holds the commonest name: "Emma Woodhouse", and not "Miss Woodhouse"."""
    ranked = [name for name, _ in names.most_common()]

    def is_full(name: Name) -> bool:
        is_surname = name.title not in ("", *lists.BEFORE_GIVEN_NAMES) and not is_given_name(name.words[0])
        # Capitals mark a heading, a signature or a playbill.
        return (len(name.words) > 1 or is_surname) and not name.written.rpartition(" ")[2].isupper()

    def is_stray(name: Name) -> bool:
        """One "Tom Thumb" does not rename a Tom who is named all through a book."""
        is_rare = names[name] == 1 and names[ranked[0]] >= HABITUAL
        is_known = bool(name.title) or name.words[-1] in analyse(document).naming.evidence.surnames
        return is_rare and (len(name.words) > 2 or not is_known)

    holding = (
        name
        for name in ranked
        if is_full(name) and not is_stray(name) and set(ranked[0].words) <= set(name.words)
    )
    return next(holding, ranked[0]).written


def description(document: Document, root: int, members: Sequence[int]) -> str:
    """For an entity with no name: its commonest noun phrase, or else its commonest pronoun."""
    if len(members) == 1:
        return written(document, root)
    texts = {member: document.mention_texts[member].lower() for member in members}
    phrases = [member for member in members if not is_pronoun(document.mention_texts[member])]
    if not phrases or is_narrator(analyse(document), members):
        phrases = list(members)
    counts = Counter(texts.values())
    # Among equally common phrases, take the first that is short enough to be a label.
    return written(document, max(phrases, key=lambda m: (counts[texts[m]], len(texts[m]) <= _SHORT_LABEL)))
