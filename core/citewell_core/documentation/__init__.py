"""Citewell's manual and one configured website, searchable without being sources."""
