"""Agents: their revisions, their knowledge and their conversations."""
