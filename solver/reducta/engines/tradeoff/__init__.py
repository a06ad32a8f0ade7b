"""Searches on a loss itself, with no matrix: the frontier, and approximate reducts."""
