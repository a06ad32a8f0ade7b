"""Searches that find cheap reducts quickly, and prove nothing."""
