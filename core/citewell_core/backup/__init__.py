"""A whole installation in one archive, and back."""
