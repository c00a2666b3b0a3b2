"""A cluster as a Markov chain, whole or folded (Rennie, August 2004, §3 and Figure 1).

Every cluster's graph has the same transitions, so nothing is renormalised: what leaves the states
goes to "elsewhere".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from propcache.api import cached_property
from scipy import sparse

from corewalk.core.arrays import FloatArray, IntArray
from corewalk.core.exceptions import CorewalkError
from corewalk.core.walk.folding import fold, visits_within
from corewalk.core.walk.roots import absorb, chances_of
from corewalk.models.entities import gold_name
from corewalk.models.game_score import gold_roots
from corewalk.models.states import MOST_STATES, OTHERS, ChainState, alone, states_of
from corewalk.text.document import require_mention

if TYPE_CHECKING:
    import networkx as nx

    from corewalk.models.resolution import Resolution

STOP, ELSEWHERE = "stop", "elsewhere"


@dataclass(frozen=True, eq=False)
class Chain:
    """A Markov chain whose states are mentions, or groups of mentions if it is folded.

    Attributes:
        moves: shape (states, states + 2). The columns are the states, the zero vertex, and "elsewhere".
        reach: for each state, the mean over its members of the chance of ending at the root.
    """

    states: list[ChainState]
    moves: sparse.coo_array
    reach: FloatArray

    @cached_property
    def table(self) -> FloatArray:
        """`moves`, for a chain that is small enough to draw."""
        return self.moves.toarray()

    @cached_property
    def size(self) -> int:
        """The number of mentions."""
        return sum(len(state.mentions) for state in self.states)

    @property
    def is_folded(self) -> bool:
        return self.size > len(self.states)


@dataclass(frozen=True, eq=False)
class ClusterGraphs:
    """The note's collection of graphs: one for each predicted cluster, or for each `gold` one.

    A gold cluster is rewarded at its member among `chosen`, or else at its first member in graph order.
    """

    resolution: "Resolution"
    gold: bool = False
    chosen: Sequence[int] = ()

    @cached_property
    def labelled_roots(self) -> IntArray:
        """Each mention's root, or -1 for a mention that is in no gold cluster."""
        document = self.resolution.document
        if not document.mentions:
            raise CorewalkError(f"{document.name}: there are no mentions to draw; mark some first")
        if not self.gold:
            return np.array(self.resolution.roots, dtype=int)
        if not document.has_gold:
            raise CorewalkError(f"{document.name}: there are no gold labels, so no gold clusters to draw")
        return np.array(gold_roots(document, self.resolution.model.graph, self.chosen_roots), dtype=int)

    @property
    def chosen_roots(self) -> list[int]:
        return [require_mention(self.resolution.document, root) for root in self.chosen]

    @cached_property
    def roots(self) -> IntArray:
        """Each mention's root. A mention that is in no gold cluster is its own root."""
        return np.where(self.labelled_roots < 0, np.arange(len(self.labelled_roots)), self.labelled_roots)

    @cached_property
    def sizes(self) -> IntArray:
        """The size of the cluster that has each mention as its root."""
        return np.bincount(self.roots, minlength=len(self.roots))

    @cached_property
    def largest_first(self) -> list[int]:
        """The clusters' roots, the largest cluster first."""
        return np.argsort(-self.sizes, kind="stable")[: np.count_nonzero(self.sizes)].tolist()

    def members(self, mention: int) -> IntArray:
        return np.flatnonzero(self.roots == self.roots[mention])

    def name(self, mention: int) -> str:
        """What this mention's cluster is called."""
        resolution = self.resolution
        return gold_name(resolution.document, mention) if self.gold else resolution.name_of(mention)

    def reach(self, roots: Sequence[int]) -> FloatArray:
        """P[:, roots]."""
        walk = self.resolution.walk
        return absorb(walk, np.arange(walk.size)[:, None] == np.array(roots))

    def chain(self, states: list[ChainState], reach: FloatArray, visits: FloatArray | None = None) -> Chain:
        """`reach` has a value for every mention. Without `visits`, the states must be from one cluster."""
        groups = [state.mentions for state in states]
        if visits is None:
            is_folded = any(len(group) > 1 for group in groups)
            visits = self._visits if is_folded else np.ones(len(reach))
        mean_reach = np.array([reach[group].mean() for group in groups])
        return Chain(states, fold(self.resolution.walk, groups, visits), mean_reach)

    def chain_of(self, mention: int, most: int = MOST_STATES, unfolded: int = 0) -> Chain:
        """This mention's cluster, in at most `most` states: see `states_of`."""
        root = int(self.roots[mention])
        states = states_of(self.resolution.document, self.members(root), root, mention, most, unfolded)
        return self.chain(states, self.reach([root])[:, 0])

    def chain_of_all(self, folded: bool) -> Chain:
        """The whole document. Folded, each of its largest clusters is a state."""
        walk, document = self.resolution.walk, self.resolution.document
        reach = chances_of(walk, self.roots)
        if not folded or walk.size <= MOST_STATES:
            return self.chain([alone(document, mention) for mention in range(walk.size)], reach)
        largest = self.largest_first[: MOST_STATES - 1]
        states = [ChainState(self.name(root), self.members(root), root) for root in largest]
        rest = np.flatnonzero(~np.isin(self.roots, largest))
        if len(rest):
            states.append(ChainState(OTHERS, rest, OTHERS))
        return self.chain(states, reach, visits_within(walk, np.zeros(walk.size, dtype=int)))

    @cached_property
    def _visits(self) -> FloatArray:
        return visits_within(self.resolution.walk, self.roots)

    def to_networkx(self, mention: int | None, folded: bool) -> "nx.DiGraph":
        """See `Resolution.to_networkx`."""
        # Imported here, as NetworkX is slow to import.
        import networkx as nx

        if mention is None:
            chain = self.chain_of_all(folded)
        else:
            mention = require_mention(self.resolution.document, mention)
            chain = self.chain_of(mention, MOST_STATES if folded else len(self.roots))
        graph, nodes = nx.DiGraph(document=self.resolution.document.name), [s.first for s in chain.states]
        for state, reach in zip(chain.states, chain.reach.tolist(), strict=True):
            roots = set(self.roots[state.mentions].tolist())
            facts = {"label": state.name, "mentions": state.mentions.tolist(), "root_probability": reach}
            graph.add_node(state.first, **facts, **({"root": roots.pop()} if len(roots) == 1 else {}))
        graph.add_nodes_from((name, {"label": name, "mentions": []}) for name in (STOP, ELSEWHERE))
        ends, moves = [*nodes, STOP, ELSEWHERE], chain.moves.tocsr().tocoo()
        for row, column, chance in zip(
            moves.row.tolist(), moves.col.tolist(), moves.data.tolist(), strict=True
        ):
            if ends[column] == STOP:
                is_root = graph.nodes[nodes[row]]["mentions"] == [self.roots[nodes[row]]]
                graph.add_edge(nodes[row], STOP, probability=chance, reward=int(is_root))
            elif chance:
                graph.add_edge(nodes[row], ends[column], probability=chance)
        return graph
