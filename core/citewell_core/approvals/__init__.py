"""Approval of an agent's revision before it is published."""
