"""A person's corrections. They replace rows of Q, so they hold whatever the weights.

A correction records what the person asked for, and the groups of mentions that it ties together. `ties.py`
derives the rows from those groups. The groups depend on the earlier corrections, so they are worked out again
when an earlier correction is taken back.
"""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import TYPE_CHECKING

from msgspec.structs import replace

from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.core.walk.roots import root_of
from corewalk.core.walk.transitions import Walk
from corewalk.display.words import counted, shorten
from corewalk.english.analysis import analyse
from corewalk.english.captions import written
from corewalk.formats.stored.schemas import Correction, CorrectionKind
from corewalk.models.options import Decoder
from corewalk.models.quotations import following_the_speaker, quotation_at
from corewalk.models.ties import Ties
from corewalk.text.document import Document

if TYPE_CHECKING:
    from corewalk.models.model import Model
    from corewalk.models.resolution import Resolution


Groups = tuple[tuple[int, ...], ...]

_LETTERS = 40
# For each kind: how many mentions the person names, and how many groups the correction may have.
_SHAPES = {"root": (1, {1, 2}), "link": (2, {1}), "merge": (2, {1}), "split": (1, {2}), "speaker": (1, {1})}


def root(resolution: "Resolution", mention: int) -> Correction:
    return _made(resolution, f"Make {_mention(resolution, mention)} a root", "root", mention)


def link(resolution: "Resolution", mention: int, other: int) -> Correction:
    words = f"Link {_mention(resolution, mention)} to {_entity(resolution, other)}"
    return _made(resolution, words, "link", mention, other)


def merge(resolution: "Resolution", mention: int, other: int) -> Correction:
    words = f"Merge {_entity(resolution, mention)} and {_entity(resolution, other)}"
    return _made(resolution, words, "merge", mention, other)


def speaker(resolution: "Resolution", quotation: int, mention: int) -> Correction:
    """The quotation's "I" and the "he" or "she" of its tag are linked to the speaker."""
    document, before, walks = resolution.document, resolution.corrections, resolution.quotation_walks
    spans = walks.analysis.quotation_spans
    if not isinstance(quotation, Integral) or not 0 <= quotation < len(spans):
        known = f"0 to {len(spans) - 1}" if spans else "none"
        raise CorewalkError(
            f"{document.name}: there is no quotation {quotation!r}; its quotations are {known}"
        )
    quoted = shorten(" ".join(document.text[slice(*walks.offsets(quotation))].split()), _LETTERS)
    token = spans[quotation][0]
    groups = _speaker_groups(resolution.model, document, resolution.decode, before, token, mention)
    words = f"Give {quoted} to {_entity(resolution, mention)}"
    return Correction(words, groups, "speaker", (mention,), len(before), token)


def _speaker_groups(
    model: "Model",
    document: Document,
    decode: Decoder,
    before: Sequence[Correction],
    token: int,
    mention: int,
) -> Groups:
    analysis, ties = analyse(document), model.ties(document, before)
    own = following_the_speaker(analysis, quotation_at(analysis, token), before)
    for each in own:
        ties = ties.without_link(each)
    other = ties.anchor(root_of(model.walk(document, ties.rows()), mention, decode))
    return ((other, *(each for each in own if each != other)),)


def split(resolution: "Resolution", mention: int, alias: str) -> Correction:
    """The entity's names that are written as `alias` become one entity, and its other names another.

    The rows of both sides are fixed. Otherwise a walk from one side could still pass through the other.
    """
    entity, names = resolution.entity_of(mention), analyse(resolution.document).naming.names
    if alias not in entity["aliases"]:
        raise unknown_name(f"name of {entity['name']}", alias, entity["aliases"])
    ties = Ties.of(resolution.corrections, resolution.pairs.ranks)
    aliases = {member: name.written for member in entity["mentions"] if (name := names[member])}
    held = (member for member in entity["mentions"] if member in resolution.walk.fixed)
    anchors = {ties.anchor(member) for member in (entity["root"], *held)}
    leaving = tuple(member for member in aliases if aliases[member] == alias)
    staying = (*(member for member in aliases if aliases[member] != alias), *sorted(anchors - {*aliases}))
    if not staying:
        raise CorewalkError(
            f"“{alias}” is this entity's only name, so nothing would be left; make one mention a root instead"
        )
    words = f"Split “{shorten(alias, _LETTERS)}” from {_entity(resolution, mention)}"
    return Correction(words, (leaving, staying), "split", (mention,), len(resolution.corrections))


def _made(resolution: "Resolution", words: str, kind: CorrectionKind, *mentions: int) -> Correction:
    before = resolution.corrections
    groups = _groups(
        resolution.model, resolution.document, resolution.decode, before, kind, mentions, resolution.walk
    )
    return Correction(words, groups, kind, mentions, len(before))


def _groups(
    model: "Model",
    document: Document,
    decode: Decoder,
    before: Sequence[Correction],
    kind: CorrectionKind,
    mentions: Sequence[int],
    walk: Walk | None = None,
) -> Groups:
    """The groups of a root, a link or a merge. It finds only the roots that it needs, so a novel is quick.

    `walk` is used if it has the right rows already.
    """
    ties, mention = model.ties(document, before), mentions[0]
    if kind == "root":
        return tuple(filter(None, [(mention,), ties.holding_back(mention)]))
    if kind == "link":
        ties = ties.without_link(mention)
    rows = ties.rows()
    if walk is None or walk.fixed != rows:
        walk = model.walk(document, rows)
    other = ties.anchor(root_of(walk, mentions[1], decode))
    own = mention if kind == "link" else ties.anchor(root_of(walk, mention, decode))
    return (tuple(sorted({own, other})),)


