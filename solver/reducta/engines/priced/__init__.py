"""Bounds and proofs by Lagrangian relaxation, in which each clause has a price."""
