"""Loads a model, and runs it on pairs of texts."""
