"""The sentences that the command line, the page and the saved explanation share. They are plain text."""

import math
from collections.abc import Iterable, Mapping, Sequence

from corewalk.debugging.barriers import NAMES_RULE, barrier
from corewalk.debugging.changes import SIDES, ScoreChange, Side
from corewalk.debugging.comparison import Difference
from corewalk.debugging.explanation import Explanation, Link, telling_features
from corewalk.debugging.ranking import Error, ErrorReport
from corewalk.debugging.walks import Path
from corewalk.display.words import counted, shorten
from corewalk.english.analysis import analyse
from corewalk.features.candidates import gold_in_order
from corewalk.models import Resolution
from corewalk.models.entities import gold_name
from corewalk.text.document import Document


def one_line(text: str, limit: int) -> str:
    """Short, and without the control characters that a terminal would obey."""
    return shorten("".join(letter if letter.isprintable() else " " for letter in text[: limit + 1]), limit)


def named(document: Document, mention: int, limit: int = 30) -> str:
    return f"#{mention} “{one_line(document.mention_texts[mention], limit)}”"


def points(change: float) -> str:
    """A change of F1 in points of 100, with enough decimals for one error among thousands."""
    return f"{100 * change:+.{2 if abs(change) >= 0.01 else 3}f}".replace("-", "−")


def coarse_points(change: float) -> str:
    return f"{100 * change:+.2f}".replace("-", "−")


def number(value: float, sign: str = "") -> str:
    return f"{value:{sign}.4g}".replace("-", "−")


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def headline(report: ErrorReport) -> str:
    """The CoNLL F1 on held-out and on training documents; one score for a response, which has no split."""
    if not report.cases:
        return f"CoNLL F1 {100 * report.conll_f1:.2f}"
    return "CoNLL F1 " + " and ".join(
        f"{100 * own.conll_f1:.2f} on {counted(len(own.findings), 'document')} {SIDES[side]}"
        for side, own in report.by_side.items()
    )


def interval(change: ScoreChange) -> str:
    if change.interval is None:
        return "one document gives no interval"
    return f"95% interval {' to '.join(map(coarse_points, change.interval))}"


def gain(change: ScoreChange) -> str:
    return f"{coarse_points(change.gain)} ({interval(change)})"


def effects(difference: Difference) -> list[str]:
    """A sentence for each side: the change in F1, and in errors."""
    lines = []
    for side, change in difference.by_side.items():
        mended, new = difference.errors_on(side)
        lines.append(
            f"{SIDES[side].capitalize()}, {counted(change.documents, 'document')}: CoNLL F1 "
            f"{100 * change.before:.2f} → {100 * change.after:.2f}, {gain(change)}; "
            f"{counted(mended, 'error')} fixed, {new:,} new."
        )
    return lines


def root_effects(difference: Difference) -> str:
    roots = difference.to_json()["roots"]
    changed = f"It changes {counted(roots['changed'], 'root')}"
    if not difference.by_side:
        return f"{changed} in {counted(len(difference.before.findings), 'document')}."
    return f"{changed}: {roots['mended']:,} into their gold entity, and {roots['broken']:,} out of it."


def gains(by_side: Mapping[Side, ScoreChange]) -> str:
    return "CoNLL F1 " + ", ".join(
        f"{coarse_points(each.gain)} {SIDES[side]}" for side, each in by_side.items()
    )


def entity_name(error: Error, mention: int, limit: int = 30) -> str:
    return f"“{one_line(gold_name(error.document, mention), limit)}”"


def error_story(error: Error) -> str:
    """What went wrong, and at which link."""
    document, moved = error.document, counted(len(error.mentions), "mention")
    first = named(document, error.mentions[0])
    if error.kind == "spurious":
        return f"The response has {moved} that the key lacks, starting at {first}."
    entity = entity_name(error, error.mentions[0])
    if error.kind == "missing":
        return f"The response lacks {moved} of {entity}, starting at {first}."
    source, target = (named(document, end) for end in error.link)
    subject, others = f"{moved} of {entity} {'is' if len(error.mentions) == 1 else 'are'}", len(error.others)
    if error.kind == "split":
        fault, cause = f"split from its main group of {others:,}", f"because {source} did not join {target}"
        if error.confidence is not None and barrier(document, error.findings.graph, *error.link):
            cause = f"because {source} cannot join {target}: {NAMES_RULE}"
    else:
        fault, cause = (
            f"merged with {counted(others, 'mention')} of {entity_name(error, error.others[0])}",
            f"because {source} joined {target}",
        )
    # A response gives its clusters, but not the links that made them.
    return f"{subject} {fault}, {f'starting at {source}' if error.confidence is None else cause}."


