"""The greedy that anyone would write, as a peer on huge files: plain Python and a lazy heap.

It reads a file in PACE's format, and prints the items that it takes as `reducta` does in JSON.
"""

import heapq
import json
import sys
from collections import defaultdict


def greedy(clauses):
    """Take the item that meets the most unmet clauses, until there are none."""
    holders = defaultdict(list)
    for number, clause in enumerate(clauses):
        for item in clause:
            holders[item].append(number)
    gain = {item: len(numbers) for item, numbers in holders.items()}
    heap = [(-count, item) for item, count in gain.items()]
    heapq.heapify(heap)
    met, taken = [False] * len(clauses), []
    while heap:
        promised, item = heapq.heappop(heap)
        if gain[item] == -promised:
            taken.append(item)
            for number in holders[item]:
                if not met[number]:
                    met[number] = True
                    for other in clauses[number]:
                        gain[other] -= 1
        elif gain[item]:
            heapq.heappush(heap, (-gain[item], item))
    return taken


if __name__ == "__main__":
    with open(sys.argv[1]) as lines:
        next(lines)
        print(json.dumps({"reduct": greedy([list(map(int, line.split())) for line in lines])}))
