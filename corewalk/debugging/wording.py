"""The sentences that the command line, the page and the saved explanation share. They are plain text."""

import math

from corewalk.debugging.explanation import Explanation, Link
from corewalk.debugging.ranking import Error, ErrorReport
from corewalk.text.document import Document


def one_line(text: str, limit: int) -> str:
    """Short, and without the control characters that a terminal would obey."""
    text = "".join(letter if letter.isprintable() else " " for letter in text[: limit + 1])
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def named(document: Document, mention: int, limit: int = 30) -> str:
    return f"{mention} “{one_line(document.mention_texts[mention], limit)}”"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def points(change: float) -> str:
    """A change of F1 in points of 100, with enough decimals for one error among thousands."""
    return f"{100 * change:+.{2 if abs(change) >= 0.01 else 3}f}".replace("-", "−")


def number(value: float, sign: str = "") -> str:
    return f"{value:{sign}.4g}".replace("-", "−")


def flattered(report: ErrorReport) -> str:
    """The mark that a score must carry where the model has seen the answers; else nothing."""
    seen, scored = len(report.trained_on), sum(each.document.has_gold for each in report.findings)
    if not seen:
        return ""
    which = (
        "this document"
        if scored == 1
        else "these documents"
        if seen == scored
        else f"{seen} of these documents"
    )
    return f"The model was trained on {which}."


def entity_name(error: Error, mentions: tuple[int, ...]) -> str:
    """A group of mentions goes by its first name, or else by its first noun phrase."""
    types = error.findings.types
    best = min(mentions, key=lambda mention: ("name", "noun phrase", "pronoun").index(types[mention]))
    return f"“{one_line(error.document.mention_texts[best], 30)}”"


def error_story(error: Error) -> str:
    """What went wrong, in two sentences."""
    document, (source, target) = error.document, error.link
    moved = counted(len(error.mentions), "mention")
    if error.kind == "spurious":
        return (
            f"The response has {moved} that the key does not, from {named(document, error.mentions[0])} on."
        )
    entity = entity_name(error, tuple(document.gold_groups[document.label_numbers[error.mentions[0]]]))
    if error.kind == "missing":
        return f"The response lacks {moved} of {entity}, from {named(document, error.mentions[0])} on."
    verb, link = (
        "is" if len(error.mentions) == 1 else "are",
        (named(document, source), named(document, target)),
    )
    if error.kind == "split":
        return (
            f"{moved} of {entity} {verb} apart from the main {len(error.others):,}. "
            f"{link[0]} did not join {link[1]}."
        )
    main = entity_name(error, tuple(document.gold_groups[document.label_numbers[error.others[0]]]))
    return (
        f"{moved} of {entity} {verb} merged with {len(error.others):,} of {main}. {link[0]} joined {link[1]}."
    )


def verdict(why: Explanation) -> str:
    """The root, the runner-up, and what the gold labels say."""
    document, labels = why.document, why.document.label_numbers

    def judged(root: int) -> str:
        own = labels[why.mention]
        if root == why.mention:
            has_earlier = own >= 0 and document.gold_groups[own][0] != root
            return "itself, though its entity came before" if has_earlier else "itself"
        if min(own, labels[root]) < 0:
            return named(document, root)
        return f"{named(document, root)}, in {'its own' if own == labels[root] else 'another'} entity"

    first = f"The root of {named(document, why.mention)} is {judged(why.root)} (P = {why.probability:.3g})."
    if why.runner_up is None:
        return f"{first} Its walk can stop nowhere else."
    return f"{first} The runner-up is {judged(why.runner_up)} (P = {why.distribution[why.runner_up]:.3g})."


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
