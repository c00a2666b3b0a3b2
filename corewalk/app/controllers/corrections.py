"""Correcting the selected mention or its entity, which Explore and Entities share."""

from collections import Counter
from collections.abc import Callable, Sequence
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
from corewalk.models.corrections import Correction, count_moved, without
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
        near = map(resolution.entity_of, resolution.roots[max(mention - _NEAR, 0) : mention + _NEAR])
        labels = {
            each["root"]: f"{shorten(each['name'], 40)} ({each['size']:,})"
            for each in (*resolution.entities[:_LARGEST], *near)
            if each is not entity
        }
        uses = Counter(labels.values())
        others = {root: f"{label} ★{root}" if uses[label] > 1 else label for root, label in labels.items()}
        aliases = list(entity["aliases"])
        return cls(entity, others, aliases if len(aliases) > 1 else [])


def handle(event: CorrectionEvent, tab: Tab, snapshot: Callable[[], ExploreSnapshot]) -> None:
    """Apply the event, and say how many mentions moved. `snapshot` returns what the page currently shows."""
    workspace, document = tab.workspace, tab.workspace.require(event.document)
    before, made = _resolution(document, snapshot), workspace.state.corrections.get(document.name, ())
    match event:
        case Correct(_, correction):
            # Repeating an older correction is a new step, which can be taken back alone.
            listed = [*made[:-1], *_with_added(made[-1:], [correction])]
            workspace.set_corrections(document, listed, "a correction")
            done = correction.description
        case TakeBack(_, correction):
            if before is None or correction not in made:
                raise changed_since("that correction")
            kept = without(before, correction)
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
    after = _resolution(document, snapshot)
    if before is not None and after is not None:
        moved = count_moved(before.roots, after.roots)
        done += f". {counted(moved, 'mention') if moved else 'No mention'} moved to another root"
    tab.tell(done)


def _with_added(made: Sequence[Correction], added: Sequence[Correction]) -> list[Correction]:
    """A correction that is added again moves to the end, so that it is not listed twice."""
    repeated = {(each.description, each.groups) for each in added}
    return [*(each for each in made if (each.description, each.groups) not in repeated), *added]


def _resolution(document: Document, snapshot: Callable[[], ExploreSnapshot]) -> Resolution | None:
    """None if another document is shown, or if the model cannot resolve this document."""
    try:
        shown = snapshot()
        return shown.resolution if shown.document is document else None
    except CorewalkError:
        return None
