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
_SPARSE_ENTRIES_PER_WORD = 2.25
# With at most this many items a clause is one word, and the dense kernel is never much the slower.
_ONE_WORD = 64
# Under a limit the dense kernel has the stronger rules, which repay nodes of up to this many words.
_BOUNDED_DENSE_WORDS = 2000


def suits_lists(clauses: ClauseStore, limits: Limits) -> bool:
    """Whether the sparse kernel is the quicker on these clauses."""
    words = len(clauses) * bitsets.words_for(clauses.items)
    if clauses.items <= _ONE_WORD or (limits.bounded and words <= _BOUNDED_DENSE_WORDS):
        return False
    return clauses.entries < _SPARSE_ENTRIES_PER_WORD * words


def search(clauses: ClauseStore, limits: Limits) -> Lister:
    """The `search` engine's lister for one component."""
    return (
        SparseSearch(clauses, limits) if suits_lists(clauses, limits) else Search(clauses, limits)
    )