def without(resolution: "Resolution", correction: Correction) -> tuple[Correction, ...]:
    """The corrections that the resolution would have had without this one."""
    others = [each for each in resolution.corrections if each != correction]
    return made_again(
        resolution.model, resolution.document, resolution.decode, others, resolution.corrections
    )


def made_again(
    model: "Model",
    document: Document,
    decode: Decoder,
    corrections: Sequence[Correction],
    earlier: Sequence[Correction] | None = None,
) -> tuple[Correction, ...]:
    """Make each correction again if the corrections before it have changed. A split may then drop out.

    `earlier` is the whole list from before one was taken back. With it, a correction is made again only if
    taking that one back matters to it, and not merely because the weights or the graph have changed.
    """

    def outcome(correction: Correction, before: Sequence[Correction]) -> Groups | None:
        if correction.kind in ("root", "link", "merge"):
            return _groups(model, document, decode, before, correction.kind, correction.mentions)
        if correction.quotation is not None:
            return _speaker_groups(
                model, document, decode, before, correction.quotation, *correction.mentions
            )
        again = _split_again(model.resolve(document, decode, before), correction)
        return None if again is None else again.groups

    kept: list[Correction] = []
    is_disturbed = False
    for correction in corrections:
        is_disturbed |= correction.kind is not None and correction.after != len(kept)
        if is_disturbed and correction.kind is not None:
            groups = outcome(correction, kept)
            is_unaffected = groups == correction.groups or (
                earlier is not None and groups == outcome(correction, earlier[: correction.after])
            )
            if is_unaffected:
                correction = replace(correction, after=len(kept))
            elif groups is None:
                continue
            else:
                correction = _again(model.resolve(document, decode, kept), correction)
        kept.append(correction)
    return tuple(kept)


def _again(resolution: "Resolution", correction: Correction) -> Correction:
    if correction.kind == "split":
        return _split_again(resolution, correction) or correction
    if (token := correction.quotation) is not None:
        number = quotation_at(analyse(resolution.document), token)
        return speaker(resolution, number, *correction.mentions) if number >= 0 else correction
    if correction.kind == "root":
        return root(resolution, *correction.mentions)
    return (link if correction.kind == "link" else merge)(resolution, *correction.mentions)


def _split_again(resolution: "Resolution", correction: Correction) -> Correction | None:
    """Split the same name off the entity that has it now. Gives None if nothing would be left."""
    (mention,), leaving = correction.mentions, correction.groups[0][0]
    if (name := analyse(resolution.document).naming.names[leaving]) is None:
        return None
    if name.written not in resolution.entity_of(mention)["aliases"]:
        mention = leaving
    try:
        return split(resolution, mention, name.written)
    except CorewalkError:
        return None


def in_place(corrections: Iterable[Correction]) -> tuple[Correction, ...]:
    """Set each correction's `after` to its place in this list, so that none will be made again."""
    return tuple(replace(each, after=place) if each.kind else each for place, each in enumerate(corrections))


def replaced(corrections: Sequence[Correction]) -> set[int]:
    """The places of the corrections that a later one for the same mention or quotation has replaced."""
    own = {
        place: ("mention", each.mentions[0]) if each.quotation is None else ("quotation", each.quotation)
        for place, each in enumerate(corrections)
        if each.kind in ("link", "root", "speaker")
    }
    latest = {subject: place for place, subject in own.items()}
    return own.keys() - latest.values()


def check_mentions(corrections: Iterable[Correction], document: Document) -> None:
    """Refuse corrections that are not for this document."""
    for correction in corrections:
        if not isinstance(correction, Correction):
            raise CorewalkError(
                f"{correction!r} is no correction; pass items of a resolution's `corrections`"
            )
        which = f"{document.name}: the correction {correction.description!r}"
        named = (mention for group in (*correction.groups, correction.mentions) for mention in group)
        if not all(0 <= mention < len(document.mentions) for mention in named):
            raise CorewalkError(f"{which} names a mention that the document lacks; make it again")
        if (correction.kind == "speaker") != (correction.quotation is not None) or (
            correction.quotation or 0
        ) >= max(len(document.tokens), 1):
            raise CorewalkError(f"{which} does not fit the document's quotations; make it again")
        if correction.kind is not None:
            mentions, groups = _SHAPES.get(correction.kind, (None, set()))
            fits = len(correction.mentions) == mentions and len(correction.groups) in groups
            if not fits or not all(correction.groups):
                raise CorewalkError(f"{which} does not fit its kind, {correction.kind!r}; make it again")


def count_moved(before: Sequence[int], after: Sequence[int]) -> int:
    """How many mentions have another root."""
    return sum(old != new for old, new in zip(before, after, strict=True))


def moved_words(before: Sequence[int], after: Sequence[int]) -> str:
    moved = count_moved(before, after)
    return f"{counted(moved, 'mention') if moved else 'No mention'} moved to another root"


def _mention(resolution: "Resolution", mention: int) -> str:
    return f"“{shorten(written(resolution.document, mention), _LETTERS)}”"


def _entity(resolution: "Resolution", mention: int) -> str:
    return f"“{shorten(resolution.name_of(mention), _LETTERS)}”"
