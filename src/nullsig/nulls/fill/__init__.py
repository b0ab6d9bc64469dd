"""Nulls that keep each line's number of non-zero cells as well as its total."""
