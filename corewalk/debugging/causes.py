"""Errors grouped by their kind, and by the types of the two mentions at which they arose."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from corewalk.debugging.mending import Kind

if TYPE_CHECKING:
    from corewalk.debugging.ranking import Error

FAULTS: dict[Kind, str] = {
    "split": "it links too little",
    "merged": "it links too much",
    "missing": "it misses mentions",
    "spurious": "it finds mentions that the key lacks",
}


@dataclass(frozen=True, eq=False, repr=False)
class Cause:
    """Errors of one kind between the same types of mention. `target_type` is None if there is no link."""

    kind: Kind
    source_type: str
    target_type: str | None
    errors: tuple["Error", ...]

    @property
    def count(self) -> int:
        return len(self.errors)

    @property
    def cost(self) -> float:
        """The sum of the costs of this cause's errors."""
        return sum(error.cost for error in self.errors)

    @property
    def subject(self) -> str:
        """The types of mention that are involved, as in "pronouns to earlier names"."""
        if self.target_type is None:
            return f"{self.source_type}s"
        earlier = "earlier " if all(error.link[1] < error.link[0] for error in self.errors) else ""
        return f"{self.source_type}s to {earlier}{self.target_type}s"

    @property
    def sentence(self) -> str:
        return f"{FAULTS[self.kind]}: {self.subject}"

    def to_json(self) -> dict[str, Any]:
        return {"cause": self.sentence, "count": self.count, "cost": self.cost}

    def __repr__(self) -> str:
        return f"<Cause {self.sentence!r}: {self.count} errors, cost {self.cost:.5f}>"


def causes_of(errors: Iterable["Error"]) -> tuple[Cause, ...]:
    """Group the errors by cause, the costliest cause first. Each error has exactly one cause."""
    groups: dict[tuple[Kind, str, str | None], list[Error]] = defaultdict(list)
    for error in errors:
        source, target = error.types
        if error.kind in ("merged", "split"):
            groups[error.kind, source, target].append(error)
        else:
            groups[error.kind, error.findings.types[error.mentions[0]], None].append(error)
    causes = (Cause(*key, tuple(members)) for key, members in groups.items())
    return tuple(sorted(causes, key=lambda cause: -cause.cost))
