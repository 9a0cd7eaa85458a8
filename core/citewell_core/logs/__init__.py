"""The login log and the operation log."""
