"""The people of a document as a network: who appears together with whom, and who speaks to whom."""

from collections import Counter, defaultdict
from itertools import combinations
from numbers import Real
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.english.analysis import analyse
from corewalk.english.grammar import Form

if TYPE_CHECKING:
    import networkx as nx

    from corewalk.models.entities import Entity
    from corewalk.models.resolution import Resolution

Tie = Literal["together", "speech"]
LEAST_PROBABILITY = 0.5


def entity_network(resolution: "Resolution", by: Tie, least_probability: float) -> "nx.Graph":
    """See `Resolution.entity_network`."""
    # Imported here, as NetworkX is slow to import.
    import networkx as nx

    if by not in get_args(Tie):
        raise unknown_name("kind of network", by, get_args(Tie))
    if not isinstance(least_probability, Real) or not 0 <= least_probability <= 1:
        raise CorewalkError(f"the least probability must be a number from 0 to 1, not {least_probability!r}")
    analysis, graph = analyse(resolution.document), nx.Graph(document=resolution.document.name)
    is_sure = resolution.probabilities >= least_probability
    units = analysis.paragraph_of_token[analysis.start] if analysis.paragraph_starts else analysis.sentence
    present: dict[int, set[int]] = defaultdict(set)
    for entity in filter(lambda each: is_character(resolution, each), resolution.entities):
        if sure := [mention for mention in entity["mentions"] if is_sure[mention]]:
            graph.add_node(entity["root"], label=entity["name"], mentions=len(sure), kind=entity["kind"])
            for unit in np.unique(units[sure]).tolist():
                present[unit].add(entity["root"])
    if by == "together":
        ties = Counter(pair for people in present.values() for pair in combinations(sorted(people), 2))
    else:
        walks = resolution.quotation_walks
        numbers = [speech.quotations[0] for speech in analysis.speeches]
        ties = Counter(
            (min(one, other), max(one, other))
            for (one, p), (other, q) in zip(
                map(walks.speakers.__getitem__, numbers), walks.hearers, strict=True
            )
            if one is not None and other is not None and one != other
            if one in graph and other in graph and min(p, q) >= least_probability
        )
    graph.add_weighted_edges_from((*pair, count) for pair, count in sorted(ties.items()))
    return graph


def is_character(resolution: "Resolution", entity: "Entity") -> bool:
    """A person who has a name, or is mentioned again and is not just "we" or "they"."""
    if entity["kind"] != "person" or entity["aliases"]:
        return entity["kind"] == "person"
    forms = analyse(resolution.document).forms[entity["mentions"]]
    return len(forms) > 1 and not np.isin(forms, (Form.WE, Form.THEY)).all()
