"""Which of a model's weights have sliders on Explore, and in what order."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.views.sliders import (
    CHIEF,
    Influence,
    Move,
    family_sliders,
    found_weights,
    ranked_weights,
    weight_sliders,
)
from corewalk.app.workspace import EditedModel
from corewalk.app.workspace.edited_model import FEW_WEIGHTS, families_in
from corewalk.display.words import counted, shorten
from corewalk.models import Resolution
from corewalk.models.model import STOP

if TYPE_CHECKING:
    from corewalk.app.controllers.explore import ExploreState


@dataclass
class Ranking:
    """What is kept from one drawing to the next. Each part comes with the key for which it was worked out."""

    influence: tuple[object, Influence | None] = (None, None)
    order: tuple[object, Sequence[str]] = (None, ())


@dataclass(frozen=True)
class SliderList:
    shown: ExploreSnapshot
    edited: EditedModel
    state: "ExploreState"
    kept: Ranking

    def data(self, resolution: Resolution | None) -> dict[str, Any]:
        shown = self.shown
        subject = shown.document, shown.mention, self.edited.base, shown.corrections
        if self.kept.influence[0] != subject or self.kept.influence[1] is None:
            self.kept.influence = subject, Influence.on(resolution, shown.mention) if resolution else None
        return self._families(resolution) if families_in(shown.model) else self._plain_list()

    def _plain_list(self) -> dict[str, Any]:
        """A small model's chief weights, or all of them."""
        shown, changes, weights = self.shown, self.edited.changes, self.shown.model.weights
        about = f"“{shorten(shown.document.mention_texts[shown.mention], 24)}”"
        search = self.state.search if self.state.all_weights and len(weights) > FEW_WEIGHTS else None
        if self.state.all_weights:
            names = self._ranked(lambda: found_weights(weights, search or ""), changes)[:FEW_WEIGHTS]
            caption = f"Sorted by importance for {about}" if names else "No weight has that in its name"
            label = f"Show only the chief {CHIEF}"
        else:
            names = self._ranked(lambda: weights, () if self.kept.influence[1] else changes)[:CHIEF]
            caption = f"The weights that matter most for {about}" if len(weights) > CHIEF else ""
            label = f"Show all {len(weights):,} weights"
            if hidden := len(set(changes) - set(names)):
                label += f" ({hidden:,} more moved)"
        more = {"label": label, "event": {"all_weights": not self.state.all_weights}}
        listing = {"sliders": self._rows(names), "search": search, "caption": caption}
        return listing | {"more": more if len(weights) > CHIEF else None}

    def _families(self, resolution: Resolution | None) -> dict[str, Any]:
        """A large model's families, of which one may be open. A search lists single weights instead."""
        shown, state, model, edited = self.shown, self.state, self.shown.model, self.edited
        chosen = (
            state.move[2:] if state.move and state.move[:2] == (shown.document.name, shown.mention) else ()
        )
        move = Move.of(resolution, shown.mention, chosen) if resolution else None

        def wanted() -> list[str]:
            if state.search.strip():
                return found_weights(model.weights, state.search)
            return [name for name, family in families_in(model).items() if family == state.family]

        names = self._ranked(wanted, edited.changes, move)
        rows, caption = self._rows(names[: state.listed], move), ""
        if state.search.strip():
            caption = f"{counted(len(names), 'weight')} found" if names else "No weight has that in its name"
        else:
            stop = self._rows([STOP] if STOP in model.weights else [])
            rows = family_sliders(model, edited.factors, move, state.family, rows) + stop
        left = len(names) - state.listed
        more = {"label": f"Show more ({left:,} left)", "event": {"listed": state.listed + FEW_WEIGHTS}}
        return {
            "sliders": rows,
            "search": state.search,
            "caption": caption,
            "move": move.menu(shown.document.mention_texts) if move else None,
            "more": more if left > 0 else None,
        }

    def _ranked(
        self, names: Callable[[], Collection[str]], changed: Collection[str], move: Move | None = None
    ) -> Sequence[str]:
        """The order is kept while weights move, or a slider would slip from under the pointer."""
        subject, influence = self.kept.influence
        key = subject, self.state.all_weights, self.state.search, self.state.family, self.state.move
        if self.kept.order[0] != key:
            self.kept.order = key, ranked_weights(names(), influence, changed, move)
        return self.kept.order[1]

    def _rows(self, names: Sequence[str], move: Move | None = None) -> list[dict[str, Any]]:
        model, texts = self.shown.model, self.shown.document.mention_texts
        return weight_sliders(model, self.edited.base, names, self.kept.influence[1], texts, move)
