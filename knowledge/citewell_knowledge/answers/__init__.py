"""Compares an answer with the passages that it was written from."""
