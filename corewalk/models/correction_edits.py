"""Keeping corrections valid when their document is edited. An edit can renumber mentions or remove one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from corewalk.core.exceptions import CorewalkError
from corewalk.models.corrections import Correction
from corewalk.models.model import Model
from corewalk.models.options import Decoder
from corewalk.text.document import Document


def renumbering(old: Document, new: Document) -> dict[int, int]:
    """Each mention's number after an edit, which changes either words or one mention."""
    if len(old.mentions) == len(new.mentions):
        return {mention: mention for mention in range(len(old.mentions))}
    if len(old.tokens) != len(new.tokens):
        # In a pair-feature document, removing a mention also removes its word.
        pairs = zip(old.tokens, new.tokens, strict=False)
        gone = next((place for place, (one, other) in enumerate(pairs) if one != other), len(new.tokens))
        return {
            mention: mention - (mention > gone) for mention in range(len(old.mentions)) if mention != gone
        }
    return by_span(old, new)


def by_span(old: Document, new: Document) -> dict[int, int]:
    """The new number of each mention that both versions of one text have."""
    numbers = {span: mention for mention, span in enumerate(new.mentions)}
    return {mention: numbers[span] for mention, span in enumerate(old.mentions) if span in numbers}


def named_mentions(corrections: Sequence[Correction]) -> set[int]:
    return {mention for each in corrections for group in (*each.groups, each.mentions) for mention in group}


def carried_over(
    corrections: Sequence[Correction],
    number: Mapping[int, int],
    model: Model,
    old: Document,
    new: Document,
    decode: Decoder,
) -> tuple[list[Correction], list[Correction]]:
    """Returns the corrections that remain, with their mentions' new numbers, and the corrections that go.

    Where a removed mention stood for its entity, another mention of that entity takes its place.
    """
    named = named_mentions(corrections)
    heirs = {gone: _heir(gone, corrections, model, old, decode) for gone in named - number.keys()}
    with_heirs = {**number, **{gone: number[heir] for gone, heir in heirs.items() if heir is not None}}
    moved = [_renumbered(each, number, with_heirs) for each in corrections]
    lost = [each for each, now in zip(corrections, moved, strict=True) if now is None]
    return [_on_new_tokens(each, old, new) for each in moved if each is not None], lost


def _on_new_tokens(correction: Correction, old: Document, new: Document) -> Correction:
    """An edit that turns one word into several shifts the quotations after it."""
    token = correction.quotation
    if token is None or old.tokens[: token + 1] == new.tokens[: token + 1]:
        return correction
    return replace(correction, quotation=token + len(new.tokens) - len(old.tokens))


def _renumbered(
    correction: Correction, number: Mapping[int, int], with_heirs: Mapping[int, int]
) -> Correction | None:
    if correction.kind in ("root", "link") and correction.mentions[0] not in number:
        return None
    if correction.kind == "speaker":
        speaker, *own = correction.groups[0]
        if (heir := with_heirs.get(speaker)) is None:
            return None
        group = tuple(dict.fromkeys([heir, *(number[each] for each in own if each in number)]))
        return replace(correction, groups=(group,), mentions=(with_heirs.get(correction.mentions[0], heir),))
    groups = []
    for group in correction.groups:
        # A side of a split needs no heir, as it lists all of its names.
        known = number if len(correction.groups) > 1 or len(group) == 1 else with_heirs
        groups.append(tuple(dict.fromkeys(known[mention] for mention in group if mention in known)))
    if correction.kind == "root":
        groups = list(filter(None, groups))
    elif not all(groups) or (len(groups) == 1 and len(groups[0]) < min(len(correction.groups[0]), 2)):
        return None
    mentions = tuple(with_heirs.get(mention, groups[0][0]) for mention in correction.mentions)
    return replace(correction, groups=tuple(groups), mentions=mentions)


def _heir(
    gone: int, corrections: Sequence[Correction], model: Model, document: Document, decode: Decoder
) -> int | None:
    """The mention that stands in for a removed one, or None if its entity has no other.

    It is the mention that the removed one was linked to. Failing that, it is another of the same entity, and
    preferably one that the model puts there without any correction.
    """
    with suppress(CorewalkError):
        ties = model.ties(document, corrections)
        if ties.anchor(gone) != gone:
            return ties.anchor(gone)
        own_roots = model.resolve(document, decode).roots
        others = set(model.resolve(document, decode, corrections).entity_of(gone)["mentions"]) - {gone}
        return min(
            others,
            key=lambda m: (own_roots[m] != own_roots[gone], ties.anchor(m) != m, ties.ranks[m]),
            default=None,
        )
    # The model refuses this document, so only the corrections tell what belongs with the mention.
    groups = (group for each in corrections for group in each.groups if gone in group)
    return next((mention for group in groups for mention in group if mention != gone), None)
