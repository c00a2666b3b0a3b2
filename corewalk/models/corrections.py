"""A person's corrections. Each replaces rows of Q, so it holds whatever the weights.

Every kind comes down to groups of mentions. In each group, the earliest in the graph's order stops for
certain, and the others move to it for certain. All walks that pass through them follow.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from corewalk.core.arrays import IntArray
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.display.words import shorten
from corewalk.formats.stored.schemas import Correction
from corewalk.models.entities import written
from corewalk.text.bearers import naming
from corewalk.text.document import Document

if TYPE_CHECKING:
    from corewalk.models.resolution import Resolution

__all__ = ["Correction"]

_LETTERS = 40


def fixed_rows(corrections: Iterable[Correction], ranks: IntArray) -> dict[int, int]:
    """The rows of Q to replace, as `Walk.fixed` has them. A later correction overrules an earlier one."""
    rows: dict[int, int] = {}
    for correction in corrections:
        for group in correction.groups:
            rows |= dict.fromkeys(group, min(group, key=lambda mention: ranks[mention], default=0))
    return rows


def root(resolution: "Resolution", mention: int) -> Correction:
    return Correction(f"Make {_mention(resolution, mention)} a root", ((mention,),))


def link(resolution: "Resolution", mention: int, other: int) -> Correction:
    """Of the mention and the other's root, the later moves to the earlier."""
    words = f"Link {_mention(resolution, mention)} to {_entity(resolution, other)}"
    return Correction(words, (tuple(sorted({mention, resolution.roots[other]})),))


def merge(resolution: "Resolution", mention: int, other: int) -> Correction:
    words = f"Merge {_entity(resolution, mention)} and {_entity(resolution, other)}"
    return Correction(words, (tuple(sorted({resolution.roots[mention], resolution.roots[other]})),))


def split(resolution: "Resolution", mention: int, alias: str) -> Correction:
    """The entity's names that are written as `alias` become one entity, and its other names another.

    Both sides are fixed, or the others could still walk through this name, or it through them.
    """
    entity, names = resolution.entity_of(mention), naming(resolution.document).names
    if alias not in entity["aliases"]:
        raise unknown_name(f"name of {entity['name']}", alias, entity["aliases"])
    aliases = {member: name.written for member in entity["mentions"] if (name := names[member])}
    leaving = tuple(member for member in aliases if aliases[member] == alias)
    staying = tuple(sorted({*aliases, entity["root"]}.difference(leaving)))
    if not staying:
        raise CorewalkError(
            f"“{alias}” is this entity's only name, so nothing would be left; make one mention a root instead"
        )
    return Correction(
        f"Split “{shorten(alias, _LETTERS)}” from {_entity(resolution, mention)}", (leaving, staying)
    )


def renumbered(corrections: Iterable[Correction], number: Mapping[int, int]) -> tuple[Correction, ...]:
    """After an edit. A correction loses a mention that was removed, and goes if that leaves too few."""
    kept = []
    for correction in corrections:
        groups = tuple(tuple(number[m] for m in group if m in number) for group in correction.groups)
        if all(len(now) >= min(len(then), 2) for now, then in zip(groups, correction.groups, strict=True)):
            kept.append(replace(correction, groups=groups))
    return tuple(kept)


def renumbering(old: Document, new: Document) -> dict[int, int]:
    """Each mention's number after an edit, which changes either words or one mention."""
    if len(old.mentions) == len(new.mentions):
        return {mention: mention for mention in range(len(old.mentions))}
    if len(old.tokens) != len(new.tokens):
        # In a pair-feature document, a mention goes together with its word.
        pairs = zip(old.tokens, new.tokens, strict=False)
        gone = next((place for place, (one, other) in enumerate(pairs) if one != other), len(new.tokens))
        return {
            mention: mention - (mention > gone) for mention in range(len(old.mentions)) if mention != gone
        }
    numbers = {span: mention for mention, span in enumerate(new.mentions)}
    return {mention: numbers[span] for mention, span in enumerate(old.mentions) if span in numbers}


def check_mentions(corrections: Iterable[Correction], document: Document) -> None:
    """Refuse corrections that are not for this document."""
    for correction in corrections:
        if not isinstance(correction, Correction):
            raise CorewalkError(
                f"{correction!r} is no correction; give those of a resolution's `corrections`"
            )
        if not all(0 <= mention < len(document.mentions) for group in correction.groups for mention in group):
            raise CorewalkError(
                f"{document.name}: the correction {correction.description!r} names a mention that the "
                "document lacks; make it again"
            )


def count_moved(before: Sequence[int], after: Sequence[int]) -> int:
    """How many mentions have another root."""
    return sum(old != new for old, new in zip(before, after, strict=True))


def _mention(resolution: "Resolution", mention: int) -> str:
    return f"“{shorten(written(resolution.document, mention), _LETTERS)}”"


def _entity(resolution: "Resolution", mention: int) -> str:
    return f"“{shorten(resolution.entity_of(mention)['name'], _LETTERS)}”"