def fate(error: Error, difference: Difference) -> str:
    """What becomes of one of the first system's errors under the second."""
    size, left = len(error.mentions), difference.successor(error)
    if error in difference.mended:
        other = (
            ""
            if left is None
            else f", but leaves a {left.kind} error of {counted(len(left.mentions), 'mention')}"
        )
        return f"It mends this error of {counted(size, 'mention')}{other}."
    if left is None or len(left.mentions) == size:
        return "It does not mend this error."
    way = "grows" if len(left.mentions) > size else "shrinks"
    return (
        f"It does not mend this error, which {way} from {counted(size, 'mention')} to {len(left.mentions):,}."
    )


def verdict(why: Explanation) -> str:
    """The root, the runner-up, and what the gold labels say."""
    document, labels, graph = why.document, why.document.label_numbers, why.resolution.walk.graph
    own = labels[why.mention]
    head = why.mention if own < 0 else gold_in_order(document, graph)[own][0]

    def judged(root: int) -> str:
        if root == why.mention:
            where = "was mentioned earlier" if head < root else "is named later"
            return "itself" if head == root else f"itself, though its entity {where}"
        if min(own, labels[root]) < 0:
            return named(document, root)
        return f"{named(document, root)}, in {'the same' if own == labels[root] else 'a different'} entity"

    first = f"The root of {named(document, why.mention)} is {judged(why.root)} (P = {why.probability:.3g})."
    second = "Its walk can stop nowhere else."
    if why.runner_up is not None:
        second = f"The runner-up is {judged(why.runner_up)} (P = {why.distribution[why.runner_up]:.3g})."
    if not why.distribution[head] and barrier(document, graph, why.mention, head):
        return f"{first} {second} It cannot reach {named(document, head)}: {NAMES_RULE}."
    if not why.links and graph == "names-first" and analyse(document).is_name[why.mention]:
        return f"{first} {second.removesuffix('.')}: {NAMES_RULE}."
    return f"{first} {second}"


def no_reward(resolution: Resolution, mention: int, root: int) -> str:
    """Why the log-reward is −∞, given a mention whose walk never stops at its gold cluster's root."""
    document = resolution.document
    cause = barrier(document, resolution.walk.graph, mention, root)
    if cause is None:
        cause = (
            "a correction leads its walk elsewhere"
            if resolution.corrections
            else "no chain of links leads there"
        )
    return (
        f"The log-reward is −∞ because of the cluster “{one_line(gold_name(document, root), 30)}”: "
        f"{named(document, mention)} cannot reach the root {named(document, root)}, since {cause}."
    )


def path_rows(paths: Iterable[Path], document: Document, longest: int = 100) -> list[tuple[str, str]]:
    """Each walk, with the words of the mention at which it stops, and its probability."""
    rows = []
    for path in paths:
        *passed, last = path.mentions
        steps = [*map(str, passed)] if len(passed) < longest else [*map(str, passed[: longest - 3]), "…"]
        end = f"{last} “{one_line(document.mention_texts[last], 16)}”"
        rows.append((" → ".join([*steps, end]), number(path.probability)))
    return rows


def leak_rows(why: Explanation) -> list[tuple[str, str]]:
    return [
        (
            f"{named(why.document, leak.source, 20)} → {named(why.document, leak.target, 20)}",
            number(leak.probability),
        )
        for leak in why.leaks[0]
    ]


def feature_table(why: Explanation, links: Sequence[Link]) -> tuple[list[str], list[list[str]]]:
    """A header, and for every feature of these edges its weight, values and contributions."""
    header, weights = ["Feature", "w"], why.resolution.model.weights
    rows = [[name, number(weights[name])] for name in telling_features(links)]
    for link in links:
        header += [f"f to {link.target}", "w·f"]
        for row in rows:
            row += [number(link.values.get(row[0], 0)), number(link.contributions.get(row[0], 0))]
    return header, rows


def softmax(why: Explanation, link: Link) -> str:
    """Eq. 6 with the numbers filled in; by logarithms where the exponentials would overflow."""
    walk, start = why.resolution.walk, f"q[{link.source},{link.target}] = "
    score, result = number(link.score), number(link.probability)
    if max(abs(link.log_total), link.score) > 600:
        return f"{start}exp({score} − log Z) = {result}, with log Z = {number(link.log_total)}"
    total, own = math.exp(link.log_total), slice(*walk.pairs.starts[link.source : link.source + 2])
    others = total * float(walk.moves[own][walk.pairs.targets[own] != link.target].sum())
    this, stop = number(math.exp(link.score)), number(math.exp(walk.stop))
    return (
        f"{start}exp({score}) / Z = {this} / ({this} + stop {stop} + other moves {number(others)}) = {result}"
    )
