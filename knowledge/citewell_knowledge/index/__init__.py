"""Where chunks are kept for searching: `embedded` by default, `elasticsearch` at scale."""
