"""Readers of users' tables and sentence files."""
