"""Conversations, what the model remembers of them, confirmations and the tool log."""
