"""Cells, the fold over a forest, heads and the transformer."""
