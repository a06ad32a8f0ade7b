"""List or count all the reducts. It starts in `enumeration`, which takes one component at a time.

- `expansion` multiplies the components' lists, and `counting` their counts, as `polynomials`.
- `leading` puts known reducts at the head of a list.
- `guided_lister` lets proofs steer a list within a tight limit, and `by_proofs` uses only proofs.
- `without_matrix` and `learned_clauses` list where the clauses are too many to build.
"""
