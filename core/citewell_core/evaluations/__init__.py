"""Evaluations: forms that a model fills in about the conversations with agents."""
