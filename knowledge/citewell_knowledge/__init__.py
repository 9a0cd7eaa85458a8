"""Bytes to blocks, chunks, vectors and ranked hits. Knows nothing of users or the database."""
