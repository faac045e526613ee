"""Losses, L-BFGS and Adam."""
