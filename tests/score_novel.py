"""Scores a novel's entities against data/dialogism. Arguments: NAME.txt, and a JSON file of the answer.

The answer is {"entities": [[[start, end], ...], ...], "quotations": [[start, end, entity or null], ...]},
in characters of the text, ends exclusive. "quotations" may be left out.

An entity stands for the character that has most of its names. An entity with no name stands for nobody.
"""

import bisect
import json
import pathlib
import re
import sys
from collections import Counter, defaultdict

FIRST_PERSON = re.compile(r"\b(?:I|[Mm]e|[Mm]y|[Mm]yself)\b")
KINDS = {"you": "you your yours yourself", "he or she": "he him his himself she her hers herself"}


def counts(text, labels, answer):
    """For each measure, how much is right and how much was asked."""
    owners = defaultdict(set)
    for character, about in labels["characters"].items():
        for alias in about["aliases"]:
            if not re.match(r"(The|A|An) ", alias):
                owners[alias].add(character)
    entity_at, names = {}, []
    for number, spans in enumerate(answer["entities"]):
        for start, end in spans:
            entity_at[start, end] = number
            words = re.sub(r"['’]s$", "", " ".join(text[start:end].split()))
            if len(owners.get(words, ())) == 1:
                names.append((number, next(iter(owners[words])), words))
    votes = defaultdict(Counter)
    for number, character, _ in names:
        votes[number][character] += 1
    stands_for = {number: vote.most_common(1)[0][0] for number, vote in votes.items()}

    result = defaultdict(lambda: [0, 0])

    def add(measure, right, asked=1):
        result[measure][0] += right
        result[measure][1] += asked

    def ask(kind, span, character):
        for measure in (kind, "pronouns"):
            add(measure, stands_for.get(entity_at.get(span)) == character)

    spoken = [quotation for quotation in labels["quotations"] if quotation["speaker"] in labels["characters"]]
    for quotation in spoken:
        for start, end in quotation["spans"]:
            for found in FIRST_PERSON.finditer(text, start, end):
                ask("I", found.span(), quotation["speaker"])
    for start, end, character in labels["mentions"]:
        for kind, words in KINDS.items():
            if text[start:end].lower() in words.split():
                ask(kind, (start, end), character)

    # B-cubed over the uses of names, beside what equal spelling alone would score.
    for measure, column in (("names", 0), ("names by spelling", 2)):
        both = Counter((name[column], name[1]) for name in names)
        ours, theirs = Counter(name[column] for name in names), Counter(name[1] for name in names)
        precision = sum(n * n / ours[group] for (group, _), n in both.items()) / len(names)
        recall = sum(n * n / theirs[character] for (_, character), n in both.items()) / len(names)
        add(measure, len(names) * 2 * precision * recall / (precision + recall), len(names))

    if given := sorted(answer.get("quotations", []), key=lambda quotation: quotation[0]):
        starts = [quotation[0] for quotation in given]
        for quotation in spoken:
            middle = sum(quotation["spans"][0]) // 2
            _, end, number = given[max(bisect.bisect_right(starts, middle) - 1, 0)]
            add("speakers", middle < end and stands_for.get(number) == quotation["speaker"])
    return dict(result)


def of_novel(path, answer):
    path = pathlib.Path(path)
    return counts(
        path.read_text(encoding="utf-8"), json.loads(path.with_suffix(".labels.json").read_text()), answer
    )


if __name__ == "__main__":
    for measure, (right, asked) in of_novel(
        sys.argv[1], json.loads(pathlib.Path(sys.argv[2]).read_text())
    ).items():
        print(f"{measure}: {100 * right / asked:.1f}% of {asked}")
