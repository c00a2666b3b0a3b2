"""A view of Explore, apart from any workspace: what a lesson opens there, and what an exercise keeps."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from corewalk.core.exceptions import CorewalkError
from corewalk.models import Model
from corewalk.models.options import Decoder, choose
from corewalk.models.resolution import require_mention
from corewalk.models.storage import model_from_json
from corewalk.text.document import Document
from corewalk.workspace.exploring import EDGES, PICTURES
from corewalk.workspace.state import Tuned, signature_of
from corewalk.workspace.stored_values import check, listed, restore_document, store_document
from corewalk.workspace.workspace import Workspace

# Explore's switches, which `workspace.view` holds as "explore.NAME". The first option is the default.
SWITCHES = {"picture": PICTURES, "clusters": ("predicted", "gold"), "edges": tuple(EDGES)}


def store_for_students(document: Document) -> dict[str, Any]:
    """Without the path on the lecturer's machine, which its source and its warnings name."""
    return store_document(replace(document, source="", warnings=()))


@dataclass(frozen=True)
class ExploreView:
    """`pins` are the rewarded roots that are not their gold clusters' first mentions."""

    page: ClassVar[str] = "explore"

    document: Document
    model: Model
    mention: int
    picture: str = "Document"
    clusters: str = "predicted"
    edges: str = "strongest"
    decode: Decoder = "roots"
    pins: tuple[int, ...] = ()

    @classmethod
    def of(cls, workspace: Workspace) -> "ExploreView":
        document, mention = workspace.document, workspace.mention
        if document is None or mention is None:
            raise CorewalkError("there is nothing to save yet; select a document that has mentions")
        shown = {name: workspace.view.get(f"explore.{name}") for name in SWITCHES}
        switches: dict[str, Any] = {
            name: shown[name] if shown[name] in options else options[0] for name, options in SWITCHES.items()
        }
        firsts = {members[0] for members in document.gold_groups}
        pins = tuple(sorted(set(workspace.gold_roots(document)) - firsts))
        return cls(document, workspace.model, mention, decode=workspace.state.decode, pins=pins, **switches)

    def open_in(self, workspace: Workspace, name: str) -> None:
        """Make this what Explore shows, with the model under this name. One undo takes it all back."""
        before = workspace.state
        (document,) = workspace.add_documents([self.document])
        pins = {**before.pins, document.name: self.pins}
        state = replace(
            workspace.state.using(Tuned(workspace.unused_model_name(name), self.model)),
            decode=self.decode,
            pins={each: pinned for each, pinned in pins.items() if pinned},
        )
        if workspace.state is not before:
            workspace.undo()
        workspace.apply(f"opening {name}", state)
        workspace.select(document.name, self.mention)
        workspace.view.update({f"explore.{switch}": getattr(self, switch) for switch in SWITCHES})

    def to_json(self) -> dict[str, Any]:
        """The model goes in whole, even one that ships, so that the numbers outlast a release."""
        return {
            **{name: getattr(self, name) for name in ("mention", *SWITCHES, "decode", "pins")},
            "model": self.model.to_json(),
            "document": store_for_students(self.document),
        }

    @classmethod
    def from_json(cls, data: Any) -> "ExploreView":
        document, pins = restore_document(data["document"]), listed(data["pins"], int)
        for name, options in SWITCHES.items():
            check(data[name] in options, f"{name} must be one of {', '.join(options)}")
        check(all(pin >= 0 and document.label_numbers[pin] >= 0 for pin in pins), "a pin is amiss")
        model = model_from_json(data["model"])
        check(signature_of(model) == signature_of(document), "the model is not for this document")
        return cls(
            document,
            model,
            require_mention(document, data["mention"]),
            decode=choose("decode", data["decode"]),
            pins=pins,
            **{name: data[name] for name in SWITCHES},
        )
