"""Finds the evidence for a statement, and assesses the statement against it."""
