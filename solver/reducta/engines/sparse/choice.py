"""Which of the `search` engine's two kernels lists a component.

Both take the same parts and find the same reducts, so the choice changes only the speed and the
order of a list. A work folder that one has written can be resumed by the other.
"""

from reducta.engines.dense.search import Search
from reducta.engines.parts import Limits, Lister
from reducta.engines.sparse.search import SparseSearch
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore

# The dense kernel reads every word of every open clause at each node, with no mispredicted branch.
# The sparse one reads the clauses of one item, at many times the price of a word. So it needs
# clauses with fewer entries than this for each word of their bitsets.
_SPARSE_ENTRIES_PER_WORD = 1.0
# And it needs at least this many words in all. With fewer, a dense node is cheap in any case.
_LEAST_SPARSE_WORDS = 2000


def suits_lists(clauses: ClauseStore) -> bool:
    """Whether the sparse kernel is the quicker on these clauses."""
    words = len(clauses) * bitsets.words_for(clauses.items)
    return words >= _LEAST_SPARSE_WORDS and clauses.entries < _SPARSE_ENTRIES_PER_WORD * words


def search(clauses: ClauseStore, limits: Limits) -> Lister:
    """The `search` engine's lister for one component."""
    return SparseSearch(clauses, limits) if suits_lists(clauses) else Search(clauses, limits)
