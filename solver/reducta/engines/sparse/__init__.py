"""The `search` engine on sparse clauses: occurrence lists, counters and an undo log."""
