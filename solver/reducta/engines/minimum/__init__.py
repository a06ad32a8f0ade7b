"""Find a cheapest reduct, as docs/minimum.md describes. It starts in `of_encoding`.

- `of_clauses` presolves, and gives each component to an engine.
- `incumbent` holds a component's best reduct and its bound.
- `minimizers` says which proofs each built-in engine runs.
- `assistance` shares the time between a proof and its helpers, who make up a `team`.
"""
