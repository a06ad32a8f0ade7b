"""The engines, and the code that drives them. They work on numbered items, and know no names.

The modules here are those that every question shares:

- `protocol` says what an engine must do, and `registry` has the engines by name.
- `policy` decides what `auto` means, and `running` makes up for the traits that an engine lacks.
- `parts` cuts a search into pieces, and `tally` counts what a piece holds.
- `weights` holds costs of any size.

The folders `listing`, `minimum`, `estimating` and `tradeoff` each answer one kind of question. The
others hold the searches that they run, and docs/architecture.md describes them.
"""
