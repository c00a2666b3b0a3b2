"""Precision and recall of the mentions proposed for plain text, against GUM's.

    python benchmarks/proposals.py ../shared/data/gum/dev

Each document's text is rebuilt from its `# text` lines, a paragraph for each `# newpar`, and goes
through the whole plain-text path. A proposal is right if it covers exactly the characters of a gold
mention, white space aside, so a wrong token or sentence costs what it would cost a user.
"""

import argparse
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from corewalk.formats import load
from corewalk.text import proposals
from corewalk.text.document import Span
from corewalk.text.tokenizer import iterate_sentences

Parsed = Iterable[tuple[Sequence[str], list[Span]]]


def running_text(path: Path) -> str:
    lines = re.findall(r"^# (?:newpar$|text = (.*))", path.read_text(encoding="utf-8"), re.MULTILINE)
    return " ".join(line or "\n\n" for line in lines)


def character_ranges(parsed: Parsed) -> set[tuple[int, int]]:
    ranges, offset = set(), 0
    for tokens, spans in parsed:
        edges = list(accumulate((len("".join(token.split())) for token in tokens), initial=offset))
        ranges |= {(edges[first], edges[last + 1]) for first, last in spans}
        offset = edges[-1]
    return ranges


def by_rule(text: str) -> Parsed:
    return ((sentence, proposals.propose(sentence)) for sentence in iterate_sentences(text))


def by_spacy(text: str) -> Parsed:
    return proposals.parse_with_spacy(text, proposals.spacy_pipeline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a folder of GUM's CoNLL-U files")
    paths = sorted(parser.parse_args().folder.glob("*.conllu"))
    methods = {"rules": by_rule} | ({"spaCy": by_spacy} if proposals.spacy_pipeline() else {})
    for name, method in methods.items():
        right = proposed = marked = 0
        for path in paths:
            (document,) = load(path)
            text = running_text(path)
            if "".join(text.split()) != "".join("".join(document.tokens).split()):
                print(f"{path.name} is left out: its text is not the sum of its words")
                continue
            gold = character_ranges([(document.tokens, list(document.mentions))])
            found = character_ranges(method(text))
            right, proposed, marked = right + len(gold & found), proposed + len(found), marked + len(gold)
        print(
            f"{name}: precision {right / proposed:.1%}, recall {right / marked:.1%} "
            f"({proposed:,} proposed, {marked:,} gold)"
        )


if __name__ == "__main__":
    main()
