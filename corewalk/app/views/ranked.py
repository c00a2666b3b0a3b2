"""What the ranked view draws: a card for each error, near miss, changed root, switch or training cluster."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from corewalk.core.trace import Switch
from corewalk.debugging import wording
from corewalk.debugging.advice import Advice
from corewalk.debugging.causes import FAULTS, Cause
from corewalk.debugging.changes import SIDES
from corewalk.debugging.comparison import RootChange
from corewalk.debugging.learned_roots import FLAGS, LearnedRoot
from corewalk.debugging.mending import KINDS
from corewalk.debugging.ranking import Error, NearMiss
from corewalk.debugging.wording import entity_name, named, one_line
from corewalk.display.words import counted
from corewalk.models import Fit
from corewalk.models.entities import gold_name
from corewalk.regions.history import History
from corewalk.text.document import Document

PAGE = 40

# The keys say whether the root, and whether the runner-up, is in the mention's gold entity.
_NEAR_MISSES: dict[tuple[bool | None, bool | None], tuple[str, str]] = {
    (True, False): ("barely right", "good"),
    (False, True): ("barely wrong", "bad"),
    (False, False): ("both wrong", "neutral"),
    (True, True): ("both right", "neutral"),
}

_TONES = {"merged": "bad", "split": "rival"}

Item = TypeVar("Item")


class Card(NamedTuple):
    """`id` is plain JSON that a click sends back; `bar` runs from 0 to 1."""

    id: list[Any]
    title: str
    figure: str
    tag: str
    tone: str
    detail: str
    help: str
    bar: float = 0


def ranked_data(
    items: Sequence[Item], card: Callable[[Item], Card], shown: int, picked: object, empty: str
) -> dict[str, Any]:
    """The data of ranked.js, for the first `shown` items."""
    left = len(items) - shown
    more = f"Show {min(left, PAGE)} more of {left:,}" if left > 0 else ""
    return {
        "cards": [card(item)._asdict() for item in items[:shown]],
        "more": more,
        "picked": picked,
        "empty": empty,
    }


def error_id(error: Error) -> list[Any]:
    """The document, the mention to explain, and what tells this error from others at that mention."""
    return [error.document.name, error.link[0], error.kind, error.mentions[0]]


def error_card(error: Error, greatest_cost: float) -> Card:
    source, target = (one_line(text, 14) for text in error.texts)
    title = named(error.document, error.mentions[0])
    if error.kind == "merged":
        title = " with ".join(entity_name(error, side[0], 15) for side in (error.mentions, error.others))
    elif error.kind != "spurious":
        title = entity_name(error, error.mentions[0])
    sure = "" if error.confidence is None else f" The root's probability is {error.confidence:.2f}."
    return Card(
        error_id(error),
        title,
        wording.points(error.cost),
        f"{error.kind} {len(error.mentions):,}",
        _TONES.get(error.kind, "neutral"),
        f"{source} → {target} · {error.document.name}" if error.others else error.document.name,
        f"{wording.error_story(error)}{sure}\n{KINDS[error.kind]}",
        max(error.cost, 0) / greatest_cost if greatest_cost > 0 else 0,
    )


def cause_card(cause: Cause, greatest_cost: float) -> Card:
    source, target = (one_line(text, 16) for text in cause.errors[0].texts)
    return Card(
        [cause.kind, cause.source_type, cause.target_type],
        cause.subject.capitalize(),
        wording.coarse_points(cause.cost),
        FAULTS[cause.kind].removeprefix("it "),
        _TONES.get(cause.kind, "neutral"),
        f"{counted(cause.count, 'error')}, like “{source}” → “{target}”",
        f"{cause.sentence.capitalize()}. Click to list these errors.",
        max(cause.cost, 0) / greatest_cost if greatest_cost > 0 else 0,
    )


def advice_card(advice: Advice, greatest_gain: float) -> Card:
    side, change = advice.foremost
    return Card(
        [advice.weight],
        one_line(advice.weight, 60),
        wording.coarse_points(change.gain),
        SIDES[side],
        "good" if side == "held_out" else "neutral",
        f"{advice.now:.2f} → {advice.value:.2f}".replace("-", "−"),
        f"{wording.gains(advice.by_side)}. Click to plot it.",
        max(change.gain, 0) / greatest_gain if greatest_gain > 0 else 0,
    )


def near_miss_card(miss: NearMiss) -> Card:
    document = miss.findings.document
    root, rival = (_root_name(document, miss.mention, end) for end in (miss.root, miss.runner_up))
    tag, tone = _NEAR_MISSES.get((miss.is_right(miss.root), miss.is_right(miss.runner_up)), ("", "neutral"))
    return Card(
        [document.name, miss.mention],
        named(document, miss.mention),
        f"{miss.probability:.3f} : {miss.runner_up_probability:.3f}",
        tag,
        tone,
        f"{root} or {rival} · {document.name}",
        f"In {document.name}, the root is {root} and the runner-up is {rival}.",
    )


def _root_name(document: Document, mention: int, root: int) -> str:
    return "itself" if root == mention else named(document, root, 14)


def change_id(change: RootChange) -> list[Any]:
    return [change.findings.document.name, change.mention]


def root_change_card(change: RootChange) -> Card:
    document = change.findings.document
    before, after = (_root_name(document, change.mention, end) for end in (change.before, change.after))
    title = f"{named(document, change.mention, 14)}: {before} → {after}"
    tag, tone, meaning = {
        "mends": ("mended", "good", "Its root enters its gold entity."),
        "breaks": ("broken", "bad", "Its root leaves its gold entity."),
        "neither": ("moved", "neutral", "Its root neither enters nor leaves its gold entity."),
    }[change.effect]
    return Card(change_id(change), title, "", tag, tone, document.name, f"{title}\n{meaning}")


def follower_card(document: Document, mention: int, before: str, after: str) -> Card:
    first, last = document.mentions[mention]
    context = " ".join(document.tokens[max(first - 4, 0) : last + 5])
    title = f"{named(document, mention, 14)}: {one_line(before, 16)} → {one_line(after, 16)}"
    return Card([mention], title, "", "", "neutral", one_line(context, 80), f"{title}\nClick to select it.")


def switch_card(history: History, listed: tuple[int, Switch]) -> Card:
    place, switch = listed
    is_own = history.fit.is_own(switch)
    whose = "its own gold cluster" if is_own else "a rival cluster"
    return Card(
        [place],
        history.phrase(switch, 14),
        "",
        "own cluster" if is_own else "rival",
        "good" if is_own else "rival",
        history.fit.documents[switch.document].name,
        f"{history.phrase(switch, 60)}\nThe mention's best antecedent changes in {whose}.",
    )


def cluster_id(cluster: LearnedRoot, fit: Fit) -> list[Any]:
    return [fit.documents[cluster.document].name, cluster.members[0]]


def cluster_card(cluster: LearnedRoot, fit: Fit) -> Card:
    document, share = fit.documents[cluster.document], float(cluster.shares.max())
    detail = document.name
    help_lines = [f"“{gold_name(document, cluster.learned)}”: {counted(len(cluster.members), 'mention')}."]
    help_lines += [FLAGS[flag] for flag in cluster.flags]
    if cluster.cost:
        gain = wording.points(cluster.cost)
        detail = f"{gain} F1 · {detail}"
        help_lines.append(f"Fixing its costliest error gains {gain} F1.")
    return Card(
        cluster_id(cluster, fit),
        f"{named(document, cluster.learned, 22)} of {len(cluster.members):,}",
        f"ρ {share:.2f}",
        " · ".join(cluster.flags),
        "bad" if cluster.flags else "reward",
        detail,
        "\n".join(help_lines),
        share,
    )
