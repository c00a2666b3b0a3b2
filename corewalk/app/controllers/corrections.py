"""Correcting the selected mention or its entity, which Explore and Entities share."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from corewalk.app.controllers.events import Event
from corewalk.app.controllers.tab import Tab
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.workspace.workspace import changed_since
from corewalk.core.exceptions import CorewalkError
from corewalk.display.words import counted, shorten
from corewalk.models import Resolution
from corewalk.models.correction_edits import by_span
from corewalk.models.correction_files import parse_corrections
from corewalk.models.corrections import Correction, moved_words, without
from corewalk.models.entities import Entity
from corewalk.text.document import Document

# A menu offers the largest entities, and all that are mentioned near the selected mention.
_LARGEST, _NEAR = 150, 40


class CorrectionEvent(Event, frozen=True):
    """A correction event carries the document as it was shown."""

    document: Document


class Correct(CorrectionEvent, frozen=True):
    correction: Correction


class TakeBack(CorrectionEvent, frozen=True):
    correction: Correction


class LoadCorrections(CorrectionEvent, frozen=True):
    name: str
    content: bytes


@dataclass(frozen=True)
class Menus:
    """The menus' options: a label for each other entity, by its root, and the aliases that can split off."""

    entity: Entity
    others: dict[int, str]
    aliases: list[str]

    @classmethod
    def of(cls, resolution: Resolution, mention: int) -> "Menus":
        entity = resolution.entity_of(mention)
        others = _labels(each for each in _offered(resolution, mention) if each is not entity)
        aliases = list(entity["aliases"])
        return cls(entity, others, aliases if len(aliases) > 1 else [])

    @staticmethod
    def speakers(resolution: Resolution, mention: int) -> dict[int, str]:
        """The options for who speaks near this mention. The people come first."""
        return _labels(sorted(_offered(resolution, mention), key=lambda each: each["kind"] != "person"))


def _offered(resolution: Resolution, mention: int) -> list[Entity]:
    near = map(resolution.entity_of, resolution.roots[max(mention - _NEAR, 0) : mention + _NEAR])
    return [*resolution.largest_entities(_LARGEST), *near]


def _labels(entities: Iterable[Entity]) -> dict[int, str]:
    labels = {each["root"]: f"{shorten(each['name'], 40)} ({each['size']:,})" for each in entities}
    uses = Counter(labels.values())
    return {root: f"{label} ★{root}" if uses[label] > 1 else label for root, label in labels.items()}


def handle(event: CorrectionEvent, tab: Tab, snapshot: Callable[[], ExploreSnapshot]) -> None:
    """Apply the event, and say how many mentions moved. `snapshot` returns what the page currently shows."""
    workspace, document = tab.workspace, tab.workspace.require(event.document)
    before, made = _shown(document, snapshot), workspace.state.corrections.get(document.name, ())
    match event:
        case Correct(_, correction):
            # Repeating an older correction is a new step, which can be taken back alone.
            listed = [*made[:-1], *_with_added(made[-1:], [correction])]
            workspace.set_corrections(document, listed, "a correction")
            done = correction.description
        case TakeBack(_, correction):
            if before is None or correction not in made:
                raise changed_since("that correction")
            kept = without(before.on_show, correction)
            workspace.set_corrections(document, kept, "taking back a correction")
            done = f"Took back: {correction.description}"
            if dropped := len(made) - 1 - len(kept):
                done += f". {counted(dropped, 'later split')} went too, as nothing was left to split"
        case LoadCorrections(_, name, content):
            grown, read = parse_corrections(content, name, [document]).get(document.name, (document, ()))
            done = f"Read {counted(len(read), 'correction')} from {name}"
            if grown is document:
                workspace.set_corrections(document, _with_added(made, read), f"the corrections of {name}")
            else:
                number = by_span(document, grown)
                state = workspace.state.with_version(document, grown, number, tab.edited.base)[0]
                listed = _with_added(state.corrections.get(grown.name, ()), read)
                workspace.apply(f"the corrections of {name}", state.with_corrections(grown, listed))
                tab.select(grown.name, number.get(tab.mention or 0))
                done += f", which added {counted(len(grown.mentions) - len(document.mentions), 'mention')}"
    after = _shown(document, snapshot)
    if before is not None and after is not None and not before.is_draft:
        if after.is_draft:
            tab.count_moves_later(after, before.resolution.roots)
        else:
            done += f". {moved_words(before.resolution.roots, after.resolution.roots)}"
    tab.tell(done)


def _with_added(made: Sequence[Correction], added: Sequence[Correction]) -> list[Correction]:
    """A correction that is added again moves to the end, so that it is not listed twice."""
    repeated = {(each.description, each.groups, each.quotation) for each in added}
    return [
        *(each for each in made if (each.description, each.groups, each.quotation) not in repeated),
        *added,
    ]


def _shown(document: Document, snapshot: Callable[[], ExploreSnapshot]) -> ExploreSnapshot | None:
    """None if another document is shown, or if the model cannot resolve this document."""
    try:
        shown = snapshot()
        return shown if shown.document is document and shown.on_show else None
    except CorewalkError:
        return None
