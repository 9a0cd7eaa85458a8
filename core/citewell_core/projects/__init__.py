"""Accounts, their projects and the members of each."""
