"""Fits the paper's networks, the aligner and the syntax model."""
