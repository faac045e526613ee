"""Tokens with offsets, word pieces and word vectors."""
