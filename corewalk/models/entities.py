"""Clusters as entities: what each is called, and its aliases."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypedDict

from corewalk.english import word_lists as lists
from corewalk.english.bearers import naming
from corewalk.english.kinship import is_narrator
from corewalk.english.name_lists import BEFORE_GIVEN_NAMES
from corewalk.english.names import Name, is_given_name
from corewalk.english.phrases import plain_word
from corewalk.formats.tables import csv_text
from corewalk.text.document import Document

_SHORT_LABEL = 24


class Entity(TypedDict):
    """A cluster with a name. `aliases` counts its names as the text writes them, the commonest first."""

    name: str
    root: int
    size: int
    aliases: dict[str, int]
    mentions: list[int]


def entity_of(document: Document, root: int, members: list[int]) -> Entity:
    all_names = naming(document).names
    named = [name for member in members if (name := all_names[member])]
    if not named:
        called = _description(document, root, members)
        return Entity(name=called, root=root, size=len(members), aliases={}, mentions=members)
    aliases = dict(Counter(name.written for name in named).most_common())
    return Entity(
        name=_full_name(Counter(named)), root=root, size=len(members), aliases=aliases, mentions=members
    )


def gold_name(document: Document, mention: int) -> str:
    """The name of this mention's gold cluster, or the mention's own name if it is in no gold cluster."""
    label = document.label_numbers[mention]
    members = document.gold_groups[label] if label >= 0 else [mention]
    return entity_of(document, members[0], members)["name"]


def matching(entities: Iterable[Entity], search: str = "", singletons: bool = True) -> list[Entity]:
    """The entities whose name, or one of whose aliases, contains the search text."""
    wanted = " ".join(search.casefold().split())
    return [
        entity
        for entity in entities
        if (singletons or entity["size"] > 1)
        and (not wanted or any(wanted in name.casefold() for name in (entity["name"], *entity["aliases"])))
    ]


def timeline(document: Document, entity: Entity, parts: int) -> tuple[list[int], list[int]]:
    """For each of `parts` equal parts of the text: the entity's mention count, and first mention or -1."""
    counts, firsts = [0] * parts, [-1] * parts
    for mention in reversed(entity["mentions"]):
        part = document.mentions[mention][0] * parts // len(document.tokens)
        counts[part], firsts[part] = counts[part] + 1, mention
    return counts, firsts


def entities_csv(by_document: Iterable[tuple[str, Sequence[Entity]]]) -> str:
    rows = (
        [
            document,
            entity["name"],
            entity["root"],
            entity["size"],
            "; ".join(f"{alias} ({count})" for alias, count in entity["aliases"].items()),
            " ".join(map(str, entity["mentions"])),
        ]
        for document, entities in by_document
        for entity in entities
    )
    return csv_text(["document", "name", "root", "size", "aliases", "mentions"], rows)


def written(document: Document, mention: int) -> str:
    """A mention's words as the text has them, on one line and without a closing "'s"."""
    start, end = document.mention_offsets[mention]
    words = " ".join(document.text[start:end].split())
    return words.removesuffix("'s").removesuffix("’s").rstrip() or words


def is_pronoun(text: str) -> bool:
    return plain_word(text) in lists.PRONOUNS and text != "US"


def _full_name(names: Counter[Name]) -> str:
    """The commonest full name that holds the commonest name: "Emma Woodhouse", and not "Miss Woodhouse"."""
    ranked = [name for name, _ in names.most_common()]

    def is_full(name: Name) -> bool:
        is_surname = name.title not in ("", *BEFORE_GIVEN_NAMES) and not is_given_name(name.words[0])
        # Capitals mark a heading, a signature or a playbill.
        return (len(name.words) > 1 or is_surname) and not name.written.split()[-1].isupper()

    holding = (name for name in ranked if is_full(name) and set(ranked[0].words) <= set(name.words))
    return next(holding, ranked[0]).written


def _description(document: Document, root: int, members: Sequence[int]) -> str:
    """For an entity with no name: its commonest noun phrase, or else its commonest pronoun."""
    if len(members) == 1:
        return written(document, root)
    texts = {member: document.mention_texts[member].lower() for member in members}
    phrases = [member for member in members if not is_pronoun(document.mention_texts[member])]
    if not phrases or is_narrator(document, members):
        phrases = list(members)
    counts = Counter(texts.values())
    # Among equally common phrases, take the first that is short enough to be a label.
    return written(document, max(phrases, key=lambda m: (counts[texts[m]], len(texts[m]) <= _SHORT_LABEL)))
